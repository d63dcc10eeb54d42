"""The decorator for functions that only kernels call."""

from collections.abc import Callable
from typing import Any

from numba import njit


def jit_subroutine(function: Callable[..., Any]) -> Any:
    """Compile `function` into the kernels that call it. It must not allocate.

    It has no wrapper for Python, which would double the compile time of a short function, so
    Python code must never call it. It is cached as part of each kernel. Division by zero gives
    inf or NaN, as in NumPy.
    """
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return njit(function, error_model="numpy", **options)
