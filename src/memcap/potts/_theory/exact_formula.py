"""The replica-symmetric capacity, with the limit of full overlap taken as a true projection.

With u_0, ..., u_m independent standard normals and m = q_out - 1 rivals,

    m / alpha = E min_t [(t - u_0)^2 + sum_s max(u_s + kappa - t, 0)^2].

Call the minimiser t*. Gaussian integration by parts turns the right side into
E[number of rivals above t*] + kappa E[t*], and both terms need only the distribution of t*.
Now t* <= t exactly when u_0 + sum_s max(u_s + kappa - t, 0) <= t. That is a sum of independent
terms, so its distribution function is a Fourier integral of a product.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import log1p, log_ndtr, ndtr, wofz

from memcap._utils.type_aliases import FloatArray
from memcap.potts._theory.formula_utils import compute_capacity_elementwise, compute_normal_density

# A probability of e^-30, or 1e-13, is ignored.
_LOG_NEGLIGIBLE_PROBABILITY = -30.0
# Chernoff's bound holds at any tilt, so the minimum over a coarse grid suffices.
_TILTS = np.geomspace(0.05, 10, 24)
# The transform of u_0 is exp(-omega^2 / 2), which is 1e-14 here.
_MAX_FREQUENCY = 8.0
# The integrands are smooth, and the trapezoid rule on this many levels gives 7 digits or more.
_LEVEL_COUNT = 96
# The normal density at this deviate is below 1e-31.
_MAX_NORMAL_DEVIATE = 12


def exact_capacity(q_out: ArrayLike, kappa: ArrayLike = 0.0) -> Any:
    r"""Return the largest load :math:`\alpha = p / N(Q-1)` of random patterns, for large :math:`N`.

    With :math:`Q'` independent standard normals :math:`u_{s'}`, it is the replica-symmetric result

    .. math::
        \frac{Q' - 1}{\alpha} = \Big\langle \min_\ell \Big[ (\ell - u_0)^2
        + \sum_{s' \ge 1} \max(u_{s'} + \kappa - \ell,\, 0)^2 \Big] \Big\rangle.

    It is deterministic and accurate to 7 digits or more. It equals `published_capacity` for two
    outputs, and exceeds it for more.

    Parameters
    ----------
    q_out, kappa
        As in `published_capacity`. Arrays broadcast.

    Examples
    --------
    >>> import numpy as np
    >>> from memcap.potts import exact_capacity
    >>> exact_capacity([2, 3, 4, np.inf]).round(6).tolist()
    [2.0, 2.4, 2.758012, inf]
    """
    return compute_capacity_elementwise(_compute_inverse_exact_capacity, q_out, kappa)


def _compute_inverse_exact_capacity(q_out: float, kappa: float) -> float:
    if q_out == np.inf:
        return 0.0
    rival_count = q_out - 1
    # The distribution of t* is needed twice: with all rivals, and with one excluded. Outside
    # these levels both distribution functions are 0 or 1.
    bracket = -10, kappa + 20  # Far outside the range of 10^12 normals.
    min_level = brentq(
        _compute_chernoff_bound, *bracket, args=(rival_count - 1, kappa, -1), xtol=1e-3
    )
    max_level = brentq(_compute_chernoff_bound, *bracket, args=(rival_count, kappa, 1), xtol=1e-3)
    levels, step = np.linspace(min_level, max_level, _LEVEL_COUNT, retstep=True)

    # The spacing of the frequencies must resolve the widest support, or the integral aliases.
    support_width = max(
        _compute_chernoff_bound(min_level, rival_count, kappa, 1),
        _compute_chernoff_bound(max_level, rival_count - 1, kappa, -1),
    )
    spacing = 2 * np.pi / support_width
    frequencies = np.arange(spacing / 2, _MAX_FREQUENCY, spacing)

    def compute_cdf_at_zero(transform: Any) -> Any:
        """Invert a characteristic function by Gil-Pelaez's formula and the midpoint rule."""
        return 0.5 - spacing / np.pi * (transform.imag / frequencies).sum(axis=1)

    # The transforms of u_0 + sum_s max(u_s + kappa - t, 0) - t, with a row for each level t.
    rival_transform = _compute_characteristic_function_minus_one(
        (levels - kappa)[:, None], frequencies
    )
    log_label_transform = -(frequencies**2) / 2 - 1j * frequencies * levels[:, None]
    cavity_transform = np.exp(log_label_transform + (rival_count - 1) * log1p(rival_transform))
    cavity_cdf = compute_cdf_at_zero(cavity_transform)
    cdf = compute_cdf_at_zero(cavity_transform * (1 + rival_transform))

    # A rival's constraint is active exactly when it exceeds the t* of the other classes alone.
    sum_within_levels = compute_normal_density(levels - kappa) @ cavity_cdf
    upper_nodes = np.arange(max_level + step, kappa + _MAX_NORMAL_DEVIATE, step)
    sum_above_levels = compute_normal_density(upper_nodes - kappa).sum()
    active_probability = step * (sum_within_levels + sum_above_levels)
    # E[t*] is `max_level` minus the integral of the distribution function up to `max_level`.
    mean_level = max_level + step * (0.5 - cdf.sum())
    return float(active_probability + kappa * mean_level / rival_count)


def _compute_characteristic_function_minus_one(cutoff: FloatArray, frequencies: FloatArray) -> Any:
    """Return E exp(i omega max(u - cutoff, 0)) - 1, without cancellation at a large `cutoff`.

    Parameters
    ----------
    cutoff : array of shape (level_count, 1)
        The truncation points of the standard normal u.
    frequencies : array of shape (frequency_count,)
        The values of omega.
    """
    tail = np.exp(-(cutoff**2) / 2) * wofz((frequencies + 1j * np.abs(cutoff)) / np.sqrt(2)) / 2
    # The Faddeeva function overflows at a negative cutoff, so use the complementary tail there.
    full_integral = np.exp(-(frequencies**2) / 2 - 1j * frequencies * cutoff)
    return np.where(cutoff < 0, full_integral - tail.conj(), tail) - ndtr(-cutoff)


def _compute_chernoff_bound(level: float, rival_count: float, kappa: float, side: int) -> float:
    """Return Chernoff's bound on side * (u_0 + sum_s max(u_s + kappa - level, 0) - level).

    That quantity exceeds the bound with negligible probability. `side` is 1 or -1.
    """
    cutoff = level - kappa
    tilt = side * _TILTS
    # The logarithm of E exp(tilt max(u - cutoff, 0)), split at u = cutoff.
    log_below_cutoff = log_ndtr(cutoff)
    log_above_cutoff = tilt**2 / 2 - tilt * cutoff + log_ndtr(tilt - cutoff)
    log_rival_moment = np.logaddexp(log_below_cutoff, log_above_cutoff)
    log_moment = tilt**2 / 2 - tilt * level + rival_count * log_rival_moment
    return float(np.min((log_moment - _LOG_NEGLIGIBLE_PROBABILITY) / _TILTS))
