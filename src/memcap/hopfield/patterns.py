"""Store patterns by the Hebb rule, and test whether states are fixed points."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from memcap._utils.exceptions import InputError
from memcap._utils.type_aliases import BoolArray, FloatArray, IntArray
from memcap.hopfield._engines.network import are_neurons_stable
from memcap.hopfield.integer_weights import (
    compute_stability_thresholds,
    get_max_magnitude,
    quantise_networks,
)
from memcap.hopfield.validation import check_finite, validate_bias, validate_spins, validate_square


def hebb(patterns: ArrayLike) -> IntArray:
    r"""Return the Hebb matrix :math:`T_{ij} = \sum_\mu x^\mu_i x^\mu_j`, with a zero diagonal.

    Parameters
    ----------
    patterns : array of ±1, of shape (..., p, n)
        One set of p patterns, or a stack of sets.

    Returns
    -------
    array of int64, of shape (..., n, n)

    Examples
    --------
    >>> from memcap.hopfield import hebb
    >>> hebb([[1, 1, -1]]).tolist()
    [[0, 1, -1], [1, 0, -1], [-1, -1, 0]]
    """
    # BLAS multiplies only floats, and these sums are exact in float64.
    spins = validate_spins("patterns", patterns).astype(float)
    if spins.ndim < 2:
        raise InputError(f"patterns must have shape (..., p, n), not {spins.shape}")
    matrices = (spins.swapaxes(-1, -2) @ spins).astype(np.int64)
    diagonal = np.arange(spins.shape[-1])
    matrices[..., diagonal, diagonal] = 0
    return matrices


def is_fixed(
    matrix: ArrayLike, states: ArrayLike, bias: ArrayLike | None = None, *, ties: str = "plus"
) -> BoolArray:
    r"""Return True for each state with :math:`x = \mathrm{sgn}(Tx + b)`.

    Rounding error and ties are treated exactly as in `fixed_points`.

    Parameters
    ----------
    matrix : array of shape (..., n, n)
        One matrix or a stack. The fields are `states @ matrix + bias`, and broadcast as that
        product does. A matrix may be asymmetric, and have a non-zero diagonal.
    states : array of ±1, of shape (..., n)
    bias, ties
        As in `fixed_points`, and the same for every matrix.

    Returns
    -------
    array of bool
        Of the shape of `states @ matrix`, without its last axis.

    Examples
    --------
    >>> from memcap.hopfield import hebb, is_fixed
    >>> is_fixed(hebb([[1, 1, -1]]), [[1, 1, -1], [1, 1, 1]]).tolist()
    [True, False]
    """
    matrices = validate_square(matrix)
    check_finite("matrix", matrices)
    *stack_shape, n, _ = matrices.shape
    spins = validate_spins("states", states, n)

    # Column i of a matrix gives the field of neuron i.
    entries = matrices.swapaxes(-1, -2).reshape(-1, n * n)
    biases = np.broadcast_to(validate_bias(bias, n), (len(entries), n))
    weights, biases, tolerances = quantise_networks(n * np.arange(n + 1), entries, biases)
    weights = weights.reshape(matrices.shape).swapaxes(-1, -2)
    bounds = compute_stability_thresholds(biases, tolerances[:, None], ties)
    bound_shape = (*stack_shape, 1, n) if spins.ndim > 1 else (*stack_shape, n)
    min_fields, max_fields = (bound.reshape(bound_shape) for bound in bounds)

    fields = _compute_fields(spins, weights, min_fields, int(tolerances.max(initial=0)))
    return np.asarray(are_neurons_stable(spins, fields, min_fields, max_fields).all(axis=-1))


def _compute_fields(
    spins: NDArray[Any], weights: NDArray[Any], min_fields: NDArray[Any], tolerance: int
) -> NDArray[Any]:
    """Return `spins @ weights`, accurately enough to compare with the bounds of a `Network`.

    Parameters
    ----------
    spins : (..., n)
    weights : (..., n, n)
        From `quantise_networks`, as is the tie `tolerance`.
    min_fields : (..., n)
        As in `Network`. `max_fields` is within 2 * tolerance + 2 of it.
    """
    if weights.dtype != object:
        # BLAS is much faster than an integer product, and exact if no sum exceeds 2^53. Otherwise
        # it suffices unless its rounding error could move a field across a bound.
        fields: FloatArray = spins.astype(float) @ weights.astype(float)
        n = weights.shape[-1]
        max_field = n * get_max_magnitude(weights)
        if max_field < 2**53:
            return fields
        min_distance = np.abs(fields - min_fields).min(initial=np.inf)
        if min_distance > 2 * n * np.finfo(float).eps * max_field + 2 * tolerance + 2:
            return fields
    return np.asarray(spins.astype(np.int8) @ weights)
