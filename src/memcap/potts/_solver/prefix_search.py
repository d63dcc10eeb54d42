"""Find the longest separable prefix of a sequence of patterns.

A certificate shows that the prefix ends before the last pattern in its support. So the search
begins with too many patterns and lowers that upper bound, starting each solve where the last
infeasible one stopped. Only the final certificate needs a proof.
"""

from collections.abc import Callable

import numpy as np

from memcap._utils.exceptions import ConvergenceError
from memcap._utils.type_aliases import FloatArray
from memcap.potts._solver.driver import FeasibilitySolver
from memcap.potts._solver.pattern_set import PatternSet
from memcap.potts._solver.presolve import (
    find_distinct_rows_and_first_conflict,
    merge_absent_classes,
)
from memcap.potts._solver.results import Feasible, Infeasible

# Infeasibility is cheapest to show a little past the capacity. The extra patterns allow for the
# variance of a small set.
_INITIAL_LOAD_OVER_CAPACITY = 1.15
_EXTRA_PATTERN_COUNT = 5
# Let a certificate use 1 + s times as many constraints as there are unknowns. For random patterns
# we measure that its last s^2 / 4 of the patterns are then past the longest prefix. An infeasible
# solve is cheaper than a feasible one, so the coefficient is a little smaller.
_BACKTRACK_COEFFICIENT = 0.18
# After this many such estimates the patterns are evidently not random, and plain bisection follows.
_MAX_ESTIMATE_COUNT = 16


def find_longest_prefix(patterns: PatternSet, get_capacity: Callable[[int], float]) -> int:
    """Return the length of the longest separable prefix.

    `get_capacity` maps a number of classes to the capacity for random patterns. It only sets the
    length that is tried first.
    """
    patterns = merge_absent_classes(patterns).patterns
    rows, conflict = find_distinct_rows_and_first_conflict(patterns)
    # No separable prefix contains both of two conflicting rows.
    max_length = conflict[1] if conflict else len(patterns)
    rows = rows[rows < max_length]
    if rows.size == 0:
        return 0

    dimension = patterns.take(slice(max_length)).alphabets.dimension
    load = _INITIAL_LOAD_OVER_CAPACITY * get_capacity(patterns.q_out)
    p = round(load * dimension) + _EXTRA_PATTERN_COUNT
    while True:
        p = min(p, len(rows))
        solver = FeasibilitySolver(patterns.take(rows[:p]))
        result = solver.solve_prefix(p, defer_proof=True)
        if isinstance(result, Infeasible):
            # The prefix ends at the first distinct row that makes it infeasible.
            return int(rows[_bisect_prefix_length(solver, result)])
        if p == len(rows):
            solver.verify_result(result, p)
            return max_length
        p *= 2


def _bisect_prefix_length(solver: FeasibilitySolver, infeasible: Infeasible) -> int:
    """Return the longest feasible prefix's length, given the result for all of the patterns."""
    # `feasible` is the result for the first `low` patterns, and `infeasible` for the first `high`.
    low = 1
    feasible = solver.solve_prefix(low)
    high = _find_certificate_support_end(infeasible.certificate)
    estimate_count = 0
    while high > low + 1:
        p = (low + high) // 2
        surplus = np.count_nonzero(infeasible.certificate) / solver.constraints.unknown_count - 1
        if surplus > 0 and estimate_count < _MAX_ESTIMATE_COUNT:
            backtrack = max(1, round(_BACKTRACK_COEFFICIENT * high * surplus**2))
            p = max(p, high - backtrack)
            estimate_count += 1
        # The fewer patterns are removed, the fewer gradient steps the warm start needs.
        result = solver.solve_prefix(p, infeasible.warm_start, high - p, defer_proof=True)
        if isinstance(result, Feasible):
            low = p
            feasible = result
        else:
            infeasible = result
            high = _find_certificate_support_end(infeasible.certificate)

    result = solver.prove_certificate_or_solve_again(
        infeasible.certificate[:, : low + 1], infeasible.warm_start
    )
    if isinstance(feasible, Infeasible) or isinstance(result, Feasible):
        raise ConvergenceError(
            f"the first {low + 1:,} patterns have a margin below double precision"
        )
    solver.verify_result(feasible, low)
    solver.verify_result(result, low + 1)
    return low


def _find_certificate_support_end(certificate: FloatArray) -> int:
    """Return 1 + the index of the last pattern that has weight in `certificate`."""
    return 1 + int(np.flatnonzero(certificate.any(axis=0))[-1])
