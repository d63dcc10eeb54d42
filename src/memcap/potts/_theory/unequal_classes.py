"""The capacity for unequal class priors.

Problems with fewer classes give a lower and an upper bound. There are three regimes:

- The bounds meet, as they do for most priors, and the capacity is their common value.
- The cavity equations have a solution between the bounds, and it is the capacity.
- In a thin band between those two regimes, the bounds differ but the equations have no solution.
  The capacity there appears to be the lower bound, which for three classes separates one class
  from the rest.

One iteration covers the last two regimes: every iterate gives bounds of its own, and it stops once
the tightest bounds agree within the tolerance.
"""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import helmert
from scipy.optimize import minimize_scalar
from scipy.special import ndtri

from memcap._utils.blas_limit import limit_blas_threads
from memcap._utils.exceptions import ConvergenceError, InputError
from memcap._utils.type_aliases import FloatArray
from memcap._utils.validation import reject_masked_values
from memcap.potts._theory.cavity_equations import StepMoments, compute_proximal_step_moments
from memcap.potts._theory.formula_utils import compute_tail_moments, validate_array_elements
from memcap.potts._theory.proximal import compute_min_norm_step_by_region
from memcap.potts._theory.quadrature import generate_sobol_points, sample_polyhedral_normals

_MAX_CLASS_COUNT = 6  # The work doubles with each class.
_MIN_PRIOR = 1e-12
_MAX_THRESHOLD = 8.0  # That of `_MIN_PRIOR` is under 7 standard deviations.
_POINTS_PER_REGION = 512  # The capacities of equal classes are then within 0.01%.
_MAX_ITERATIONS = 4000  # About four times the maximum that random priors have needed.
# The widest bracket that is accepted, relative to the capacity. It grows with the class count,
# since each bracket starts from those of fewer classes.
_RELATIVE_TOLERANCES = {3: 0.0015, 4: 0.0025, 5: 0.0035, 6: 0.0045}


class _Bracket(NamedTuple):
    """An estimate of a capacity, between a lower and an upper bound."""

    low: float
    estimate: float
    high: float


def capacity_with_shares(shares: ArrayLike) -> float:
    r"""Return the largest load :math:`\alpha = p / N(Q-1)` of random patterns in unequal classes.

    It is for large :math:`N`, with thresholds, at :math:`\kappa = 0`. For two classes with the
    priors :math:`\nu` and :math:`1 - \nu`,

    .. math::
        \frac{1}{\alpha} = \min_\tau \big[ \nu E_2(-\tau) + (1 - \nu) E_2(\tau) \big],
        \qquad E_2(\tau) = \int_{-\tau}^\infty Dy\, (y + \tau)^2.

    For more, a pattern's cavity fields :math:`Au + b`, with :math:`u` standard normal, are
    projected to :math:`A(u + r) + b`, where its label's field is largest. The capacity solves

    .. math::
        \langle r \rangle = 0, \qquad
        \alpha \langle r r^\top \rangle = -\alpha \langle r u^\top \rangle = I.

    Where these have no solution, it is the best lower bound from separating groups of classes
    first, and then the classes within each group. That meets the upper bound from subsets of the
    classes, except in a thin band of priors. The result is deterministic, and accurate to 0.2% for
    three classes and 0.5% for more. Three classes take under a second, and six up to about fifteen.

    Parameters
    ----------
    shares : array of 2 to 6 positive numbers
        The class priors or class counts, in any order. None may be below :math:`10^{-12}`
        of the total.

    Raises
    ------
    ConvergenceError
        If the bounds on the capacity do not converge to that accuracy.

    Examples
    --------
    >>> from memcap.potts import capacity_with_shares
    >>> round(capacity_with_shares([0.95, 0.05]), 3)
    6.083
    >>> round(capacity_with_shares([600, 200, 200]), 2)
    2.75
    """
    descending_priors = np.sort(_normalize_class_priors(shares))[::-1]
    with limit_blas_threads():
        return float(_compute_class_subset_capacity_bounds(tuple(descending_priors)).estimate)


def _normalize_class_priors(shares: ArrayLike) -> FloatArray:
    """Validate `shares`, and return them as priors that sum to one."""
    reject_masked_values("shares", shares)
    try:
        values = np.asarray(shares, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"shares must be a list of numbers, not {shares!r}") from None
    if values.ndim != 1:
        raise InputError(f"shares must be a list with one number for each class, not {shares!r}")
    if not 2 <= len(values) <= _MAX_CLASS_COUNT:
        raise InputError(f"shares must be for 2 to {_MAX_CLASS_COUNT} classes, not {len(values)}")
    validate_array_elements(
        values,
        np.isfinite(values) & (values > 0),
        "shares must be positive and finite (omit a class that never occurs)",
    )
    values = values / values.max()  # So that their sum cannot overflow.
    values = values / values.sum()
    validate_array_elements(
        values, values >= _MIN_PRIOR, "shares must be at least 10^-12 of the total"
    )
    return values


@lru_cache(maxsize=1024)
def _compute_class_subset_capacity_bounds(priors: tuple[float, ...]) -> _Bracket:
    """Return the capacity of a subset of the classes, as a load of *all* the patterns.

    `priors` is in descending order, and sums to at most one.
    """
    if len(priors) == 2:
        exact = _compute_two_class_capacity(*priors)
        return _Bracket(exact, exact, exact)

    # Upper bound: every subset of the classes must be separable. The largest priors bind first.
    without_rarest = _compute_class_subset_capacity_bounds(priors[:-1])

    # Lower bound: merge the k most probable classes, and then separate them from each other.
    split_bounds = []
    for k in range(2, len(priors)):
        merged = _compute_class_subset_capacity_bounds((sum(priors[:k]), *priors[k:]))
        within_group = _compute_class_subset_capacity_bounds(priors[:k])
        split_bounds.append(np.minimum(merged, within_group))
    low, estimate, _ = np.max(split_bounds, axis=0)

    bounds = _Bracket(low, estimate, without_rarest.high)
    if bounds.high <= bounds.low * (1 + _RELATIVE_TOLERANCES[len(priors)]):
        return bounds
    return _solve_cavity_equations(np.array(priors), bounds)


def _compute_two_class_capacity(major_prior: float, minor_prior: float) -> float:
    """Return the capacity of two classes with these priors, at the optimal threshold."""

    def compute_mean_square_proximal_step(threshold: float) -> float:
        *_, h2 = compute_tail_moments(np.array([-threshold, threshold]))
        return major_prior * h2[0] + minor_prior * h2[1]

    result = minimize_scalar(compute_mean_square_proximal_step, bounds=(-1, _MAX_THRESHOLD))
    return 1 / result.fun


def _solve_cavity_equations(priors: FloatArray, bounds: _Bracket) -> _Bracket:
    """Iterate the cavity equations until their bounds, intersected with `bounds`, converge."""
    class_count = len(priors)
    tolerance = _RELATIVE_TOLERANCES[class_count]
    a = helmert(class_count).T  # (class_count, m): decision regions of equal angles
    b = ndtri(priors / priors.sum()) / np.sqrt(2)  # (class_count,): increasing in the prior
    metric = np.eye(class_count - 1)  # (m, m): the inverse susceptibility, as it acts on r

    for _ in range(_MAX_ITERATIONS):
        mean, second_moment, response = _compute_step_moments_at_capacity(priors, a, b, metric)
        load = np.trace(metric) / np.trace(metric @ second_moment)
        threshold_step = np.linalg.solve(response, mean)  # Newton's step, in units of u

        # Couplings can realise these steps up to the load at which the largest eigenvalue of
        # load * <r r^t> is one. The same steps give a Farkas certificate from the load at which the
        # response dominates in every direction.
        low = 1 / np.linalg.eigvalsh(second_moment)[-1]
        high = 1 / np.linalg.eigvalsh(response.T @ np.linalg.solve(second_moment, response))[0]
        low = max(low, bounds.low)
        high = min(high, bounds.high)
        # A certificate also needs <r> = 0, weighted by the inverse susceptibility.
        is_balanced = np.linalg.norm(metric @ threshold_step) < tolerance * np.trace(metric) / 2
        if is_balanced and high <= low * (1 + tolerance):
            estimate = np.clip(load, bounds.estimate, bounds.high)
            return _Bracket(min(low, estimate), estimate, max(high, estimate))

        # Rescale the fields to match <r r^t>, and the inverse susceptibility to match the response.
        b = b + a @ threshold_step / max(1, np.linalg.norm(threshold_step))
        rescaling = _compute_matrix_sqrt(load * second_moment)
        a = a @ rescaling
        metric = rescaling @ metric @ response @ rescaling
        metric = (metric + metric.T) / np.trace(metric)

    raise ConvergenceError(
        f"the capacity did not converge in {_MAX_ITERATIONS} iterations "
        f"for shares = {priors.tolist()}"
    )


def _compute_step_moments_at_capacity(
    priors: FloatArray, a: FloatArray, b: FloatArray, metric: FloatArray
) -> StepMoments:
    """Return the moments of the step when every label's field must be the largest.

    `priors` has the shape (class_count,). `compute_min_norm_step_by_region` describes the others.
    """
    step = compute_min_norm_step_by_region(a, b, metric)
    uniforms = generate_sobol_points(_POINTS_PER_REGION, len(metric))
    u, weights = sample_polyhedral_normals(step.face_normals, step.offsets, uniforms)
    r = step.jacobians @ u + step.intercepts[..., None]
    weights = weights * priors[step.labels, None]
    moments = compute_proximal_step_moments(np.hstack(list(u)), np.hstack(list(r)), weights.ravel())

    # Integration by parts gives -<r u^t> = -<dr/du>. That needs only each region's probability,
    # which the quadrature gives far more accurately. The ratio of the two is a control variate for
    # the correlated error in <r r^t>.
    response = -np.tensordot(weights.sum(axis=1), step.jacobians, axes=1)
    correction = np.trace(metric @ response) / np.trace(metric @ moments.response)
    return StepMoments(moments.mean, correction * moments.second_moment, response)


def _compute_matrix_sqrt(matrix: FloatArray) -> FloatArray:
    """Return the symmetric square root of a positive definite matrix."""
    eigenvalues, eigenvectors = np.linalg.eigh(matrix)
    return (eigenvectors * np.sqrt(eigenvalues)) @ eigenvectors.T
