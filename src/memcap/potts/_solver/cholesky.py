"""The Cholesky factor L of a matrix L L^T, and triangular solves with it.

The factor is the same at any number of threads, provided that BLAS is limited to one.
BLAS reads arrays by columns, so it is passed `lower.T`, and sees the upper triangle L^T.
"""

from functools import partial

import numpy as np
from scipy.linalg import blas, lapack

from memcap._utils.jit import jit_kernel
from memcap._utils.threads import parallel_for
from memcap._utils.type_aliases import FloatArray, IntArray

# A LAPACK call cannot be interrupted. It takes under a second at this order, and over a minute at
# the memory limit.
_MAX_LAPACK_ORDER = 4096
# Large enough for BLAS to reach its peak speed, and small enough to distribute among threads.
_TILE_SIZE = 256
# Dividing by this leaves nothing that can affect the other columns.
_HUGE_PIVOT = 1e100


def factorize_definite(matrix: FloatArray) -> None:
    """Overwrite a C-contiguous lower triangle with its Cholesky factor, or raise LinAlgError."""
    if len(matrix) <= _MAX_LAPACK_ORDER:
        _, has_failed = lapack.dpotrf(matrix.T, overwrite_a=True, clean=False)
    else:
        has_failed = factorize_skipping_dependent(matrix).size
    if has_failed:
        raise np.linalg.LinAlgError("the matrix is not positive definite")


def factorize_skipping_dependent(matrix: FloatArray) -> IntArray:
    """Overwrite a lower triangle with the Cholesky factor of its independent columns.

    A column with no positive pivot depends on those before it. It gets a huge pivot, which removes
    it from the rest of the factorisation. Return the indices of those columns. LAPACK has no such
    routine without reordering, so this one works in tiles, between which it can be interrupted.
    """
    tiles = [slice(start, start + _TILE_SIZE) for start in range(0, len(matrix), _TILE_SIZE)]

    def compute_schur_complement(rows: slice, columns: slice) -> FloatArray:
        finished = slice(columns.start)
        return matrix[rows, columns] - matrix[rows, finished] @ matrix[columns, finished].T

    def solve_off_diagonal_tile(columns: slice, diagonal_tile: FloatArray, rows: slice) -> None:
        complement = compute_schur_complement(rows, columns)
        matrix[rows, columns] = solve_lower(diagonal_tile, complement)

    for index, tile in enumerate(tiles):
        block = compute_schur_complement(tile, tile)
        upper, has_failed = lapack.dpotrf(block.T)
        lower = _factorize_singular_tile(block) if has_failed else upper.T
        matrix[tile, tile] = lower
        parallel_for(partial(solve_off_diagonal_tile, tile, lower), tiles[index + 1 :])
    return np.flatnonzero(matrix.diagonal() == _HUGE_PIVOT)


def solve_lower(lower: FloatArray, vectors: FloatArray, *, transpose: bool = False) -> FloatArray:
    """Return L^-1, or L^-T if `transpose`, times each vector.

    Parameters
    ----------
    lower : (m, m)
        The factor L.
    vectors : (m,) or (k, m)
        One vector, or a matrix of row vectors, which is overwritten.
    """
    if vectors.ndim == 1:
        return blas.dtrsv(lower.T, vectors, trans=not transpose)
    return blas.dtrsm(1, lower.T, vectors.T, trans_a=not transpose, overwrite_b=True).T


@jit_kernel(fastmath={"reassoc", "contract"})
def _factorize_singular_tile(block: FloatArray) -> FloatArray:
    """Return the unblocked Cholesky factor, with `_HUGE_PIVOT` for each non-positive pivot."""
    lower = np.zeros(block.shape)
    for i in range(len(block)):
        for j in range(i + 1):
            total = 0.0
            for k in range(j):
                total += lower[i, k] * lower[j, k]
            remainder = block[i, j] - total
            if j < i:
                lower[i, j] = remainder / lower[j, j]
            elif remainder > 0:
                lower[i, i] = np.sqrt(remainder)
            else:
                lower[i, i] = _HUGE_PIVOT
    return lower
