"""The decorator of every Numba kernel."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.core import event

from crfner.progress import log

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile on first use, release the GIL, and keep the machine code for later runs."""
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # neither the installation nor the user's cache folder is writable
        return numba.njit(**_OPTIONS)(function)


def routine(function: Function) -> Function:
    """A part of a kernel that makes no array, and so can skip the counting of references."""
    return numba.njit(_nrt=False, **_OPTIONS)(function)


def step(function: Function) -> Function:
    """A small part of a kernel, compiled into its callers so that a call costs nothing."""
    return numba.njit(inline="always", **_OPTIONS)(function)


class _CompileNotice(event.Listener):
    """Explains the pause of a first run. Numba sends no such event for a cached kernel."""

    said = False

    def on_start(self, compiling: event.Event) -> None:
        if not self.said and compiling.data["dispatcher"].py_func.__module__.startswith("crfner."):
            self.said = True
            log.info("Compiling kernels for this machine; later runs start at once.")

    def on_end(self, compiling: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
