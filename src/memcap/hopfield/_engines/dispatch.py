"""Enumerate a network's fixed points by connected component, each with the faster engine.

The backtracking search is fast where weights are sparse or heterogeneous, and meet in the middle
(MITM) where they are dense and similar. No simple test of the matrix tells which, so the search
starts, and is abandoned if its estimated cost is the higher.

Every decision rests on the *work* that the search counts, one unit for each edge visited or neuron
copied, and not on a clock. So the same networks exceed the limits on every machine.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import reduce

import numpy as np

from memcap._utils.exceptions import TooLargeError
from memcap._utils.progress import track_progress
from memcap.hopfield._engines.components import split_into_components
from memcap.hopfield._engines.meet_in_the_middle import (
    MAX_MITM_SIZE,
    count_meet_in_the_middle_states,
    enumerate_by_meet_in_the_middle,
)
from memcap.hopfield._engines.network import Network
from memcap.hopfield._engines.packed_states import (
    PackedStates,
    combine_component_states,
    get_word_count,
    make_neuron_mask,
    sort_states,
)
from memcap.hopfield._engines.search import WORK_PER_ROUND, Search

# Measured on one core. It converts limits and estimates between seconds and work.
WORK_PER_SECOND = 4e8
_WORK_PER_HOUR = 3600 * WORK_PER_SECOND
# Below this size the search finishes before the MITM tables would be built.
_MIN_MITM_SIZE = 16
# The first stage of the search gets this fraction of the MITM cost, which is wasted if the search
# is abandoned. It ends sooner after a third of a second, or with 32 MiB of unexplored nodes.
_FIRST_STAGE_FRACTION = 1 / 64
_MAX_FIRST_STAGE_WORK = 2**27
_MAX_FIRST_STAGE_BYTES = 2**25
# Each later stage may take this many times as much, so there are few estimates.
_STAGE_GROWTH = 4
# An estimate gets this fraction of the work done so far.
_ESTIMATE_FRACTION = 1 / 8


def enumerate_by_component(network: Network, max_states: int, max_work: float) -> PackedStates:
    """Return the fixed points in lexicographic order, or raise TooLargeError.

    `max_work` applies to each component. One that is too large for MITM gets at most an hour.
    """
    n = network.size
    signs, components = split_into_components(network)
    # If some field allows neither sign, a later component may have no fixed point. Then the network
    # has none, however many the earlier components have.
    may_be_empty = (network.min_fields - network.max_fields > 1).any()

    factors = [make_neuron_mask(np.flatnonzero(signs > 0), n)]
    count = 1
    deferred_error = None
    for component in components:
        try:
            states = _enumerate_component(component, n, max_states, max_work)
        except TooLargeError as error:
            if not may_be_empty:
                raise
            deferred_error = error
            continue
        if len(states) == 0:
            return states
        factors.append(states)
        count *= len(states)
        if not may_be_empty:
            _check_fixed_point_limit(count, max_states)
    if deferred_error:
        raise deferred_error
    _check_fixed_point_limit(count, max_states)
    return sort_states(reduce(combine_component_states, sorted(factors, key=len)))


def _enumerate_component(
    component: Network, n: int, max_states: int, max_work: float
) -> PackedStates:
    """Return one component's fixed points, unsorted, as packed states of all n neurons."""
    word_count = get_word_count(n)
    search = Search(component, word_count)
    can_use_mitm = _MIN_MITM_SIZE <= component.size <= MAX_MITM_SIZE
    mitm_state_count = count_meet_in_the_middle_states(component) if can_use_mitm else 0
    if not can_use_mitm:
        max_work = min(max_work, _WORK_PER_HOUR)

    def get_meet_in_the_middle_cost() -> float:
        return (
            _estimate_meet_in_the_middle_cost(mitm_state_count, search, max_states)
            if can_use_mitm
            else math.inf
        )

    batches = _search_within_budget(
        search, get_budget=lambda: min(get_meet_in_the_middle_cost(), max_work)
    )
    if component.is_spin_flip_symmetric():
        batches = _add_inverse_states(batches, make_neuron_mask(component.neurons, n))
    states = _concatenate_batches(batches, word_count, max_states)
    if search.is_finished():
        return states
    if get_meet_in_the_middle_cost() <= max_work:
        # MITM starts from scratch, and the partial result of the search is discarded.
        return _concatenate_batches(
            enumerate_by_meet_in_the_middle(component, word_count), word_count, max_states
        )
    raise TooLargeError(
        f"listing the fixed points of {component.size:,} connected neurons would take "
        f"{_format_duration(search.work + search.remaining_work)} on one core, and the limit is "
        f"{_format_duration(max_work)}; settle finds some of them"
    )


def _estimate_meet_in_the_middle_cost(state_count: float, search: Search, max_states: int) -> float:
    """Return the work of MITM over `state_count` states, fitted to networks of 16 to 40 neurons.

    It need only be accurate to a small factor, and is a few times too low at 52.
    """
    # Under spin-flip symmetry the search finds half of the fixed points, and MITM verifies half.
    expected_solution_count = search.solution_count * (
        1 + search.remaining_work / max(search.work, 1)
    )
    if expected_solution_count > max_states:
        return math.inf  # The search is the quicker to show that there are too many.
    setup_cost = 6e4
    # The cost of the bitsets grows sixfold for four neurons, where the states grow sixteenfold.
    intersection_cost = 4.5 * state_count**0.68
    # It verifies each state in which half of the neurons are stable. Their number is about the
    # geometric mean of the numbers of states and of fixed points.
    verification_cost = 4 * math.sqrt(state_count * expected_solution_count)
    return setup_cost + max(intersection_cost, verification_cost)


def _search_within_budget(
    search: Search, get_budget: Callable[[], float]
) -> Iterator[PackedStates]:
    """Search in growing stages, until the work done or the remaining work exceeds the budget.

    The budget is recomputed, since it depends on the expected number of fixed points.
    """
    max_work = min(_FIRST_STAGE_FRACTION * get_budget(), _MAX_FIRST_STAGE_WORK)
    max_bytes = _MAX_FIRST_STAGE_BYTES
    while not search.is_finished() and max(search.work, search.remaining_work) < get_budget():
        round_count = int(min(search.remaining_work, _WORK_PER_HOUR) / WORK_PER_ROUND)
        rounds = search.run_rounds(max_work, max_bytes)
        for batches in track_progress(rounds, round_count or None, "Listing fixed points"):
            yield from batches
        search.update_work_estimate(budget=int(_ESTIMATE_FRACTION * search.work))
        max_work = min(_STAGE_GROWTH * max_work, get_budget())
        max_bytes *= _STAGE_GROWTH


def _add_inverse_states(
    batches: Iterable[PackedStates], mask: PackedStates
) -> Iterator[PackedStates]:
    """Yield each batch, and then the same with the neurons of `mask` inverted."""
    for states in batches:
        yield states
        yield states ^ mask


def _concatenate_batches(
    batches: Iterable[PackedStates], word_count: int, max_states: int
) -> PackedStates:
    """Concatenate `batches`, but raise TooLargeError as soon as they exceed `max_states`."""
    arrays = [np.empty((0, word_count), np.uint64)]
    count = 0
    for states in batches:
        arrays.append(states)
        count += len(states)
        _check_fixed_point_limit(count, max_states)
    return np.concatenate(arrays)


def _check_fixed_point_limit(count: int, max_states: int) -> None:
    if count > max_states:
        raise TooLargeError(
            f"the network has more than {max_states:,} fixed points, too many to list"
        )


def _format_duration(work: float) -> str:
    """Format `work` in hours or years, to two significant digits."""
    hours = work / _WORK_PER_HOUR
    years = hours / (24 * 365.25)
    if hours == 1:
        return "an hour"
    if years >= 1e99:
        return "over 1e+99 years"
    amount, unit = (hours, "hours") if years < 1 else (years, "years")
    rounded = float(f"{amount:.2g}")
    unit = unit.removesuffix("s") if rounded == 1 else unit
    return f"about {rounded:,g} {unit}"
