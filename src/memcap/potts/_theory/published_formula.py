"""The capacity formula (26) of Nadal and Rau."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from memcap._utils.type_aliases import FloatArray
from memcap.potts._theory.formula_utils import (
    compute_capacity_elementwise,
    compute_normal_density,
    compute_tail_moments,
)

# The integrand is analytic with Gaussian decay, so the trapezoid rule converges geometrically.
_NODE_SPACING = 1 / 32
# Outside this range the integrand is below machine precision.
_NODES = np.arange(-12, 10, _NODE_SPACING)
# The terms decay faster than 1/k!, so this many reach machine precision.
_SERIES_TERM_COUNT = 18


def published_capacity(q_out: ArrayLike, kappa: ArrayLike = 0.0) -> Any:
    r"""Return the load :math:`\alpha = p / N(Q-1)` given by eq. (26), with its misprints repaired.

    This is the number in Table I, a lower bound on `exact_capacity`. It is accurate to 9 digits.

    Parameters
    ----------
    q_out : int or array
        The number of output states: an integer from 2 to :math:`10^{12}`, or `math.inf`.
    kappa : float or array
        The stability of eq. (25), from 0 to 100. It is :math:`\sqrt2` times Gardner's.

    Returns
    -------
    float, or an array of the broadcast shape

    Examples
    --------
    >>> import numpy as np
    >>> from memcap.potts import published_capacity
    >>> published_capacity([2, 3, np.inf]).round(3).tolist()
    [2.0, 2.32, 3.85]
    """
    return compute_capacity_elementwise(_compute_inverse_published_capacity, q_out, kappa)


def _compute_inverse_published_capacity(q_out: float, kappa: float) -> float:
    h0, h1, h2 = compute_tail_moments(_NODES + kappa)
    integrand = h2 / 2 + (2 * h1**2 - h0 * h2) * _compute_binomial_remainder(q_out, h0)
    return float(_NODE_SPACING * np.sum(compute_normal_density(_NODES) * integrand))


def _compute_binomial_remainder(k: float, h0: FloatArray) -> FloatArray:
    """Return the fraction in eq. (26), whose numerator is (1 - h0)^k minus its first 3 terms."""
    if k == np.inf:
        return -1 / (2 * h0)
    with np.errstate(divide="ignore"):
        fraction = (np.expm1(k * np.log1p(-h0)) + k * h0) / (k * (k - 1) * h0**3) - 1 / (2 * h0)
    # Where k h0 is small the subtraction cancels, so sum the remaining terms instead.
    is_small = k * h0 < 1
    order = np.arange(3, 3 + _SERIES_TERM_COUNT)[:, None]
    later_terms = np.cumprod(-(k - order) / (order + 1) * h0[is_small], axis=0)
    fraction[is_small] = -(k - 2) / 6 * (1 + later_terms.sum(axis=0))
    return fraction
