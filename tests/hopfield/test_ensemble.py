import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from memcap.hopfield import random_matrices
from tests.support.strategies import seeds


@given(
    st.integers(0, 300),
    st.integers(1, 12),
    st.sampled_from([1, 2, 14, 127, 10**5, 2**27, 10**12, 2**63 - 1]),
    seeds,
)
def test_random_matrices_are_symmetric_and_within_the_weight(count, n, weight, seed):
    matrices = random_matrices(count, n, weight, rng=seed)
    assert matrices.shape == (count, n, n)
    np.testing.assert_array_equal(matrices, matrices.swapaxes(1, 2))
    assert np.all((matrices == 0) == np.eye(n, dtype=bool))
    assert np.all(np.abs(matrices) <= weight)
    assert np.iinfo(matrices.dtype).max >= min((n - 1) * weight, 2**63 - 1)


@pytest.mark.parametrize(("weight", "allow_zero"), [(1, False), (1, True), (3, False), (5, True)])
def test_random_matrices_entries_are_uniform_and_independent(weight, allow_zero):
    matrices = random_matrices(100_000, 3, weight, rng=0, allow_zero=allow_zero)
    _, counts = np.unique(matrices, axis=0, return_counts=True)
    assert len(counts) == (2 * weight + allow_zero) ** 3
    assert chisquare(counts).pvalue > 1e-6


def test_random_matrices_accepts_a_seed_or_advances_a_generator():
    generator = np.random.default_rng(5)
    first = random_matrices(9, 6, rng=generator)
    np.testing.assert_array_equal(first, random_matrices(9, 6, rng=5))
    assert not np.array_equal(first, random_matrices(9, 6, rng=generator))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((-1, 3), "count"),
        ((1, 0), "n must"),
        ((1, 3, 0), "weight"),
        ((1, 3, 1.5), "integer"),
        ((10**9, 10), "sample_memories"),
    ],
)
def test_random_matrices_rejects_invalid_arguments(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        random_matrices(*arguments, rng=0)
