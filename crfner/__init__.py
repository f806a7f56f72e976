"""Find medical entities in Chinese clinical text with a feature-based CRF."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crfner.assertion import assess
    from crfner.document import Document, Entity
    from crfner.errors import CrfnerError
    from crfner.formats import read, write
    from crfner.recognizer import Recognizer, load
    from crfner.recognizer.training import train

__all__ = ["CrfnerError", "Document", "Entity", "Recognizer", "assess", "load", "read", "train", "write"]

# Names load on first use, so that `crfner --help` does not wait for NumPy and Numba.
_HOMES = {
    "CrfnerError": "errors",
    "Document": "document",
    "Entity": "document",
    "Recognizer": "recognizer",
    "assess": "assertion",
    "load": "recognizer",
    "read": "formats",
    "train": "recognizer.training",
    "write": "formats",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'crfner' has no attribute {name!r}")
    return getattr(import_module(f"crfner.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
