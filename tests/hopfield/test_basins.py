import math

import numpy as np
import pytest
from scipy.stats import binom

from memcap._utils.exceptions import InputError
from memcap.hopfield import TIES, fixed_points, hebb, measure_basins


def test_measure_basins_bounds_cover_the_largest_of_many_equal_basins():
    # By symmetry the basins are equal, so any of them may appear to be the largest.
    matrix = np.eye(8) - 1
    expected = 1 / math.comb(8, 4)
    states = fixed_points(matrix)
    runs = [measure_basins(matrix, None, "strict", states, 1400, rng=seed) for seed in range(100)]
    lows, highs = np.transpose([run.largest for run in runs])
    assert np.count_nonzero((expected < lows) | (highs < expected)) <= binom.isf(1e-6, 100, 0.05)

    # The upper bound must hold whichever basin is the largest. So it must be the proportion that
    # gives so few visits with probability 2.5%, divided among all the basins.
    most_visits = [run.visits.max() for run in runs]
    np.testing.assert_allclose(binom.cdf(most_visits, 1400, highs), 0.025 / len(states), rtol=1e-6)


def test_measure_basins_rejects_empty_states():
    with pytest.raises(ValueError, match="no fixed points"):
        measure_basins(np.eye(3) - 1, None, "strict", np.zeros((0, 3), int), 10, rng=0)


@pytest.mark.parametrize("ties", TIES)
@pytest.mark.parametrize("selection", [slice(None, None, -1), [3, 0, 2], [1]])
def test_measure_basins_gives_each_state_its_own_basin_in_any_selection(selection, ties):
    matrix = hebb(np.random.default_rng(0).choice([-1, 1], (3, 12)))
    states = fixed_points(matrix, ties=ties)
    full = measure_basins(matrix, None, ties, states, 2000, rng=0)
    result = measure_basins(matrix, ties=ties, states=states[selection], starts=2000, rng=0)
    np.testing.assert_array_equal(result.visits, full.visits[selection])
    np.testing.assert_array_equal(result.bounds, np.array(full.bounds)[:, selection])
    np.testing.assert_allclose(result.shares.value, full.shares.value[selection], atol=1 / 2000)
    assert result.largest[0] <= result.shares.value.max() <= result.largest[1]


def test_measure_basins_bounds_the_largest_by_the_mean_only_for_a_complete_list():
    # Each pair converges to (1, 1) or (-1, -1), so there are 128 equal basins.
    matrix = np.kron(np.eye(7), [[0, 1], [1, 0]])
    states = fixed_points(matrix)
    assert measure_basins(matrix, states=states, starts=10, rng=0).largest[0] == 1 / 128
    runs = [measure_basins(matrix, states=states[1:], starts=10, rng=seed) for seed in range(20)]
    assert any(run.visits.sum() == run.starts for run in runs)
    assert all(run.largest[0] <= 1 / 128 for run in runs)


def test_measure_basins_estimates_the_leader_without_selection_bias():
    matrix = np.kron(np.eye(7), [[0, 1], [1, 0]])
    states = fixed_points(matrix)
    runs = [measure_basins(matrix, states=states, starts=256, rng=seed) for seed in range(100)]
    leaders = [run.leader.value for run in runs]
    assert abs(np.mean(leaders) - 1 / 128) < 5 * np.std(leaders) / np.sqrt(len(runs))


@pytest.mark.parametrize(
    ("states", "message"),
    [
        ([[1, 1], [1, -1]], r"states\[1\] is not a fixed point"),
        ([[1, 1], [-1, -1], [1, 1]], r"states\[2\] is a duplicate of states\[0\]"),
        ([[1, 0]], r"only \+1 and -1, not 0"),
        ([[1, 1, 1]], "shape"),
        ([1, 1], r"shape \(k, 2\)"),
    ],
)
def test_measure_basins_rejects_invalid_states(states, message):
    with pytest.raises(InputError, match=message):
        measure_basins([[0, 1], [1, 0]], states=states, starts=10, rng=0)


def test_measure_basins_explains_states_passed_as_bias():
    with pytest.raises(TypeError, match="states=X, starts=100"):
        measure_basins([[0, 1], [1, 0]], [[1, 1]], 10, rng=0)
