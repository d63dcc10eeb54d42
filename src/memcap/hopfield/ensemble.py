"""Stowe's ensemble of random symmetric matrices."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from memcap._utils.jit import jit_kernel
from memcap._utils.type_aliases import Seed
from memcap._utils.validation import check_memory_limit, validate_integer
from memcap.hopfield.integer_weights import select_field_dtype
from memcap.hopfield.validation import MAX_NEURONS

_MAX_INT64 = 2**63 - 1


def random_matrices(
    count: int, n: int, weight: int = 1, *, rng: Seed, allow_zero: bool = False
) -> NDArray[Any]:
    """Draw symmetric matrices with a zero diagonal and entries uniform on ±1, ..., ±weight.

    Parameters
    ----------
    count : int
        The number of matrices.
    n : int
        The number of neurons.
    weight : int
        The largest absolute value of an entry, below :math:`2^{63}`.
    rng : seed or numpy.random.Generator
    allow_zero : bool
        Make zero as likely as any other value off the diagonal.

    Returns
    -------
    array of shape (count, n, n)
        Of the narrowest integer type that holds a field `T @ x`, and at most 64 bits wide.

    Examples
    --------
    >>> import numpy as np
    >>> from memcap.hopfield import random_matrices
    >>> np.unique(random_matrices(100, 10, 2, rng=0)[:, 0, 1]).tolist()
    [-2, -1, 1, 2]
    """
    count = validate_integer("count", count, 0)
    n = validate_integer("n", n, 1, MAX_NEURONS)
    weight = validate_integer("weight", weight, 1, _MAX_INT64)
    dtype = select_field_dtype(n, weight)
    if dtype.kind != "i":
        dtype = np.dtype(np.int64)
    check_memory_limit(
        f"{count:,} matrices of {n} x {n}",
        count * n * n * dtype.itemsize,
        "sample_memories counts any number of them in constant memory",
    )
    generator = np.random.default_rng(rng)
    shape = count, n * (n - 1) // 2
    if allow_zero:
        entries = generator.integers(-weight, weight, shape, dtype, endpoint=True)
    else:
        # Draw from -weight, ..., weight - 1, and add 1 to the non-negative values.
        entries = generator.integers(-weight, weight, shape, dtype)
        entries += entries >= 0
    matrices = np.zeros((count, n, n), dtype)
    _fill_both_triangles(matrices, entries)
    return matrices


@jit_kernel
def _fill_both_triangles(matrices: NDArray[Any], entries: NDArray[Any]) -> None:
    """Write `entries[k]`, a row-major lower triangle, into both triangles of `matrices[k]`."""
    count, n, _ = matrices.shape
    for k in range(count):
        for i in range(n):
            for j in range(i):
                entry = entries[k, np.uint64(i * (i - 1) // 2 + j)]
                matrices[k, i, j] = entry
                matrices[k, j, i] = entry
