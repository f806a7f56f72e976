"""Files to Documents and back, one module a format."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crfner.formats import columns, decoding, native, tables
    from crfner.formats.reading import read, stream
    from crfner.formats.record import BadRecord
    from crfner.formats.writing import check_target, write

__all__ = ["BadRecord", "check_target", "columns", "decoding", "native", "read", "stream", "tables", "write"]

# Names load on first use: every command needs `formats.names` for its help, and no reader.
_HOMES = {
    "BadRecord": "record",
    "check_target": "writing",
    "read": "reading",
    "stream": "reading",
    "write": "writing",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'crfner.formats' has no attribute {name!r}")
    module = import_module(f"crfner.formats.{_HOMES.get(name, name)}")
    return getattr(module, name) if name in _HOMES else module
