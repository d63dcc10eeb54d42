"""Constraint generation: solve a subset of the rows, add the rows that are violated, and repeat.

Real tables have far more rows than unknowns, and a few of those rows determine the result.
"""

import itertools

import numpy as np

from memcap._utils.progress import track_progress
from memcap.potts._solver.certificates import Separation, compute_row_margins, verify_margins
from memcap.potts._solver.driver import solve_feasibility
from memcap.potts._solver.pattern_set import PatternSet
from memcap.potts._solver.presolve import SolveFunction, reduce_problem_to_rows

# With a few classes that is well past the capacity, so noisy labels are often infeasible at once.
_INITIAL_ROWS_PER_DIMENSION = 5
# These cost less than setting up a solve does.
_EXTRA_INITIAL_ROWS = 200
# The method takes several solves, so it is faster only with this many times the initial rows.
_MIN_ROW_RATIO = 4
# The solved rows have a minimum margin of 1. An omitted row with this margin is clear of rounding.
_DEFAULT_MIN_MARGIN = 0.1


def get_initial_row_count(dimension: int) -> int:
    """Return the number of rows to solve first, for inputs that span `dimension` dimensions."""
    return _INITIAL_ROWS_PER_DIMENSION * dimension + _EXTRA_INITIAL_ROWS


def solve_by_constraint_generation(
    patterns: PatternSet,
    solve: SolveFunction = solve_feasibility,
    min_margin: float = _DEFAULT_MIN_MARGIN,
) -> Separation:
    """Call `solve` on growing subsets until every other row has a margin of `min_margin`."""
    p = len(patterns)
    initial_count = get_initial_row_count(patterns.alphabets.dimension)
    if p <= _MIN_ROW_RATIO * initial_count:
        return solve(patterns)

    # Begin with random rows, since tables are often sorted, and with one row of each class.
    random_rows = np.random.default_rng(0).integers(p, size=initial_count)
    _, first_row_by_class = np.unique(patterns.labels, return_index=True)
    rows = np.union1d(random_rows, first_row_by_class)
    for _ in track_progress(itertools.count(), None, "Adding rows"):
        subset, restore_rows = reduce_problem_to_rows(patterns, rows)
        result = solve(subset)
        if result.couplings is None or result.thresholds is None:
            break
        margins = compute_row_margins(result.couplings, result.thresholds, patterns)
        omitted_rows = np.delete(np.arange(p), rows)
        violation_count = np.count_nonzero(margins[omitted_rows] < min_margin)
        if violation_count == 0:
            return verify_margins(result.couplings, result.thresholds, margins)
        # Grow by 50% to 100%. Rows with a small margin are likely to be violated next.
        added_count = np.clip(violation_count, len(rows) // 2, len(rows))
        rows_by_margin = omitted_rows[np.argsort(margins[omitted_rows], kind="stable")]
        rows = np.union1d(rows, rows_by_margin[:added_count])
    return restore_rows(result)
