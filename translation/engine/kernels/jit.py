"""How this package compiles with Numba, and where it keeps the machine code."""

import hashlib
import os
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_numba: Any = numba  # its annotations lack the settings and options used here

# In a kernel, int() keeps the type of an array's element, and a mix of signed and unsigned types
# becomes a float. This gives the plain 64-bit integer.
as_int: Callable[[Any], int] = cast(Any, np.int64)


@cache
def _fingerprint(module_name: str) -> str:
    """A digest of a module's source and of the modules that it imports from its own project."""
    source = Path(str(sys.modules[module_name].__file__)).read_text(encoding="utf-8")
    imported = re.findall(r"^from (translation\.[\w.]+) import", source, re.MULTILINE)
    return hashlib.sha256("".join([source, *map(_fingerprint, imported)]).encode()).hexdigest()[:16]


def kernel(function: Function, **more: Any) -> Function:
    """Compile a function that Python calls. It runs without the interpreter lock.

    Kernels allocate nothing: callers hand them every array. That lets them do without reference
    counts, whose atomic updates cost more than the work and make threads wait for each other.

    Numba checks only the kernel's own file before it reuses cached code, so the cache folder is
    named after the files of its callees too.
    """
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("mtreview")
    configured = _numba.config.CACHE_DIR
    _numba.config.CACHE_DIR = str(Path(root, "kernels", _fingerprint(function.__module__)))
    try:
        options = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
        return cast(Function, _numba.njit(cache=True, **options, **more)(function))
    finally:
        _numba.config.CACHE_DIR = configured


def vector_kernel(function: Function) -> Function:
    """Compile a kernel whose sums may be taken in any order, and whose numbers are all finite."""
    return kernel(function, fastmath={"reassoc", "contract", "nnan", "nsz"})


def inline(function: Function) -> Function:
    """Let kernels call a function at no cost. Called from Python, it is the plain function."""
    register_jitable(_nrt=False, forceinline=True, error_model="numpy")(function)
    return function
