"""The core of the solver: minimise the squared *violations* of the margins' targets.

    f(w) = |max(targets - A w, 0)|^2 / 2 + ridge |w|^2 / 2

A constraint with a violation is *active*. With no ridge, either f reaches zero and w is feasible,
or at the minimum the violations v satisfy A^T v = 0, and are a Farkas certificate of infeasibility.
With targets of 1, that minimum has sum(v) = v . (v + A w) = sum(v^2), so some violation is at least
1, and the two outcomes cannot be confused.

A small problem takes microseconds a step. NumPy's cost for each call would add a third to that, so
even the plain sums below are kernels.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from memcap._utils.jit import jit_kernel
from memcap._utils.type_aliases import BoolArray, FloatArray
from memcap.potts._solver.constraints import Constraints

# Maps the mask of active constraints and a vector to their inverse Hessian times that vector.
Preconditioner = Callable[[BoolArray, FloatArray], FloatArray]

# Newton's method on a line needs a few steps, and 100 halvings would exhaust double precision.
_MAX_LINE_SEARCH_STEPS = 100


class Iterate(NamedTuple):
    """A value of w, with the margins A w, the violations, and the gradient of f."""

    w: FloatArray
    margins: FloatArray
    violations: FloatArray
    gradient: FloatArray

    def compute_gradient_norm(self) -> float:
        return float(_compute_inner_product(self.gradient, self.gradient) ** 0.5)


def generate_iterates(
    constraints: Constraints,
    w: FloatArray,
    targets: FloatArray,
    ridge: float = 0.0,
    preconditioner: Preconditioner | None = None,
) -> Iterator[Iterate]:
    """Yield the initial iterate, and then those of conjugate gradients with exact line searches.

    With a `preconditioner`, each direction is Newton's plus the usual multiple of the previous one.
    The iteration ends when rounding error prevents further descent.

    Parameters
    ----------
    w : (class_count, feature_count)
        The initial value.
    targets : (class_count, p)
        The target of each margin, and zero at each label.
    """
    epsilon = float(np.finfo(constraints.precision).eps)
    margins = constraints.matvec(w)
    violations = np.maximum(targets - margins, 0)
    direction = np.zeros(w.shape)
    previous_gradient = np.zeros(w.shape)
    previous_squared_norm = np.inf  # This makes the first beta zero.
    while True:
        gradient = _compute_gradient(constraints.rmatvec(violations), ridge, w)
        yield Iterate(w, margins, violations, gradient)

        preconditioned = preconditioner(violations > 0, gradient) if preconditioner else gradient
        previous_squared_norm = _update_search_direction(
            direction, preconditioned, gradient, previous_gradient, previous_squared_norm
        )
        previous_gradient = gradient
        slopes = constraints.matvec(direction)
        step_size, w, margins, violations = _take_line_search_step(
            w, direction, margins, slopes, targets, ridge, epsilon
        )
        if step_size == 0:
            return


@jit_kernel
def _compute_gradient(constraint_sum: FloatArray, ridge: float, w: FloatArray) -> FloatArray:
    """Return ridge w - `constraint_sum`, overwriting the latter, which is A^T violations."""
    gradient = constraint_sum
    for s in range(len(w)):
        for i in range(w.shape[1]):
            gradient[s, i] = ridge * w[s, i] - gradient[s, i]
    return gradient


@jit_kernel
def _update_search_direction(
    direction: FloatArray,
    preconditioned: FloatArray,
    gradient: FloatArray,
    previous_gradient: FloatArray,
    previous_squared_norm: float,
) -> float:
    """Update `direction` in place by Polak and Ribiere's rule, and return the next squared norm.

    Parameters
    ----------
    direction, gradient, previous_gradient : (class_count, feature_count)
    preconditioned : (class_count, feature_count)
        The preconditioner times `gradient`.
    previous_squared_norm : float
        The previous step's gradient . preconditioned.
    """
    squared_norm = _compute_inner_product(preconditioned, gradient)
    cross_term = _compute_inner_product(preconditioned, previous_gradient)
    beta = max(0.0, (squared_norm - cross_term) / previous_squared_norm)
    for s in range(len(direction)):
        for i in range(direction.shape[1]):
            direction[s, i] = beta * direction[s, i] - preconditioned[s, i]
    return squared_norm if squared_norm > 0 else np.inf  # Restart if rounding made it non-positive.


@jit_kernel
def _take_line_search_step(
    w: FloatArray,
    direction: FloatArray,
    margins: FloatArray,
    slopes: FloatArray,
    targets: FloatArray,
    ridge: float,
    epsilon: float,
) -> tuple[float, FloatArray, FloatArray, FloatArray]:
    """Minimise f along `direction`. Return the step size, and the new w, margins and violations.

    Parameters
    ----------
    w, direction : (class_count, feature_count)
    margins, slopes, targets : (class_count, p)
        A w, A direction, and the target of each margin.
    epsilon : float
        The precision in which the slopes were computed.
    """
    residuals = _add_scaled(targets, -1.0, margins)
    ridge_slope = ridge * _compute_inner_product(w, direction)
    ridge_curvature = ridge * _compute_inner_product(direction, direction)
    step_size = _find_optimal_step_size(
        residuals.ravel(), slopes.ravel(), ridge_slope, ridge_curvature, epsilon
    )

    w = _add_scaled(w, step_size, direction)
    margins = _add_scaled(margins, step_size, slopes)
    violations = np.empty(margins.shape)
    for s in range(len(margins)):
        for pattern in range(margins.shape[1]):
            violations[s, pattern] = max(targets[s, pattern] - margins[s, pattern], 0.0)
    return step_size, w, margins, violations


@jit_kernel(fastmath=True)
def _find_optimal_step_size(
    residuals: FloatArray,
    slopes: FloatArray,
    ridge_slope: float,
    ridge_curvature: float,
    epsilon: float,
) -> float:
    """Return the t >= 0 that minimises f along a line, where it is

        |max(residuals - t slopes, 0)|^2 / 2 + ridge_slope t + ridge_curvature t^2 / 2.

    Its derivative is piecewise linear, so Newton's method inside a bracket finds the root quickly.
    `residuals` (targets - A w) and `slopes` are flat, and `epsilon` is the slopes' precision.
    """
    # A slope that should be zero may be rounding noise, and must not cause an unbounded step. So
    # a derivative counts as zero if a few roundings of a typical slope could account for it.
    total_violation = 0.0
    squared_slopes = 0.0
    for k in range(residuals.size):
        total_violation += residuals[k] if residuals[k] > 0 else 0.0
        squared_slopes += slopes[k] ** 2
    noise = 16 * epsilon * total_violation * np.sqrt(squared_slopes / residuals.size)

    step_size = 0.0
    low = 0.0
    high = 1e300  # fastmath does not allow infinity.
    for _ in range(_MAX_LINE_SEARCH_STEPS):
        derivative = ridge_slope + ridge_curvature * step_size
        curvature = ridge_curvature
        for k in range(residuals.size):
            residual = residuals[k] - step_size * slopes[k]
            active_slope = slopes[k] if residual > 0 else 0.0
            derivative -= residual * active_slope
            curvature += active_slope * active_slope
        # Stop once Newton's step would change only the last four digits.
        if curvature == 0 or abs(derivative) <= 1e-12 * curvature * step_size + noise:
            break
        if derivative < 0:
            low = step_size
        else:
            high = step_size
        newton_step_size = step_size - derivative / curvature
        step_size = newton_step_size if low < newton_step_size < high else (low + high) / 2
        if high == 0:  # It is not a descent direction.
            break
    return step_size


@jit_kernel(fastmath=True)
def _compute_inner_product(a: FloatArray, b: FloatArray) -> float:
    """Return `(a * b).sum()`."""
    total = 0.0
    for i in range(len(a)):
        for j in range(a.shape[1]):
            total += a[i, j] * b[i, j]
    return total


@jit_kernel
def _add_scaled(a: FloatArray, factor: float, b: FloatArray) -> FloatArray:
    """Return `a + factor * b`."""
    total = np.empty(a.shape)
    for i in range(len(a)):
        for j in range(a.shape[1]):
            total[i, j] = a[i, j] + factor * b[i, j]
    return total


@jit_kernel(fastmath=True)
def compute_max_and_sum(violations: FloatArray) -> tuple[float, float]:
    """Return `violations.max(), violations.sum()`, for non-negative `violations`."""
    maximum = 0.0
    total = 0.0
    for violation in violations.ravel():
        maximum = max(maximum, violation)
        total += violation
    return maximum, total
