from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memcap.hopfield import RULES, count_memories, random_matrices
from memcap.hopfield.counting import count_inverse_fixed_point_pairs
from tests.support import naive
from tests.support.strategies import integer_matrices, seeds, symmetrize


def assert_counts(matrices, references=None):
    expected = [
        naive.count_memories(matrix) for matrix in (matrices if references is None else references)
    ]
    for rule in RULES:
        assert count_memories(matrices, rule=rule).tolist() == [each[rule] for each in expected]


@settings(max_examples=300)
@given(integer_matrices())
def test_count_memories_matches_reference(matrices):
    assert_counts(matrices)


@pytest.mark.parametrize(("n", "weight"), [(3, 1), (5, 2), (5, 1000), (4, 10**6), (4, 10**12)])
def test_count_memories_matches_reference_in_every_lane_of_several_tiles(n, weight):
    assert_counts(random_matrices(801, n, weight, rng=n, allow_zero=True))


@pytest.mark.parametrize("n", [10, 11, 12])
def test_count_memories_matches_reference_for_10_to_12_neurons(n):
    assert_counts(random_matrices(5, n, 2, rng=n))


def test_count_memories_is_exact_for_integers_beyond_64_bits():
    small = random_matrices(3, 5, 2, rng=0).astype(object)
    assert_counts((small * 10**30 + random_matrices(3, 5, rng=1)).tolist())


@pytest.mark.parametrize(
    "dtype", [bool, np.uint8, np.uint64, np.int32, np.float16, np.float32, ">f8"]
)
def test_count_memories_accepts_any_real_dtype_and_strides(dtype):
    matrices = np.abs(random_matrices(20, 5, rng=0, allow_zero=True))
    assert_counts(matrices.astype(dtype)[::-1].swapaxes(1, 2), matrices[::-1])


@given(seeds, st.integers(2, 7), st.sampled_from([0.1, 1 / 3, 1e-300, 1e300, 1000.0]))
def test_count_memories_keeps_ties_in_scaled_matrices(seed, n, unit):
    matrices = random_matrices(4, n, 3, rng=seed)
    assert_counts(matrices * unit, matrices)


def test_count_memories_is_exact_for_integer_matrices_among_real_ones():
    nearly_tied = symmetrize(np.array([[0, 2**52, 1 - 2**52], [0, 0, 1], [0, 0, 0]], float))
    assert_counts([nearly_tied, *symmetrize(np.random.default_rng(0).normal(size=(9, 3, 3)))])


def test_count_memories_of_an_empty_stack_is_empty():
    assert count_memories(np.zeros((0, 4, 4))).shape == (0,)


@pytest.mark.parametrize(
    ("index", "value", "message"),
    [
        ((20_000, 2, 2), 1, r"diagonal must be zero, but matrices\[20000, 2, 2\] = 1"),
        ((7, 1, 3), 5, r"symmetric, but matrices\[7, 1, 3\] = 5 and matrices\[7, 3, 1\]"),
        ((20_000, 3, 0), 300, r"symmetric, but matrices\[20000, 0, 3\]"),
        ((3, 0, 1), 0.5, r"symmetric, but matrices\[3, 0, 1\] = 0.5"),
        ((9, 0, 1), np.nan, r"finite, but matrices\[9, 0, 1\] = nan"),
        ((9, 1, 1), -np.inf, r"finite, but matrices\[9, 1, 1\] = -inf"),
    ],
)
def test_count_memories_names_the_invalid_entry(index, value, message):
    matrices = random_matrices(20_001, 4, rng=0).astype(type(value))
    matrices[index] = value
    with pytest.raises(ValueError, match=message):
        count_memories(matrices)


@pytest.mark.parametrize(
    ("shape", "message"), [((2, 3, 4), "square"), ((3, 3), r"\[matrix\]"), ((1, 0, 0), "limit")]
)
def test_count_memories_rejects_invalid_shapes(shape, message):
    with pytest.raises(ValueError, match=message):
        count_memories(np.zeros(shape))


def test_count_memories_rejects_invalid_rule_and_dtype():
    with pytest.raises(ValueError, match="'pairs', not 'pair'"):
        count_memories([[[0]]], rule="pair")
    with pytest.raises(TypeError, match="real numbers"):
        count_memories([[[0j]]])


def test_count_memories_is_independent_of_thread_count(run_serial_and_parallel):
    matrices = random_matrices(70_000, 8, 3, rng=0)
    serial, parallel = run_serial_and_parallel(count_memories, matrices)
    with ThreadPoolExecutor(3) as callers:
        for counts in [parallel, *callers.map(count_memories, [matrices] * 3)]:
            np.testing.assert_array_equal(counts, serial)


@pytest.mark.parametrize("n", [1, 7, 8, 64, 65, 130])
def test_count_pairs_matches_reference_at_word_boundaries(n):
    drawn = np.random.default_rng(n).choice([-1, 1], (30, n))
    states = np.unique(np.vstack([drawn, -drawn[:10]]), axis=0)
    listed = states.tolist()
    assert (
        2 * count_inverse_fixed_point_pairs(states)
        == sum(inverse in listed for inverse in (-states).tolist())
        > 0
    )
    assert count_inverse_fixed_point_pairs(states[:0]) == 0
