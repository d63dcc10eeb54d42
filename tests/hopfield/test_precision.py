import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcap.hopfield import (
    TIES,
    count_memories,
    fixed_points,
    hebb,
    is_fixed,
    random_matrices,
    settle,
    tie_counts,
)
from memcap.hopfield.precision import recover_integer_weights
from tests.support import naive
from tests.support.networks import ENGINES, enumerate_with_engine, list_all_states
from tests.support.strategies import seeds, symmetrize


@given(seeds, st.sampled_from(TIES), st.sampled_from([np.float16, np.float32, np.float64]))
def test_fixed_points_keeps_ties_among_tenths_in_any_float_dtype(seed, ties, dtype):
    matrix = random_matrices(1, 8, 3, rng=seed)[0]
    bias = np.random.default_rng(seed).integers(-2, 3, 8) * (seed % 2)
    for engine in ENGINES:
        tenths = enumerate_with_engine(
            engine, (matrix / 10).astype(dtype), (bias / 10).astype(dtype), ties=ties
        )
        assert tenths.tolist() == naive.fixed_points(matrix, bias, ties)


def test_float16_tenths_keep_their_ties_and_gain_none():
    small = np.array([[0, 1, -1, 1], [1, 0, -2, 2], [-1, -2, 0, 3], [1, 2, 3, 0]])
    assert len(fixed_points(np.float16(small / 10))) == 2
    assert count_memories(np.float16([small / 10]), rule="all").tolist() == [2]
    large = random_matrices(1, 28, 5, rng=0)[0]
    np.testing.assert_array_equal(fixed_points(np.float16(large / 10)), fixed_points(large))


@pytest.mark.parametrize(
    ("dtype", "n", "count"),
    [
        (np.float32, 30, 30),
        (np.float32, 3, 300),
        (np.float32, 4, 300),
        (np.float16, 14, 200),
        (np.float16, 7, 300),
    ],
)
def test_narrow_gaussian_weights_give_the_same_result_as_in_float64(dtype, n, count):
    matrices = symmetrize(np.random.default_rng(0).normal(size=(count, n, n))).astype(dtype)
    for matrix in matrices:
        np.testing.assert_array_equal(fixed_points(matrix), fixed_points(matrix.astype(float)))
    np.testing.assert_array_equal(count_memories(matrices), count_memories(matrices.astype(float)))


def test_field_of_one_ulp_among_gaussian_weights_is_not_a_tie():
    matrix = symmetrize(np.random.default_rng(0).normal(size=(8, 8))).astype(np.float32)
    matrix[0] = matrix[:, 0] = [0, 1, np.nextafter(np.float32(1), 2), 0, 0, 0, 0, 0]
    for ties in TIES:
        assert fixed_points(matrix, ties=ties).tolist() == naive.fixed_points(matrix, ties=ties)


@given(
    seeds,
    st.sampled_from(TIES),
    st.sampled_from([np.float16, np.float32]),
    st.sampled_from([0.1, 1 / 9, 9**-0.5 / 1.7, 0.003]),
    st.sampled_from([np.float16, np.float32, np.float64]),
)
def test_rounded_multiples_of_any_unit_keep_their_ties(seed, ties, dtype, unit, bias_dtype):
    rng = np.random.default_rng(seed)
    matrix = hebb(rng.choice([-1, 1], (rng.integers(1, 8), 9)))
    bias = rng.integers(-3, 4, 9) * (seed % 2)
    rounded = (matrix * unit).astype(dtype)
    rounded_bias = (bias * unit).astype(bias_dtype)
    result = fixed_points(rounded, rounded_bias, ties=ties)
    assert result.tolist() == naive.fixed_points(matrix, bias, ties)
    starts = rng.choice([-1, 1], (5, 9))
    np.testing.assert_array_equal(settle(rounded, starts, rng=0), settle(matrix, starts, rng=0))


def test_three_decimals_in_float32_keep_their_ties():
    integers = symmetrize(
        np.array([[0, 217, 431, 648], [0, 0, 999, 12345], [0, 0, 0, 353], [0] * 4])
    )
    for ties in TIES:
        result = fixed_points(
            np.float32(integers / 1000), np.float32([0, 12.345 + 0.782, 0, 0]), ties=ties
        )
        assert result.tolist() == naive.fixed_points(integers, [0, 13127, 0, 0], ties)


def test_count_memories_finds_a_separate_unit_for_each_matrix():
    integers = random_matrices(50, 7, 3, rng=0)
    units = np.random.default_rng(0).random((50, 1, 1))
    np.testing.assert_array_equal(
        count_memories(np.float32(integers * units)), count_memories(integers)
    )


@pytest.mark.parametrize("bias", [np.zeros(8, np.float32), np.float16(0), np.float32(0.5)])
@pytest.mark.parametrize("small", [0.1, 1e6 + 1e-3])
def test_narrow_bias_dtype_does_not_round_the_weights(bias, small):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        matrix = symmetrize(rng.choice([-1e6, 1e6, -small, small], (8, 8)))
        expected = fixed_points(matrix, np.float64(bias), ties="weak")
        np.testing.assert_array_equal(fixed_points(matrix, bias, ties="weak"), expected)


def test_float32_integers_stay_exact_in_a_stack_with_fractions():
    integers = -symmetrize(np.float32([[0, 4000000, 4000001], [0, 0, 4000002], [0, 0, 0]]))
    tenths = np.float32(0.1 * (1 - np.eye(3)))
    assert count_memories([integers, tenths], rule="all")[0] == len(naive.fixed_points(integers))


def sum_outer_products(patterns, dtype):
    n = patterns.shape[1]
    matrix = np.zeros((n, n), dtype)
    for pattern in patterns.astype(dtype):
        matrix += np.outer(pattern, pattern) / n
    np.fill_diagonal(matrix, 0)
    return matrix


def round_trip_savetxt(array):
    text = io.StringIO()
    np.savetxt(text, array)
    return np.loadtxt(io.StringIO(text.getvalue()))


def round_trip_to_csv(array):
    text = pd.DataFrame(array).to_csv(header=False, index=False)
    return np.loadtxt(io.StringIO(text), delimiter=",")


CONVERSIONS = [np.asarray, np.ndarray.tolist, round_trip_savetxt, round_trip_to_csv]


@pytest.mark.parametrize("convert", CONVERSIONS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("n", "p"), [(7, 4), (9, 7), (10, 6), (11, 40), (7, 501), (10, 1000)])
def test_summed_hebb_matrix_behaves_as_the_integer_matrix(n, p, dtype, convert):
    rng = np.random.default_rng(p)
    states = list_all_states(n)
    for patterns in rng.choice([-1, 1], (4, p, n)):
        exact = hebb(patterns)
        matrix = convert(sum_outer_products(patterns, dtype))
        exact_bias = patterns.sum(axis=0)
        summed_bias = convert(np.cumsum(patterns.astype(dtype) / n, axis=0)[-1])
        for bias, expected_bias in [(None, None), (summed_bias, exact_bias)]:
            for ties in TIES:
                expected = fixed_points(exact, expected_bias, ties=ties).tolist()
                assert fixed_points(matrix, bias, ties=ties).tolist() == expected
                assert states[is_fixed(matrix, states, bias, ties=ties)].tolist() == expected
        assert count_memories([matrix]) == count_memories([exact])
        counts = {ties: len(fixed_points(exact, ties=ties)) for ties in TIES}
        assert tie_counts(matrix, None, "plus", counts["plus"]) == counts
        np.testing.assert_array_equal(settle(matrix, states, rng=0), settle(exact, states, rng=0))


@pytest.mark.parametrize("convert", CONVERSIONS)
@given(seeds, st.integers(3, 13), st.integers(1, 9))
def test_float32_multiples_keep_their_ties_after_conversion(convert, seed, n, p):
    exact = hebb(np.random.default_rng(seed).choice([-1, 1], (p, n)))
    matrix = convert(np.float32(exact / n))
    np.testing.assert_array_equal(fixed_points(matrix), fixed_points(exact))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_row_of_residues_counts_as_a_row_of_zeros(dtype):
    rng = np.random.default_rng(0)
    residue_row_count = 0
    for half in rng.choice([-1, 1], (10, 100, 7)):
        patterns = rng.permutation(np.vstack([half, half * [-1, 1, 1, 1, 1, 1, 1]]))
        matrix = sum_outer_products(patterns, dtype)
        residue_row_count += matrix[0].any()
        expected = naive.fixed_points(hebb(patterns), ties="weak")
        assert fixed_points(matrix, ties="weak").tolist() == expected
    assert residue_row_count > 0


def test_summed_weights_keep_ties_when_one_bias_is_no_multiple():
    for patterns in np.random.default_rng(0).choice([-1, 1], (20, 12, 7)):
        bias = np.array([np.pi, 2, -4, 0, 0, 0, 1e-9])
        result = fixed_points(sum_outer_products(patterns, np.float32), bias / 7, ties="weak")
        assert result.tolist() == naive.fixed_points(hebb(patterns), bias, "weak")


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("n", [6, 10])
def test_recover_integer_weights_leaves_gaussian_weights_unchanged(n, dtype):
    matrices = symmetrize(np.random.default_rng(0).normal(size=(5000, n, n))).astype(dtype)
    weights = matrices.reshape(len(matrices), -1)
    np.testing.assert_array_equal(recover_integer_weights(weights, weights[:, :0]), weights)


@pytest.mark.parametrize("unit", [1, 0.25, 0.1, 1 / 7])
@pytest.mark.parametrize("perturbation", [1e-6, 1e-8, 1e-9, 2.0**-30, 1e-12])
def test_small_float64_perturbations_still_break_ties(unit, perturbation):
    rng = np.random.default_rng(0)
    for integers in hebb(rng.choice([-1, 1], (10, 4, 7))):
        signs = symmetrize(rng.integers(-1, 2, (7, 7)))
        for offsets in [signs, signs * (integers == 0), signs * (integers != 0)]:
            result = fixed_points(integers * unit + offsets * perturbation, ties="weak")
            assert result.tolist() == naive.fixed_points(1000 * integers + offsets, ties="weak")
        result = fixed_points(integers * unit, signs[0] * perturbation, ties="weak")
        assert result.tolist() == naive.fixed_points(1000 * integers, signs[0], "weak")


@pytest.mark.parametrize(
    ("first", "second"), [(1, 1.0000001), (1, 1 + 2.0**-23), (4e6, 4e6 + 0.5), (0.3, 0.300001)]
)
def test_nearly_equal_float64_weights_do_not_tie(first, second):
    matrix = symmetrize(np.array([[0, first, second], [0, 0, -first], [0, 0, 0]]))
    assert fixed_points(matrix, ties="weak").tolist() == naive.fixed_points(matrix, ties="weak")


def test_tiny_float32_weight_is_not_taken_for_a_residue():
    matrix = np.float32(random_matrices(1, 7, 3, rng=0)[0] / 7)
    matrix[0] = matrix[:, 0] = [0, 1e-8, 0, 0, 0, 0, 0]
    states = fixed_points(matrix, ties="weak")
    assert len(states) > 0
    np.testing.assert_array_equal(states[:, 0], states[:, 1])
