import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcap._utils.exceptions import InputError
from memcap.hopfield import TIES, fixed_points, hebb, is_fixed
from tests.support import naive
from tests.support.networks import list_all_states
from tests.support.strategies import networks, seeds


def test_is_fixed_rejects_states_of_zero_and_one():
    with pytest.raises(ValueError, match=r"only \+1 and -1"):
        is_fixed([[0, 1], [1, 0]], [0, 1])


@given(seeds, st.integers(1, 7), st.integers(1, 4))
def test_hebb_and_is_fixed_match_their_definitions(seed, n, p):
    patterns = np.random.default_rng(seed).choice([-1, 1], (p, n))
    matrix = hebb(patterns)
    assert np.array_equal(matrix, sum(np.outer(x, x) for x in patterns) * (1 - np.eye(n)))
    states = list_all_states(n)
    assert np.array_equal(states[is_fixed(matrix, states)], naive.fixed_points(matrix))


@pytest.mark.parametrize("shape", [(3, 5), (0, 4), (6, 3, 5), (2, 3, 200, 4), (0, 2, 3)])
def test_hebb_of_a_stack_equals_sums_of_outer_products(shape):
    patterns = np.random.default_rng(0).choice(np.int8([-1, 1]), shape)
    outer_products = patterns[..., :, None] * patterns[..., None, :]
    expected = outer_products.sum(axis=-3) * (1 - np.eye(shape[-1], dtype=np.int64))
    np.testing.assert_array_equal(hebb(patterns), expected, strict=True)


@given(networks(7))
def test_is_fixed_matches_reference_with_bias_and_ties(network):
    matrix, bias, ties = network
    states = list_all_states(len(matrix))
    assert states[is_fixed(matrix, states, bias, ties=ties)].tolist() == naive.fixed_points(
        *network
    )


@given(seeds, st.sampled_from(TIES), st.sampled_from([np.float32, np.float64]), st.booleans())
def test_is_fixed_agrees_with_fixed_points_on_real_weights(seed, ties, dtype, has_unit):
    rng = np.random.default_rng(seed)
    matrix = hebb(rng.choice([-1, 1], (rng.integers(1, 7), 9))) / 9
    if not has_unit:
        matrix[0, 1] = matrix[1, 0] = np.pi
    matrix = matrix.astype(dtype)
    states = list_all_states(9)
    expected = fixed_points(matrix, ties=ties)
    np.testing.assert_array_equal(states[is_fixed(matrix, states, ties=ties)], expected)


@pytest.mark.parametrize("divisor", [1, 10])
@pytest.mark.parametrize(
    ("stack_shape", "states_shape"),
    [
        ((), ()),
        ((), (9,)),
        ((), (2, 9)),
        ((6,), ()),
        ((6,), (9,)),
        ((6,), (6, 9)),
        ((2, 1), (6, 9)),
        ((0,), (9,)),
    ],
)
def test_is_fixed_broadcasts_asymmetric_matrices_as_matmul(stack_shape, states_shape, divisor):
    rng = np.random.default_rng(0)
    matrices = rng.integers(-2, 4, (*stack_shape, 3, 3))
    states = rng.choice([-1, 1], (*states_shape, 3))
    bias = np.array([1, 0, -2])
    expected = naive.is_stable(states, states @ matrices + bias, "plus").all(axis=-1)
    result = is_fixed(matrices / divisor, states, bias / divisor)
    np.testing.assert_array_equal(result, expected, strict=True)


def test_is_fixed_rejects_nan_weights():
    with pytest.raises(InputError, match=r"matrix\[0, 1\] = nan"):
        is_fixed([[0, np.nan], [1, 0]], [1, 1])
