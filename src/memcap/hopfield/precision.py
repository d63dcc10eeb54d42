"""Recover the integers behind weights that are rounded multiples of one unit.

In float32, 0.1 + 0.2 - 0.3 is about 1e-8, and should be a tie. But a tolerance that wide finds
false ties among Gaussian weights, which have millions of fields. The difference is that tenths, or
a Hebb matrix divided by n, are all integer multiples of one *unit*. So we search for that unit,
under two models of the error. If neither fits, the values are left unchanged.

- A *product* k * unit has a small error relative to itself.
- A *sum* of terms ±unit, as in `W += np.outer(x, x) / n`, has an error relative to the largest
  partial sum. Where its terms cancel it leaves a *residue*, and not zero.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memcap._utils.jit import jit_kernel
from memcap._utils.type_aliases import FloatArray
from memcap.hopfield._engines.subroutine import jit_subroutine

_FLOAT32_EPSILON = 2.0**-23
_FLOAT64_EPSILON = 2.0**-52
# The smallest product may be this many units, as 0.999 is among numbers with three decimals. So
# may the largest sum.
_MAX_MULTIPLE = 1000
# A weight may have been rounded in a few operations. float16 has too few bits to allow for that.
_ROUNDING_COUNT = 4
# If the error of a product can exceed this many units, any value would fit.
_MAX_ERROR_IN_UNITS = 1 / 4
# A unit is accepted for sums only if unrelated weights would fit with a probability below this.
_MAX_FALSE_FIT_PROBABILITY = 1e-5


def is_integral(array: NDArray[Any]) -> bool:
    """Return True if `array` contains only exactly represented integers."""
    if array.dtype.kind != "f":
        return True
    return np.array_equal(array, np.rint(array)) and float(np.abs(array).max(initial=0)) <= 2**53


@jit_subroutine
def is_integral_row(values: FloatArray) -> bool:
    """Return `is_integral(values)`, for use in a kernel."""
    for value in values:  # noqa: SIM110  numba does not compile `all` of a generator.
        if value != np.rint(value) or abs(value) > 2.0**53:
            return False
    return True


def recover_integer_weights(weights: NDArray[Any], biases: NDArray[Any]) -> FloatArray:
    """Return each network's weights and then its biases, in float64, less any rounding error.

    If the weights have a common scale, they are divided by it, which preserves every sign.

    Parameters
    ----------
    weights : (count, weight_count)
        Each row has the entries of one matrix, with or without its zeros.
    biases : (count, n)
    """
    values = np.hstack([weights, biases]).astype(float, order="C", copy=False)
    _recover_integer_weights_in_place(
        values, weights.shape[1], _get_dtype_epsilon(weights), _get_dtype_epsilon(biases)
    )
    return values


def _get_dtype_epsilon(array: NDArray[Any]) -> float:
    """Return the machine epsilon that `array` has once it is converted to float64."""
    if array.dtype.kind == "f" and array.itemsize < 8:
        return float(np.finfo(array.dtype).eps)
    return _FLOAT64_EPSILON


@jit_kernel(_nrt=False)
def _recover_integer_weights_in_place(
    networks: FloatArray, weight_count: int, weight_dtype_epsilon: float, bias_dtype_epsilon: float
) -> None:
    """Apply `recover_integer_weights` in place to each row of `networks`."""
    is_narrow_dtype = max(weight_dtype_epsilon, bias_dtype_epsilon) > _FLOAT64_EPSILON
    for values in networks:
        weights = values[:weight_count]
        biases = values[weight_count:]
        weight_epsilon = _infer_epsilon(weights, weight_dtype_epsilon)
        bias_epsilon = _infer_epsilon(biases, bias_dtype_epsilon)
        epsilon = max(weight_epsilon, bias_epsilon)

        # In float64, the tolerance for ties already covers the error of a product.
        if epsilon > _FLOAT64_EPSILON:
            unit = _find_scale_of_rounded_products(
                values, weight_count, weight_epsilon, bias_epsilon
            )
            if unit and (is_narrow_dtype or not _is_short_binary_fraction(unit, epsilon)):
                _divide_and_round(values, unit)
                continue
        if epsilon > _FLOAT32_EPSILON:
            continue
        unit, error = _find_scale_of_rounded_sums(weights, weight_epsilon)
        if not unit or _is_short_binary_fraction(unit, weight_epsilon):
            continue

        # A bias that is no multiple of the unit cannot cause a tie, and is kept.
        are_all_multiples = True
        for k in range(weight_count, len(values)):
            # The unit itself has the relative error of the weights.
            bias_error = error * bias_epsilon / weight_epsilon + error * abs(values[k]) / unit
            if _is_unit_multiple_within_error(values[k], unit, bias_error, bias_epsilon):
                values[k] = np.rint(values[k] / unit) * unit
            else:
                are_all_multiples = False
        if are_all_multiples:
            _divide_and_round(values, unit)
        else:
            for k in range(weight_count):
                values[k] = np.rint(values[k] / unit) * unit


@jit_subroutine
def _infer_epsilon(values: FloatArray, dtype_epsilon: float) -> float:
    """Return the machine epsilon of the format in which `values` were computed.

    That is float32 if they are all float32 values, or all the shortest decimals of such values, as
    pandas writes them. Integers, decimals of up to six digits and short binary fractions show no
    rounding, and count as exact.
    """
    if is_integral_row(values):
        return _FLOAT64_EPSILON
    epsilon = dtype_epsilon
    for value in values:
        if np.float32(value) != value:
            break
        if np.float32(257 * value) != 257 * value:  # It needs more than about 16 bits.
            epsilon = max(epsilon, _FLOAT32_EPSILON)
    else:
        return epsilon

    epsilon = _FLOAT64_EPSILON
    for value in values:
        if value == 0:
            continue
        # Round the nearest float32 to six significant digits, then to more until it round-trips.
        single = np.float32(value)
        scale = 1.0
        while 0 < abs(single) * scale < 1e5:
            scale *= 10
        while np.float32(np.rint(single * scale) / scale) != single:
            scale *= 10
            epsilon = _FLOAT32_EPSILON
        # A parser may be off in the last bit.
        if abs(np.rint(single * scale) / scale - value) > 2 * _FLOAT64_EPSILON * abs(value):
            return _FLOAT64_EPSILON
    return epsilon


@jit_subroutine
def _is_short_binary_fraction(unit: float, epsilon: float) -> bool:
    """Return True if `unit` is, to within rounding, an integer or a short binary fraction.

    Multiples of such a unit are computed exactly, so a deviation, as in 1 + 1e-7, is deliberate.
    """
    scaled = unit / min(1.0, _round_down_to_power_of_two(unit) / 16)
    return bool(abs(scaled - np.rint(scaled)) <= 32 * epsilon * scaled)


@jit_subroutine
def _round_down_to_power_of_two(value: float) -> float:
    return math.ldexp(0.5, math.frexp(value)[1])


@jit_subroutine
def _divide_and_round(values: FloatArray, unit: float) -> None:
    for k in range(len(values)):
        values[k] = np.rint(values[k] / unit)


@jit_subroutine
def _find_scale_of_rounded_products(
    values: FloatArray, weight_count: int, weight_epsilon: float, bias_epsilon: float
) -> float:
    """Return the largest unit of which all `values` are rounded products, or 0 if there is none.

    The first `weight_count` values are weights, and the others are biases.
    """
    weight_error = weight_epsilon * (1 if weight_epsilon > _FLOAT32_EPSILON else _ROUNDING_COUNT)
    bias_error = bias_epsilon * (1 if bias_epsilon > _FLOAT32_EPSILON else _ROUNDING_COUNT)
    smallest = np.inf
    largest = 0.0
    max_error = 0.0
    for k in range(len(values)):
        magnitude = abs(values[k])
        if magnitude:
            smallest = min(smallest, magnitude)
            largest = max(largest, magnitude)
            error = weight_error if k < weight_count else bias_error
            max_error = max(max_error, error * magnitude)

    ratio = largest / smallest
    for smallest_multiple in range(1, _MAX_MULTIPLE + 1):
        unit = smallest / smallest_multiple
        if max_error > _MAX_ERROR_IN_UNITS * unit:
            break
        # Nearly every unit fails this cheap test, on one value.
        multiple = ratio * smallest_multiple
        if abs(multiple - np.rint(multiple)) > 2 * max(weight_error, bias_error) * multiple:
            continue
        # Each value confines the exact unit to an interval, and the intervals must all overlap.
        low = 0.0
        high = np.inf
        for k in range(len(values)):
            if values[k]:
                error = weight_error if k < weight_count else bias_error
                implied_unit = values[k] / np.rint(values[k] / unit)
                low = max(low, implied_unit * (1 - error))
                high = min(high, implied_unit * (1 + error))
                if low > high:
                    break
        else:
            return unit
    return 0.0


@jit_subroutine
def _find_scale_of_rounded_sums(weights: FloatArray, epsilon: float) -> tuple[float, float]:
    """Return the largest unit of which all `weights` are rounded sums, and their absolute error.

    The unit is 0 if there is none.
    """
    largest = 0.0
    for weight in weights:
        largest = max(largest, abs(weight))
    smallest = largest  # Of those that are too large to be residues.
    edge_count = 0.0
    for weight in weights:
        edge_count += 0.5 * (weight != 0)  # A symmetric matrix has each weight twice.
        if abs(weight) > largest / (2 * _MAX_MULTIPLE):
            smallest = min(smallest, abs(weight))

    for smallest_multiple in range(1, _MAX_MULTIPLE + 1):
        largest_multiple = np.rint(largest / smallest * smallest_multiple)
        if not largest_multiple <= _MAX_MULTIPLE:  # It is NaN if all weights are zero.
            break
        unit = largest / largest_multiple
        # Adding the k-th term errs by up to k * unit * epsilon / 2. This is the sum over k, with
        # an allowance for partial sums that were larger than the result.
        error = epsilon * largest * (_ROUNDING_COUNT + largest_multiple / 4)
        if abs(smallest - smallest_multiple * unit) > error:
            continue
        divisor = 0
        for weight in weights:
            if not _is_unit_multiple_within_error(weight, unit, error, epsilon):
                break
            if divisor != 1:
                divisor = math.gcd(divisor, int(np.rint(weight / unit)))
        else:
            # Sums of an even number of terms are all even. With a larger common divisor, this is a
            # unit that has already failed, subdivided until its `error` hides the misfit.
            if divisor > 2:
                break
            # Each weight but the largest fits by chance with probability 2 * error / unit.
            probability = smallest_multiple * (2 * error / unit) ** (edge_count - 1)
            return (unit if probability < _MAX_FALSE_FIT_PROBABILITY else 0.0), error
    return 0.0, 0.0


@jit_subroutine
def _is_unit_multiple_within_error(value: float, unit: float, error: float, epsilon: float) -> bool:
    """Return True if `value` is within `error` of a multiple of `unit`, and is no small weight."""
    multiple = np.rint(value / unit)
    if not abs(value - multiple * unit) <= error:
        return False
    if multiple or not value:
        return True
    # A residue is a multiple of the last bit of the terms, and a weight such as 1e-8 is not. The
    # terms may be smaller than the unit, by a factor that all the sums have in common.
    last_bit = _round_down_to_power_of_two(unit) * epsilon / 64
    residue = np.float32(value / last_bit)
    return bool(residue != 0 and residue == np.rint(residue))
