"""The rank of an integer matrix, by Gaussian elimination modulo a prime.

A floating-point rank needs a tolerance, and the smallest non-zero singular value of a 0-1 matrix
can be exponentially small. Modular arithmetic has no rounding. The residues are held in doubles, so
that BLAS multiplies them.
"""

import numpy as np

from memcap._utils.type_aliases import FloatArray

# The two largest primes below 2^23. Residues are centred on zero, so they are below 2^22 in size,
# and a sum of `_BLOCK_SIZE` products of two is below 2^52, which a double holds exactly.
_PRIMES = (2**23 - 15, 2**23 - 21)
_BLOCK_SIZE = 256


def compute_integer_rank(matrix: FloatArray) -> int:
    """Return the rank of a square matrix of integers below 2^52.

    The rank modulo a prime is never too high. It is too low only if the prime divides every largest
    non-zero minor. For both primes at once, that has a probability of about 1e-14.
    """
    rank = _compute_rank_modulo(matrix, _PRIMES[0])
    if rank == len(matrix):
        return rank
    return max(rank, _compute_rank_modulo(matrix, _PRIMES[1]))


def _compute_rank_modulo(matrix: FloatArray, prime: int) -> int:
    """Return the rank modulo `prime`, eliminating one block of rows at a time."""
    matrix = _reduce_modulo(matrix.copy(), prime)
    rank = 0
    while matrix.any():
        basis, pivots = _compute_reduced_echelon_form(matrix[:_BLOCK_SIZE], prime)
        rank += len(pivots)
        multipliers = matrix[_BLOCK_SIZE:, pivots]
        # The pivot columns would become zero, so they are dropped.
        other_columns = np.delete(np.arange(matrix.shape[1]), pivots)
        matrix = matrix[_BLOCK_SIZE:].take(other_columns, axis=1)
        matrix -= multipliers @ basis[:, other_columns]
        _reduce_modulo(matrix, prime)
    return rank


def _compute_reduced_echelon_form(rows: FloatArray, prime: int) -> tuple[FloatArray, list[int]]:
    """Return a basis of the row space, and the pivot columns, in which it is the identity."""
    if not rows.any():
        return rows[:0], []
    if len(rows) == 1:
        pivot = int(np.flatnonzero(rows)[0])
        inverse = pow(int(rows[0, pivot]), -1, prime)
        return _reduce_modulo(rows * inverse, prime), [pivot]
    half = len(rows) // 2
    top, top_pivots = _compute_reduced_echelon_form(rows[:half], prime)
    bottom = _reduce_modulo(rows[half:] - rows[half:, top_pivots] @ top, prime)
    bottom, bottom_pivots = _compute_reduced_echelon_form(bottom, prime)
    top = _reduce_modulo(top - top[:, bottom_pivots] @ bottom, prime)
    return np.vstack([top, bottom]), top_pivots + bottom_pivots


def _reduce_modulo(values: FloatArray, prime: int) -> FloatArray:
    """Overwrite `values` with their residues nearest zero, and return them. `np.mod` is slower."""
    multiples = values / prime
    np.rint(multiples, out=multiples)
    multiples *= prime
    values -= multiples
    return values
