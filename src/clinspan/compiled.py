"""The decorator that compiles a kernel."""

import logging
import warnings
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from clinspan.errors import ClinspanWarning

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, which lets loops use vector instructions. Infinities keep their meaning.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz", "arcp"}}


class _Notice(event.Listener):  # type: ignore[misc]
    """Explains, once, the pause while kernels compile."""

    is_cached, is_given = True, False

    def on_start(self, started: event.Event) -> None:
        if self.is_given or not str(started.data["dispatcher"].py_func.__module__).startswith("clinspan."):
            return
        self.is_given = True
        if self.is_cached:
            logging.getLogger("clinspan").info("Compiling for this machine, once. This can take a minute.")
        else:
            warnings.warn(
                "No cache folder is writable, so every run spends up to a minute compiling. "
                "Set NUMBA_CACHE_DIR to a folder of your own.",
                ClinspanWarning,
                stacklevel=1,
            )

    def on_end(self, ended: event.Event) -> None:
        pass


_NOTICE = _Notice()
event.register("numba:compile", _NOTICE)


def kernel(function: Function) -> Function:
    """Compile with numba on the first call, and keep the machine code on disk where some folder is writable.

    The cache notices edits to a kernel's own file only: after editing one that others call, delete `*.nbi`.
    """
    return _compiled(function)


def bare_kernel(function: Function) -> Function:
    """A kernel that makes no array, nor calls one that does, and so need not count references.

    Otherwise a call from another kernel can cost two atomic operations for each array that it passes.
    """
    return _compiled(function, _nrt=False)


def _compiled(function: Function, **options: bool) -> Function:
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS, **options)(function))
    except RuntimeError:  # Neither the install nor the user's cache folder is writable.
        _NOTICE.is_cached = False
        return cast(Function, numba.njit(**_OPTIONS, **options)(function))
