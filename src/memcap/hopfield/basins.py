"""Estimate the basin of attraction of each fixed point, from random initial states."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from memcap._utils.exceptions import InputError
from memcap._utils.type_aliases import FloatArray, IntArray, Seed
from memcap._utils.validation import validate_integer
from memcap.hopfield._engines.network import Network
from memcap.hopfield._engines.packed_states import convert_to_sort_keys, pack_states
from memcap.hopfield.dynamics import settle
from memcap.hopfield.enumeration import count_fixed_points_within_budget
from memcap.hopfield.integer_weights import build_network
from memcap.hopfield.validation import validate_spins
from memcap.stats import Estimate, estimate_proportion, share_bounds

# A start costs about n^2 additions in a dense network, and no more time in a sparse one, even a
# chain that needs n sweeps. This many take about ten seconds.
_MAX_WORK = 1e10
# A batch of states then takes 64 MiB inside `settle`.
_NEURONS_PER_BATCH = 2**23
# The probability in each tail of a 95% confidence interval.
_TAIL_PROBABILITY = 0.025


class Basins(NamedTuple):
    """The result of `measure_basins`, for its k `states`. All bounds are at 95% confidence.

    Attributes
    ----------
    starts : int
        The number of random initial states.
    visits : array of shape (k,)
        How many of them converged to each of `states`.
    shares : Estimate
        The proportion of all initial states that converge to each. One pseudocount is divided
        among the k basins, so that none is zero.
    bounds : tuple
        An array of lower bounds on those proportions, and one of upper bounds.
    leader : Estimate
        The basin with the most visits in the first half of the starts, estimated from the second.
    largest : tuple
        A lower and an upper bound on the largest of the k basins.
    """

    starts: int
    visits: IntArray
    shares: Estimate
    bounds: tuple[FloatArray, FloatArray]
    leader: Estimate
    largest: tuple[float, float]


def measure_basins(
    matrix: ArrayLike,
    bias: ArrayLike | None = None,
    ties: str = "plus",
    states: ArrayLike | None = None,
    starts: int | None = None,
    *,
    rng: Seed,
) -> Basins:
    """Run `settle` from random states, and count how many converge to each fixed point.

    Parameters
    ----------
    matrix, bias, ties
        As in `fixed_points`.
    states : array of ±1, of shape (k, n)
        Required. One or more distinct fixed points, in any order. The results follow that order.
    starts : int
        Required. The number of random initial states, which is capped at :math:`10^{10}/n^2`.
    rng : seed or numpy.random.Generator

    Returns
    -------
    Basins

    Raises
    ------
    ValueError
        If a row of `states` is not a fixed point, or is a duplicate.

    Examples
    --------
    >>> from memcap.hopfield import fixed_points, measure_basins
    >>> matrix, bias = [[0, 1], [1, 0]], [5, 5]
    >>> states = fixed_points(matrix, bias)
    >>> measure_basins(matrix, bias, states=states, starts=100, rng=0).visits.tolist()
    [100]
    """
    if states is None or starts is None:
        raise TypeError(
            "states and starts are required, as in measure_basins(T, states=X, starts=100, rng=0)"
        )
    starts = validate_integer("starts", starts, 2)
    network = build_network(matrix, bias, ties)
    n = network.size
    sorted_keys, ranks = _validate_and_sort_fixed_points(network, states)
    count = len(ranks)
    generator = np.random.default_rng(rng)
    half = max(1, int(min(starts, _MAX_WORK // n**2)) // 2)

    def count_basin_visits() -> IntArray:
        """Return how many of `half` random states converge to each of `sorted_keys`."""
        visits = np.zeros(count, np.int64)
        batch_size = _NEURONS_PER_BATCH // n
        for offset in range(0, half, batch_size):
            shape = min(batch_size, half - offset), n
            initial_states = generator.choice(np.array([-1, 1], np.int8), shape)
            final_states = settle(matrix, initial_states, rng=generator, bias=bias, ties=ties)
            keys = convert_to_sort_keys(pack_states(final_states))
            indices = np.minimum(np.searchsorted(sorted_keys, keys), count - 1)
            # `states` may be a subset, and under "strict" a final state may be no fixed point.
            is_listed = sorted_keys[indices] == keys
            visits += np.bincount(indices[is_listed], minlength=count)
        return visits

    first_visits = count_basin_visits()
    second_visits = count_basin_visits()
    visits = (first_visits + second_visits)[ranks]

    # Every fixed point is in its own basin.
    min_proportion = 2.0**-n
    lower_bounds, upper_bounds = share_bounds(visits, 2 * half, _TAIL_PROBABILITY)
    lower_bounds = np.maximum(lower_bounds, min_proportion)

    # Avoid selection bias: take the argmax from `first_visits`, and estimate it from the second.
    leader_visits = second_visits[first_visits.argmax()]
    low, _ = share_bounds(leader_visits, half, _TAIL_PROBABILITY)
    low = max(float(low), min_proportion)
    # If the basins cover every state, the largest is at least their mean. The last test proves
    # that no fixed point is missing, and the others avoid its cost.
    may_cover_all = ties != "strict" and visits.sum() == 2 * half
    if (
        may_cover_all
        and low < 1 / count
        and count_fixed_points_within_budget(network, count) == count
    ):
        low = 1 / count
    # Any basin may be the largest, so the upper bound has a Bonferroni correction.
    _, high = share_bounds(visits.max(), 2 * half, _TAIL_PROBABILITY / count)

    return Basins(
        starts=2 * half,
        visits=visits,
        shares=_estimate_basin_size(visits, 2 * half, count),
        bounds=(lower_bounds, upper_bounds),
        leader=_estimate_basin_size(leader_visits, half, count),
        largest=(low, max(float(high), low)),
    )


def _validate_and_sort_fixed_points(
    network: Network, states: ArrayLike
) -> tuple[NDArray[np.bytes_], IntArray]:
    """Validate `states`. Return their sorted keys, and the index of each state among those."""
    spins = validate_spins("states", states, network.size)
    if spins.ndim != 2:
        raise InputError(f"states must have shape (k, {network.size}), not {spins.shape}")
    if len(spins) == 0:
        raise InputError("states is empty: there are no fixed points, so there are no basins")
    is_fixed_point = network.are_fixed_points(spins)
    if not is_fixed_point.all():
        raise InputError(
            f"states[{is_fixed_point.argmin()}] is not a fixed point for this matrix, bias and ties"
        )
    keys = convert_to_sort_keys(pack_states(spins))
    sorted_keys, first_indices, ranks = np.unique(keys, return_index=True, return_inverse=True)
    if len(sorted_keys) < len(keys):
        index = np.argmax(first_indices[ranks] != np.arange(len(keys)))
        raise InputError(f"states[{index}] is a duplicate of states[{first_indices[ranks[index]]}]")
    return sorted_keys, ranks


def _estimate_basin_size(visits: Any, start_count: int, basin_count: int) -> Estimate:
    """Return `visits / start_count`, with one pseudocount among the basins, as none is empty."""
    value = (visits + 1 / basin_count) / (start_count + 1)
    return Estimate(value, estimate_proportion(visits, start_count).error)
