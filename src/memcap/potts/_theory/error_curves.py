"""Training and generalisation error, for large N and equal class priors. Chapter 14 derives both.

With equal priors the matrices of the cavity equations reduce to two scalars. Given one, an equation
determines the other, and then the load. Each curve is computed once on a grid, and interpolated.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import CubicSpline
from scipy.optimize import root_scalar
from scipy.special import expit, logit, ndtr, ndtri

from memcap._utils.blas_limit import limit_blas_threads
from memcap._utils.exceptions import ConvergenceError
from memcap._utils.type_aliases import FloatArray
from memcap._utils.validation import validate_array
from memcap.potts._theory.cavity_equations import (
    StepMoments,
    compute_equal_class_load,
    compute_proximal_step_moments,
)
from memcap.potts._theory.exact_formula import exact_capacity
from memcap.potts._theory.formula_utils import compute_normal_density, validate_array_elements
from memcap.potts._theory.proximal import (
    compute_margin_projection_step,
    compute_softmax_proximal_step,
)
from memcap.potts._theory.quadrature import (
    generate_sobol_points,
    oversample_tails,
    transform_to_descending_normals,
)

ErrorCurve = Callable[[FloatArray], FloatArray]

_MAX_CLASS_COUNT = 10
_MAX_SECANT_ITERATIONS = 30  # Fewer than ten are needed.
# With these point counts, each curve is within about 0.002 of that with eight times as many.
_TRAINING_POINT_COUNT = 2048
_TEACHER_POINT_COUNT = 32768
# Scales of the fields, from a load of over 10,000 times the capacity to a millionth above it.
_FIELD_SCALES = np.geomspace(0.01, 1e5, 18)
# The student's component along the teacher over its orthogonal one, for loads from 0.001 to 40.
_ALIGNMENTS = np.geomspace(0.01, 30, 15)
# A grid that averages a smooth function of one standard normal to nine digits.
_NORMAL_NODES = np.linspace(-7, 7, 57)
_NORMAL_WEIGHTS = (
    compute_normal_density(_NORMAL_NODES) / compute_normal_density(_NORMAL_NODES).sum()
)


def training_error(load: ArrayLike, q_out: ArrayLike) -> Any:
    r"""Return the proportion of random training labels that `fit` misclassifies.

    It assumes no ridge. It is zero up to `exact_capacity`, and then rises steeply towards
    :math:`1 - 1/Q'`. A pattern's cavity fields :math:`a u` take the proximal step :math:`a r` that
    minimises :math:`-\ln P + |a r|^2 / 2\chi`. The scale :math:`a` and the local susceptibility
    :math:`\chi` solve

    .. math::
        \alpha \langle |r|^2 \rangle = -\alpha \langle r \cdot u \rangle = Q' - 1,

    and the error is :math:`1 - \int Dy\, H(-y - \chi/a)^{Q' - 1}`. It is deterministic and accurate
    to 0.003. The first call for each `q_out` takes up to about a second.

    Parameters
    ----------
    load : float or array
        :math:`\alpha = p / N(Q-1)`, for large :math:`N`. It may be zero or infinite.
    q_out : int or array
        The number of equally probable classes, from 2 to 10. Arrays broadcast.

    Raises
    ------
    ConvergenceError
        If the equations could not be solved.

    Examples
    --------
    >>> from memcap.potts import training_error
    >>> training_error([2, 4, 8], 3).round(2).tolist()
    [0.0, 0.36, 0.47]
    """
    return _evaluate_error_curves(_build_training_error_interpolator, load, q_out)


def teacher_error(load: ArrayLike, q_out: ArrayLike) -> Any:
    r"""Return the generalisation error of `max_stability` on labels that come from a teacher.

    The teacher is a perceptron with random couplings. If its fields are
    :math:`v`, the student's are :math:`R v + \sqrt{1 - R^2}\, u`. With :math:`d` their distance
    from fields in which the teacher's class leads by :math:`\kappa`, the overlap :math:`R` solves

    .. math::
        \alpha = \max_R \frac{(Q' - 1)(1 - R^2)}{\langle d^2 \rangle}.

    The error falls from :math:`1 - 1/Q'`, asymptotically as :math:`1/\alpha`. It is deterministic
    and accurate to 0.003. The arguments, exceptions and run time are those of `training_error`.

    Examples
    --------
    >>> from memcap.potts import teacher_error
    >>> teacher_error([0, 2, 5], 3).round(2).tolist()
    [0.67, 0.31, 0.17]
    """
    return _evaluate_error_curves(_build_teacher_curve, load, q_out)


def _evaluate_error_curves(
    build_curve: Callable[[int], ErrorCurve], load: ArrayLike, q_out: ArrayLike
) -> Any:
    """Validate `load` and `q_out`, and evaluate `build_curve(q_out)` at each broadcast load."""
    loads = validate_array("load", load, float)
    validate_array_elements(loads, loads >= 0, "load must be at least 0")
    q_outs = validate_array("q_out", q_out, float)
    is_supported = np.isin(q_outs, range(2, _MAX_CLASS_COUNT + 1))
    validate_array_elements(
        q_outs, is_supported, f"q_out must be an integer from 2 to {_MAX_CLASS_COUNT}"
    )

    loads, q_outs = np.broadcast_arrays(loads, q_outs)
    errors = np.empty(loads.shape)
    with limit_blas_threads():
        for class_count in np.unique(q_outs):
            is_selected = q_outs == class_count
            errors[is_selected] = build_curve(int(class_count))(loads[is_selected])
    return errors if errors.ndim else float(errors)


@cache
def _build_training_error_interpolator(q_out: int) -> ErrorCurve:
    # Just above the capacity, the errors come from rare labels far below their strongest rival.
    uniforms = generate_sobol_points(_TRAINING_POINT_COUNT, q_out)
    leading, weights = oversample_tails(uniforms[:2])
    rivals = transform_to_descending_normals(np.vstack([leading[1], uniforms[2:]]))
    u = np.vstack([ndtri(leading[0]), rivals])  # (q_out, point_count), with the label first

    def compute_step_moments(label_shift: float, field_scale: float) -> StepMoments:
        susceptibility = field_scale * label_shift
        r = compute_softmax_proximal_step(field_scale * u, susceptibility) / field_scale
        return compute_proximal_step_moments(u, r, weights)

    def compute_residual(label_shift: float, field_scale: float) -> float:
        moments = compute_step_moments(label_shift, field_scale)
        return np.log(np.trace(moments.second_moment) / np.trace(moments.response))

    # Loads are taken relative to the capacity of the same points, so that their errors cancel.
    moments_at_capacity = compute_proximal_step_moments(
        u, compute_margin_projection_step(u, margin=0), weights
    )
    quadrature_capacity = compute_equal_class_load(moments_at_capacity)
    label_shifts = _solve_by_continuation(compute_residual, _FIELD_SCALES, _FIELD_SCALES[0])
    solutions = map(compute_step_moments, label_shifts, _FIELD_SCALES)
    loads = np.array([compute_equal_class_load(moments) for moments in solutions])
    errors = _compute_argmax_error_probability(label_shifts, q_out)
    # The first exponent is the ratio of two Gaussian tails: of an error, and of the longest step.
    exponents = (q_out - 1) / (2 * q_out), 1 / 2
    excess_loads = loads / quadrature_capacity - 1
    error_curve = _interpolate_error_curve(excess_loads, errors, q_out, exponents)
    capacity = exact_capacity(q_out)
    return lambda query: error_curve(np.maximum(query - capacity, 0) / capacity)


def _compute_argmax_error_probability(label_shifts: FloatArray, q_out: int) -> FloatArray:
    """Return the probability that u_0 + shift is not the largest of `q_out` standard normals."""
    correct_probabilities = ndtr(_NORMAL_NODES + label_shifts[:, None]) ** (q_out - 1)
    return (1 - correct_probabilities) @ _NORMAL_WEIGHTS


@cache
def _build_teacher_curve(q_out: int) -> ErrorCurve:
    uniforms = generate_sobol_points(_TEACHER_POINT_COUNT, 2 * q_out)
    # At high loads, the errors come from rare near ties between the teacher's first two fields.
    second, weights = oversample_tails(uniforms[2:3])
    # (q_out, point_count): the teacher's fields, of which class 0 is the largest
    v = transform_to_descending_normals(np.vstack([uniforms[0], second, uniforms[4::2]]))
    u = ndtri(uniforms[1::2])  # (q_out, point_count): the student's orthogonal component

    # In units of that component, the student's fields are alignment * v + u.
    def compute_step_moments(margin: float, alignment: float) -> StepMoments:
        return compute_proximal_step_moments(
            v, compute_margin_projection_step(alignment * v + u, margin), weights
        )

    def compute_residual(margin: float, alignment: float) -> float:
        """Return ln(cost / gain) of increasing the overlap, which is zero at its optimum."""
        moments = compute_step_moments(margin, alignment)
        gain = -np.trace(moments.response)
        cost = moments.mean[0] * margin * alignment / (1 + alignment**2)
        return np.log(cost / gain)

    margins = _solve_by_continuation(compute_residual, _ALIGNMENTS, initial_root=1 / _ALIGNMENTS[0])
    solutions = map(compute_step_moments, margins, _ALIGNMENTS)
    loads = np.array([compute_equal_class_load(moments) for moments in solutions])
    errors = np.array([_compute_disagreement_probability(ratio, q_out) for ratio in _ALIGNMENTS])
    return _interpolate_error_curve(loads, errors, q_out, exponents=(-1 / 2, -1))


def _compute_disagreement_probability(alignment: float, q_out: int) -> float:
    """Return the probability that v and alignment * v + u, for normal v and u, differ in argmax."""
    v = _NORMAL_NODES[:, None, None]  # Of one class. The axes are v, u and the gap to a rival's v.
    u = _NORMAL_NODES[:, None]
    max_gap = 12 / max(alignment, 1)  # The integrand is negligible at larger gaps.
    nodes, weights = np.polynomial.legendre.leggauss(48)
    gap = max_gap * (nodes + 1) / 2
    overtaking_density = compute_normal_density(v - gap) * ndtr(-u - alignment * gap)
    # The probabilities that one rival, and then every rival, is lower in both sets of fields.
    one_rival_lower = ndtr(v[..., 0]) - overtaking_density @ weights * max_gap / 2
    all_rivals_lower = _NORMAL_WEIGHTS @ one_rival_lower ** (q_out - 1) @ _NORMAL_WEIGHTS
    return float(1 - q_out * all_rivals_lower)


def _solve_by_continuation(
    compute_residual: Callable[[float, float], float], parameters: FloatArray, initial_root: float
) -> FloatArray:
    """Return the positive root of `compute_residual(root, parameter)` for each of `parameters`.

    The secant method starts from the previous root, or from `initial_root` for the first.
    """

    def compute_residual_at_log(log_root: float, parameter: float) -> float:
        return compute_residual(np.exp(log_root), parameter)

    roots = []
    start = np.log(initial_root)
    for parameter in parameters:
        result = root_scalar(
            compute_residual_at_log,
            (parameter,),
            x0=start,
            x1=start + 0.05,
            xtol=1e-3,
            maxiter=_MAX_SECANT_ITERATIONS,
        )
        if not result.converged:
            raise ConvergenceError(f"the cavity equations did not converge: {result.flag}")
        start = result.root
        roots.append(np.exp(result.root))
    return np.array(roots)


def _interpolate_error_curve(
    x: FloatArray, errors: FloatArray, q_out: int, exponents: tuple[float, float]
) -> ErrorCurve:
    """Return a smooth function that interpolates `errors`, for any x from zero to infinity.

    It is a spline of the log odds, ln(error / (chance_error - error)), against ln x.

    Parameters
    ----------
    x, errors : arrays of shape (node_count,)
        The positive abscissae, in any order, and the error at each.
    q_out : int
        The number of classes, which determines `chance_error`.
    exponents : pair of floats
        The odds are extrapolated as these powers of x, below and above the range of `x`.
    """
    chance_error = 1 - 1 / q_out
    order = np.argsort(x)
    spline = CubicSpline(np.log(x[order]), logit(errors[order] / chance_error))

    def evaluate_error_curve(query: FloatArray) -> FloatArray:
        with np.errstate(divide="ignore"):
            log_x = np.log(query)
        clipped_log_x = np.clip(log_x, spline.x[0], spline.x[-1])
        exponent = np.where(log_x < clipped_log_x, *exponents)
        return chance_error * expit(spline(clipped_log_x) + exponent * (log_x - clipped_log_x))

    return evaluate_error_curve
