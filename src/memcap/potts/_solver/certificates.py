"""Verify couplings and witnesses from the definitions, independently of the solver's code."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from memcap._utils.exceptions import ConvergenceError
from memcap._utils.jit import jit_kernel
from memcap._utils.type_aliases import FloatArray, IntArray
from memcap.potts._solver.margins import compute_fields, compute_min_margins
from memcap.potts._solver.pattern_set import PatternSet

# A witness has been proved exact before it comes here. This check is only to catch a bug, so its
# tolerance is far above rounding.
_WITNESS_TOLERANCE = 1e-10
# A margin must exceed this many roundings of the largest possible field.
_MIN_MARGIN_IN_ROUNDINGS = 16


@dataclass(frozen=True)
class Separation:
    r"""The result of `separate`, with its certificate.

    Attributes
    ----------
    separable : bool
    couplings : array of shape (n, q_out, q), or None
        In the gauge (8)-(9), scaled so that the minimum margin is 1.
    thresholds : array of shape (q_out,), or None
        To be subtracted from `fields(couplings, inputs)`. Zero unless thresholds were allowed.
    witness : array of shape (p, q_out), or None
        A Farkas certificate: weights that are non-negative, sum to 1, and are zero at each label.
        Under them the margins :math:`h_\text{label} - h_{s'}` sum to zero for any couplings, so
        they cannot all be positive. The weights are an exact witness, rounded.
    """

    separable: bool
    couplings: FloatArray | None = None
    thresholds: FloatArray | None = None
    witness: FloatArray | None = None


def verify_couplings(
    couplings: FloatArray, thresholds: FloatArray, patterns: PatternSet
) -> Separation:
    """Return `verify_margins` of the margins that these couplings give to `patterns`."""
    margins = compute_row_margins(couplings, thresholds, patterns)
    return verify_margins(couplings, thresholds, margins)


def compute_row_margins(
    couplings: FloatArray, thresholds: FloatArray, patterns: PatternSet
) -> FloatArray:
    """Return each row's minimum margin under `couplings` (n, q_out, q) and `thresholds`."""
    net_fields = compute_fields(couplings, patterns.inputs) - thresholds
    return compute_min_margins(net_fields, patterns.labels)


def verify_margins(
    couplings: FloatArray, thresholds: FloatArray, margins: FloatArray
) -> Separation:
    """Return the solution scaled to a minimum margin of 1, or raise ConvergenceError.

    Parameters
    ----------
    couplings : (n, q_out, q)
    thresholds : (q_out,)
    margins : (p,)
        From `compute_row_margins`. Each must exceed the rounding error of a field.
    """
    q = couplings.shape[2]
    max_coupling_by_site = np.abs(couplings).max(axis=(1, 2))
    max_field = q * max_coupling_by_site.sum() + np.abs(thresholds).max()
    min_margin = margins.min()
    if not min_margin > _MIN_MARGIN_IN_ROUNDINGS * np.finfo(float).eps * max_field:
        raise ConvergenceError(
            f"the couplings failed verification: the minimum margin is {min_margin:.1g}, "
            f"with fields up to {max_field:.1g}"
        )
    return Separation(True, couplings / min_margin, thresholds / min_margin)


def verify_inseparability_witness(witness: FloatArray, patterns: PatternSet) -> Separation:
    """Return `witness` (p, q_out) as a result, or raise ConvergenceError if it is invalid.

    It is valid if the weighted sum of the margins is zero for all couplings and thresholds.
    """
    # That sum is linear. These are its coefficients on each field of each pattern.
    field_coefficients = -np.ascontiguousarray(witness)
    field_coefficients[np.arange(len(patterns)), patterns.labels] = witness.sum(axis=1)
    threshold_coefficients = -field_coefficients.sum(axis=0)
    # By eq. (19), a coupling enters a field q times if its state is present, less once in any case.
    # States above the largest that occurs are all equivalent, so one of them is enough.
    state_count = min(patterns.q, int(patterns.inputs.max()) + 2)
    sums = _sum_by_state(patterns.inputs, field_coefficients, state_count)
    coupling_coefficients = patterns.q * sums + threshold_coefficients[:, None, None]

    residual = np.abs(coupling_coefficients).max() / patterns.q
    if patterns.has_thresholds:
        residual = max(residual, np.abs(threshold_coefficients).max())
    if not residual < _WITNESS_TOLERANCE:
        raise ConvergenceError(f"the witness failed verification: its residual is {residual:.1g}")
    return Separation(False, witness=witness)


@jit_kernel
def _sum_by_state(inputs: IntArray, values: FloatArray, state_count: int) -> FloatArray:
    """Return sums whose entry (k, j, s) totals `values[:, k]` over inputs with state s at site j.

    `inputs` has shape (p, n), and `values` (p, class_count).
    """
    p, n = inputs.shape
    class_count = values.shape[1]
    sums = np.zeros((class_count, n, state_count))
    for pattern in range(p):
        for k in range(class_count):
            value = values[pattern, k]
            if value != 0:
                for site in range(n):
                    sums[k, site, np.uint64(inputs[pattern, site])] += value
    return sums
