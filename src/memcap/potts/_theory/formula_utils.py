"""Argument validation and Gaussian integrals that the theory's formulas share."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from memcap._utils.exceptions import InputError
from memcap._utils.progress import track_progress
from memcap._utils.type_aliases import BoolArray, FloatArray
from memcap._utils.validation import validate_array

# The formulas are tested up to these limits.
_MAX_OUTPUT_STATES = 10**12
_MAX_KAPPA = 100


def compute_capacity_elementwise(
    compute_inverse_capacity: Callable[[float, float], float], q_out: ArrayLike, kappa: ArrayLike
) -> Any:
    """Validate `q_out` and `kappa`, and return the capacity at each broadcast pair of them."""
    q_outs = validate_array("q_out", q_out, float)
    is_valid = (q_outs >= 2) & (q_outs <= _MAX_OUTPUT_STATES) & (q_outs == np.rint(q_outs))
    is_valid |= q_outs == np.inf
    validate_array_elements(q_outs, is_valid, "q_out must be an integer from 2 to 10^12, or inf")
    kappas = validate_array("kappa", kappa, float)
    validate_array_elements(
        kappas,
        (kappas >= 0) & (kappas <= _MAX_KAPPA),
        f"kappa must be from 0 to {_MAX_KAPPA} (a negative kappa makes the problem non-convex)",
    )

    pairs = np.broadcast(q_outs, kappas)
    tracked_pairs = track_progress(pairs, pairs.size, "Capacity")
    inverses = [compute_inverse_capacity(*pair) for pair in tracked_pairs]
    with np.errstate(divide="ignore"):
        capacities = 1 / np.reshape(inverses, pairs.shape)
    return capacities if pairs.ndim else float(capacities)


def validate_array_elements(values: FloatArray, is_valid: BoolArray, requirement: str) -> None:
    """Raise an InputError that states `requirement` and the first of `values` that violates it."""
    if not is_valid.all():
        raise InputError(f"{requirement}, not {values[~is_valid][0]:g}")


def compute_normal_density(x: Any) -> Any:
    """Return the standard normal density at `x`, a float or an array."""
    return np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi)


def compute_tail_moments(shift: Any) -> tuple[Any, Any, Any]:
    """Return H_0, H_1 and H_2 of eq. (27): E[(t + shift)^k; t > -shift] for a standard normal t."""
    h0 = ndtr(shift)
    h1 = shift * h0 + compute_normal_density(shift)
    return h0, h1, shift * h1 + h0
