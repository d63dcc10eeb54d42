"""Find the minimum-norm w whose margins are all at least 1, which has the maximum margin.

This is Hestenes and Powell's method of multipliers. Each outer iteration minimises the descent's
objective with a ridge, and with each target raised from 1 by ridge * multiplier. The remaining
violations, divided by the ridge, are the next multipliers.

Any w bounds the maximum margin from below, and any weights on the constraints bound it from above.
The method stops when that duality gap closes.
"""

from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from memcap._utils.exceptions import ConvergenceError
from memcap._utils.progress import track_progress
from memcap._utils.type_aliases import BoolArray, FloatArray
from memcap.potts._solver.certificates import Separation, verify_couplings
from memcap.potts._solver.constraints import Constraints
from memcap.potts._solver.descent import Iterate, Preconditioner, generate_iterates
from memcap.potts._solver.driver import FeasibilitySolver, get_gradient_batch_size
from memcap.potts._solver.hessian import Hessian
from memcap.potts._solver.pattern_set import PatternSet
from memcap.potts._solver.results import Infeasible

# The relative duality gap that `max_stability` guarantees.
MAX_RELATIVE_GAP = 1e-9
# A few outer iterations of gradient steps find the scale of the margin, and most of the active set.
# Fewer than ten with Newton steps usually follow, each of a few steps.
_GRADIENT_OUTER_ITERATIONS = 4
_MAX_NEWTON_OUTER_ITERATIONS = 200
_MAX_NEWTON_STEPS = 50
# The couplings' part of a constraint has about unit norm. The initial ridge suits a large margin,
# and the minimum is near the Hessian's rounding error, where its factorisation may fail.
_INITIAL_RIDGE = 0.01
_MIN_RIDGE = 1e-14
# A threshold is not part of the norm, so each outer iteration penalises only its change. If its
# feature has this many times a pattern's norm, each leaves about 1 / 4^2 of its error.
_THRESHOLD_FEATURE_NORM = 4
_PROGRESS_LABEL = "Maximising the margin"


def solve_max_margin(patterns: PatternSet) -> Separation:
    """Return verified maximum-margin couplings, or a verified witness, with no presolve."""
    solver = FeasibilitySolver(patterns)
    result = solver.solve_prefix(len(patterns))
    if isinstance(result, Infeasible):
        return solver.verify_result(result, len(patterns))
    solver.release_hessian()
    w, scales = _maximize_margin(solver.constraints, result.w, patterns.has_thresholds)
    couplings, thresholds = solver.feature_map.to_couplings(w, scales)
    return verify_couplings(couplings, thresholds, patterns)


def _maximize_margin(
    constraints: Constraints, feasible_w: FloatArray, has_thresholds: bool
) -> tuple[FloatArray, FloatArray]:
    """Return the optimal w, from the start `feasible_w`, and the feature scales that it assumes."""
    scales = constraints.scales.copy()
    is_threshold = np.zeros(len(scales), bool)
    if has_thresholds:
        is_threshold[-1] = True
        scales[-1] = _THRESHOLD_FEATURE_NORM * 0.5**0.5  # A pattern's squared norm is 1/2.
    w = feasible_w * constraints.scales / scales
    constraints = replace(constraints, scales=scales)

    ridge = _INITIAL_RIDGE
    mask = constraints.get_non_label_mask()
    multipliers = np.zeros(mask.shape)
    single_precision = replace(constraints, precision=np.float32)
    for _ in track_progress(range(_GRADIENT_OUTER_ITERATIONS), None, _PROGRESS_LABEL):
        iterate, _ = _minimize_lagrangian(single_precision, w, is_threshold, multipliers, ridge)
        w = iterate.w
        multipliers = iterate.violations / ridge
        # An outer iteration gains most if the ridge is below the Hessian's smallest eigenvalue,
        # which scales as the squared margin times the number of unknowns. Far below a tenth of
        # that, each takes many more steps.
        upper_bound = _compute_margin_upper_bound(iterate, is_threshold)
        target_ridge = 0.1 * constraints.unknown_count * upper_bound**2
        ridge = float(np.clip(target_ridge, ridge / 10, ridge))

    ridge /= 10  # Newton steps are less sensitive to a small ridge.
    hessian = Hessian(constraints)
    previous_gap = np.inf
    for _ in track_progress(range(_MAX_NEWTON_OUTER_ITERATIONS), None, _PROGRESS_LABEL):
        preconditioner = partial(hessian.solve, ridge=ridge)
        try:
            iterate, has_converged = _minimize_lagrangian(
                constraints, w, is_threshold, multipliers, ridge, preconditioner
            )
        except np.linalg.LinAlgError:
            raise ConvergenceError(
                f"the margin is too thin to maximise: the Hessian is singular at ridge {ridge:.0e}"
            ) from None
        w = iterate.w
        multipliers = iterate.violations / ridge
        lower_bound = iterate.margins[mask].min() / np.linalg.norm(w[:, ~is_threshold])
        gap = 1 - lower_bound / _compute_margin_upper_bound(iterate, is_threshold)
        if gap < MAX_RELATIVE_GAP:
            return w, scales
        if not has_converged:
            previous_gap = np.inf
        elif gap > 1 or gap > previous_gap / 2:  # A margin is still negative, or progress is slow.
            ridge = max(ridge / 10, _MIN_RIDGE)
            previous_gap = np.inf
        else:
            previous_gap = gap
    raise ConvergenceError(
        f"the relative duality gap of kappa is {gap:.1g}, and the tolerance is {MAX_RELATIVE_GAP:g}"
    )


def _minimize_lagrangian(
    constraints: Constraints,
    w: FloatArray,
    is_threshold: BoolArray,
    multipliers: FloatArray,
    ridge: float,
    preconditioner: Preconditioner | None = None,
) -> tuple[Iterate, bool]:
    """Run the descent of one outer iteration on the augmented Lagrangian.

    Parameters
    ----------
    w : (class_count, feature_count)
        The initial value.
    is_threshold : (feature_count,)
        Which feature, if any, carries the thresholds.
    multipliers : (class_count, p)
        The Lagrange multiplier of each constraint.

    Returns
    -------
    iterate
        The last one. Its gradient excludes the ridge, so it is -A^T violations.
    has_converged
        Whether the gradient norm fell by a factor of 1,000.
    """
    # Move the thresholds out of w and into the targets, so that the ridge acts on their change.
    thresholds = w * is_threshold
    threshold_margins = constraints.matvec(thresholds) if is_threshold.any() else 0.0
    targets = constraints.get_non_label_mask() + ridge * multipliers - threshold_margins

    iterates = generate_iterates(constraints, w - thresholds, targets, ridge, preconditioner)
    iterate = next(iterates)
    rounding_error = 1e-15 * w.size**0.5  # A few roundings in each entry of the gradient.
    tolerance = max(iterate.compute_gradient_norm() / 1000, rounding_error)
    max_steps = _MAX_NEWTON_STEPS if preconditioner else get_gradient_batch_size(constraints)
    has_converged = False
    for iterate in islice(iterates, max_steps):
        has_converged = iterate.compute_gradient_norm() <= tolerance
        if has_converged:
            break
    with_thresholds = iterate._replace(
        w=iterate.w + thresholds,
        margins=iterate.margins + threshold_margins,
        gradient=iterate.gradient - ridge * iterate.w,
    )
    return with_thresholds, has_converged


def _compute_margin_upper_bound(iterate: Iterate, is_threshold: BoolArray) -> float:
    """Return a bound on the minimum margin of any couplings of unit norm.

    `iterate` is from `_minimize_lagrangian`. With its violations v as weights, and g = A^T v, the
    minimum margin is at most the mean margin

        w . g / sum(v) <= (|g on couplings| + largest threshold * sum |g on thresholds|) / sum(v).
    """
    total_violation = iterate.violations.sum()
    if total_violation == 0:
        return np.inf
    coupling_term = np.linalg.norm(iterate.gradient[:, ~is_threshold])
    # The couplings give fields below 1. A class whose threshold were further than that from all the
    # others' would always or never be predicted, so the thresholds span less than `class_count`.
    class_count = len(iterate.w)
    threshold_term = class_count * np.abs(iterate.gradient[:, is_threshold]).sum()
    return float((coupling_term + threshold_term) / total_violation)
