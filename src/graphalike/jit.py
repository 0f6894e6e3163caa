"""How kernels are compiled and cached.

Numba's own cache notices edits to a kernel's file, but not to the files of the kernels it calls.
Ours lives in a folder named after the source of the module and of everything that it imports, so
neither an edit nor an upgrade can run stale code, and a read-only install still gets a cache.
"""

import hashlib
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable
from numpy.typing import NDArray
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

_OWN_IMPORT = re.compile(rb"^from (graphalike[\w.]+) import", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It is cached on disk and releases the GIL.

    It may return only numbers, or a plain tuple of them. To return an array or a named tuple,
    Numba runs Python code, and crashes if a waiting Ctrl-C is raised there.
    """
    compiled = numba.njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    users_folder = numba.config.CACHE_DIR
    root = Path(users_folder) if users_folder else user_cache_path("graphalike")
    numba.config.CACHE_DIR = str(root / _source_digest(function.__module__))
    try:
        # Where no folder at all is writable, each process compiles for itself.
        with suppress(RuntimeError):
            compiled.enable_caching()
    finally:
        numba.config.CACHE_DIR = users_folder
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """Compile a function that only kernels call.

    It may not allocate or return a new array: in exchange, its arrays are not reference-counted.
    """
    register = register_jitable(error_model="numpy", no_cfunc_wrapper=True, _nrt=False)
    return cast(Function, register(function))


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the one long wait, once. Numba sends this event only if its cache has no answer."""

    told = False

    def on_start(self, compiling: Any) -> None:
        if not self.told and compiling.data["dispatcher"].__module__.startswith("graphalike."):
            self.told = True
            print("graphalike: compiling for this machine (first run only)...", file=sys.stderr)

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """A read-only view. Numba would compile a kernel again for each mix of writable arguments."""
    view = array.view()
    view.setflags(write=False)
    return view


@cache
def _source_digest(module: str) -> str:
    source = Path(__file__).parent.parent.joinpath(*module.split(".")).with_suffix(".py")
    text = source.read_bytes()
    imported = "".join(_source_digest(name.decode()) for name in _OWN_IMPORT.findall(text))
    return hashlib.sha256(text + imported.encode()).hexdigest()[:16]
