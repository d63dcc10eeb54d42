"""The fallback solver, for margins so thin that the Hessian loses them to rounding.

Forming A^T A squares the condition number. Lawson and Hanson's non-negative least squares, in
SciPy, does not, so it resolves margins down to rounding, at some tens of times the cost.
"""

import numpy as np
from scipy.linalg import lstsq
from scipy.optimize import nnls

from memcap._utils.type_aliases import FloatArray
from memcap.potts._solver.constraints import Constraints, expand_class_differences
from memcap.potts._solver.results import Feasible, Infeasible

# SciPy's routine cannot be interrupted, and takes about a minute at this size.
MAX_UNKNOWN_COUNT = 3000
# About one constraint for each unknown determines the result, so three allow for poor choices.
_CONSTRAINTS_PER_UNKNOWN = 3
# Both are far more than a successful solve needs.
_MAX_OUTER_ITERATIONS = 20
_MAX_STEPS_PER_CONSTRAINT = 30
# Some tens of roundings of a constraint, whose norm is 1.
_DISTANCE_TOLERANCE = 1e-14
# The target margin is 1, so half of that cannot be a rounding error.
_MIN_FEASIBLE_MARGIN = 0.5


def solve_by_active_set(
    constraints: Constraints, warm_start: FloatArray
) -> Feasible | Infeasible | None:
    """Solve A w > 0 by finding the minimum-norm point of the constraints' convex hull.

    If that is the origin, its weights are a certificate, which is not yet proved. Otherwise it is
    the direction of maximum margin. The working set begins with the constraints that have the
    smallest margins at `warm_start`. Return None if the problem is too large or the method fails.
    """
    if constraints.unknown_count > MAX_UNKNOWN_COUNT:
        return None
    mask = constraints.get_non_label_mask()
    batch_size = min(_CONSTRAINTS_PER_UNKNOWN * constraints.unknown_count, np.count_nonzero(mask))
    margins = constraints.matvec(warm_start)
    in_working_set = np.zeros_like(mask)
    for _ in range(_MAX_OUTER_ITERATIONS):
        indices_by_margin = np.where(mask, margins, np.inf).argsort(axis=None, kind="stable")
        in_working_set.flat[indices_by_margin[:batch_size]] = True
        rows = constraints.build_rows(np.flatnonzero(in_working_set))
        try:
            row_weights, distance = _find_min_norm_combination(rows)
        except RuntimeError:  # `nnls` reached its iteration limit.
            break
        weights = np.zeros(mask.shape)
        weights[in_working_set] = row_weights
        if distance < _DISTANCE_TOLERANCE:
            return Infeasible(weights / weights.max(), warm_start)

        w = _solve_for_unit_margins(rows[row_weights > 0], constraints.class_count)
        margins = constraints.matvec(w)
        if margins[mask].min() > _MIN_FEASIBLE_MARGIN:
            return Feasible(w - w.mean(axis=0))
        if margins[in_working_set].min() <= _MIN_FEASIBLE_MARGIN:
            break  # It violates even its working set, so rounding error dominates.
        in_working_set = weights > 0
    return None


def _find_min_norm_combination(rows: FloatArray) -> tuple[FloatArray, float]:
    """Return the y >= 0 that best satisfies y @ rows = 0 and sum(y) = 1, and the residual norm."""
    system = np.vstack([rows.T, np.ones(len(rows))])
    target = np.append(np.zeros(rows.shape[1]), 1)
    return nnls(system, target, maxiter=_MAX_STEPS_PER_CONSTRAINT * len(rows))


def _solve_for_unit_margins(rows: FloatArray, class_count: int) -> FloatArray:
    """Return the w with the minimum-norm relative unknowns that give each row the margin 1."""
    # Small singular values correspond to thin margins, so none is truncated.
    relative, *_ = lstsq(rows, np.ones(len(rows)), cond=1e-16)
    return expand_class_differences(relative, class_count)
