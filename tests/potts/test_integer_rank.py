from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcap.potts._integer_rank import _PRIMES, compute_integer_rank
from tests.support.strategies import seeds


def compute_rational_rank(matrix):
    rows = [[Fraction(int(entry)) for entry in row] for row in matrix]
    rank = 0
    while rows:
        row = np.array(rows.pop())
        if row.any():
            pivot = np.flatnonzero(row)[0]
            rows = [other - row * other[pivot] / row[pivot] for other in rows]
            rank += 1
    return rank


@given(st.integers(1, 12), st.integers(0, 12), st.sampled_from([1, 3, 256]), seeds)
def test_integer_rank_matches_rational_elimination(order, inner_size, block_size, seed):
    rng = np.random.default_rng(seed)
    left, right = rng.choice([0, 0, 0, 1, -1, 1000], (2, order, inner_size))
    matrix = left @ right.T
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("memcap.potts._integer_rank._BLOCK_SIZE", block_size)
        assert compute_integer_rank(matrix.astype(float)) == compute_rational_rank(matrix)


def test_integer_rank_finds_dependent_rows_across_full_blocks():
    left, right = np.random.default_rng(0).integers(-(10**4), 10**4, (2, 600, 530))
    assert compute_integer_rank(left.astype(float) @ right.T) == 530


@pytest.mark.parametrize("prime", _PRIMES)
def test_integer_rank_is_right_when_one_prime_divides_the_determinant(prime):
    assert np.all(prime % np.arange(2, int(prime**0.5) + 1))
    assert compute_integer_rank(np.diag([1.0, prime, 0])) == 2
