"""Quantise validated weights to integers, whose fields the engines can sum exactly."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from memcap._utils.jit import jit_kernel
from memcap._utils.type_aliases import BoolArray, FloatArray, IntArray
from memcap._utils.validation import validate_choice
from memcap.hopfield._engines.network import FIELD_BITS, Network
from memcap.hopfield.precision import is_integral, is_integral_row, recover_integer_weights
from memcap.hopfield.validation import convert_to_csr, convert_to_python_integers, validate_bias

TIES = ("plus", "weak", "strict")
# Each row of a real matrix is scaled to this 1-norm.
_ROW_NORM = 2.0**FIELD_BITS
# Fields are summed exactly, so the tolerance for a tie need only cover the error of the weights.
# We allow one rounding for each neuron, as in a caller's sum over them. Rounding errors mostly
# cancel, so this many cover a sum of thousands.
_MAX_ROUNDING_COUNT = 64


def build_network(matrix: ArrayLike, bias: ArrayLike | None, ties: str) -> Network:
    """Validate the arguments of `fixed_points`, and convert them to the engines' input."""
    row_starts, neighbours, weights = convert_to_csr(matrix)
    n = len(row_starts) - 1
    biases = validate_bias(bias, n)
    weights, biases, tolerances = quantise_networks(row_starts, weights[None], biases[None])
    min_fields, max_fields = compute_stability_thresholds(biases[0], int(tolerances[0]), ties)
    return Network(row_starts, neighbours, weights[0], min_fields, max_fields, np.arange(n))


def quantise_networks(
    row_starts: IntArray, weights: NDArray[Any], biases: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[Any], IntArray]:
    """Return integer weights and biases, and each network's tolerance for a zero field.

    Integers that are too large for the engines are kept exactly, with dtype object.

    Parameters
    ----------
    row_starts : (n + 1,)
        As in `Network`, and the same for every network.
    weights : (count, row_starts[n])
    biases : (count, n)
    """
    count, n = biases.shape
    tolerances = np.zeros(count, np.int64)
    if is_integral(weights) and is_integral(biases):
        max_magnitude = max(get_max_magnitude(weights), get_max_magnitude(biases))
    else:
        values = recover_integer_weights(weights, biases)
        is_exact = np.empty(count, bool)
        _normalise_and_round_rows(row_starts, values, is_exact)
        max_magnitude = get_max_magnitude(values[is_exact])
        tolerances[~is_exact] = min(n, _MAX_ROUNDING_COUNT) * np.finfo(float).eps * _ROW_NORM
        weights = values[:, :-n]
        biases = values[:, -n:]

    if n * max_magnitude > 2**FIELD_BITS:
        return convert_to_python_integers(weights), convert_to_python_integers(biases), tolerances
    return weights.astype(np.int64, copy=False), biases.astype(np.int64), tolerances


def compute_stability_thresholds(
    biases: NDArray[Any], tolerance: Any, ties: str
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the `min_fields` and `max_fields` of a `Network`, in the shape of `biases`.

    A field within `tolerance` of zero is a tie. The bias moves to the other side of the
    inequality: Tx + b >= bound is Tx >= bound - b.
    """
    validate_choice("ties", ties, TIES)
    min_field = tolerance + 1 if ties == "strict" else -tolerance
    max_field = tolerance if ties == "weak" else -tolerance - 1
    return min_field - biases, max_field - biases


def approximate_network_in_int64(network: Network) -> Network:
    """Drop the low bits of Python integers. The result has a superset of the fixed points."""
    magnitudes = network.compute_max_margins() + 1
    shifts = np.array(
        [max(0, int(value).bit_length() - FIELD_BITS) for value in magnitudes], object
    )
    degrees = np.diff(network.row_starts)
    weights = network.weights >> np.repeat(shifts, degrees)
    # Each weight in a shifted row, and its bound, has lost less than 1.
    max_errors = np.where(shifts > 0, degrees + 1, 0)
    min_fields = (network.min_fields >> shifts) - max_errors
    max_fields = (network.max_fields >> shifts) + max_errors
    return network._replace(
        weights=weights, min_fields=min_fields, max_fields=max_fields
    ).cast_to_int64()


def select_field_dtype(n: int, max_weight: int) -> np.dtype[Any]:
    """Return the narrowest signed integer dtype that holds any field, or object if none does."""
    max_field = max(n - 1, 1) * max_weight
    # A signed type that holds -x - 1 also holds x.
    return np.min_scalar_type(-max_field - 1)


def downcast_to_int8_if_exact(matrices: NDArray[Any]) -> NDArray[Any]:
    """Return small integers of a wide dtype as int8, so that later passes read less memory."""
    if matrices.dtype not in (np.int32, np.int64, np.float32, np.float64):
        return matrices
    downcast = np.empty(matrices.shape, np.int8)
    is_exact = _copy_to_int8(matrices.ravel(), downcast.ravel())
    return downcast if is_exact else matrices


def get_max_magnitude(array: NDArray[Any]) -> int:
    """Return the maximum absolute value. `np.abs` would overflow on a dtype's minimum."""
    return max(int(array.max(initial=0)), -int(array.min(initial=0)))


@jit_kernel(_nrt=False)
def _normalise_and_round_rows(
    row_starts: IntArray, networks: FloatArray, is_exact: BoolArray
) -> None:
    """Scale each matrix row, with its bias, to the 1-norm `_ROW_NORM`, and round it, in place.

    Scaling a row does not change the sign of its field, though it breaks the matrix's symmetry.

    Parameters
    ----------
    row_starts : (n + 1,)
        As in `Network`.
    networks : (count, row_starts[n] + n)
        From `recover_integer_weights`.
    is_exact : (count,)
        Receives True for each network of integers, which is left unchanged.
    """
    n = len(row_starts) - 1
    for k in range(len(networks)):
        is_exact[k] = is_integral_row(networks[k])
        if is_exact[k]:
            continue
        biases = networks[k, row_starts[n] :]
        for i in range(n):
            row = networks[k, row_starts[i] : row_starts[i + 1]]
            largest = abs(biases[i])
            for weight in row:
                largest = max(largest, abs(weight))
            if largest == 0:
                continue
            # Dividing by the largest first keeps the sum from overflowing.
            norm = abs(biases[i]) / largest
            for weight in row:
                norm += abs(weight) / largest
            scale = _ROW_NORM / norm
            biases[i] = np.rint(biases[i] / largest * scale)
            for j in range(len(row)):
                row[j] = np.rint(row[j] / largest * scale)


@jit_kernel
def _copy_to_int8(source: NDArray[Any], target: NDArray[np.int8]) -> bool:
    """Copy the flat array `source` into `target`, and return True if no value changed."""
    mismatch = 0
    for k in range(source.size):
        byte = np.int8(source[k] if abs(source[k]) <= 127 else 0)
        target[k] = byte
        mismatch |= byte != source[k]
    return not mismatch
