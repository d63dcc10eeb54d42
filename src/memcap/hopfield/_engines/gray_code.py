"""The counting kernel: a Gray-code enumeration of the states, with one matrix in each SIMD lane.

In a Gray code each state differs from the last in one neuron, so the fields change by one column of
the matrix. Every matrix takes the same steps, so one instruction serves a *tile* of them.

A state x and its inverse -x have opposite fields, so the last neuron stays at +1 and each state
visited represents both. Let `min_plus` be the minimum field on a neuron at +1, and `max_minus` the
maximum on a neuron at -1. Then x is fixed if min_plus >= 0 > max_minus, and -x is fixed if
min_plus > 0 >= max_minus.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from memcap._utils.jit import jit_kernel
from memcap.hopfield._engines.simd import (
    VECTOR_BYTES,
    allocate_vectors,
    broadcast_scalar,
    compare_less,
    count_trailing_zeros,
    interleave_high,
    interleave_low,
    is_nonzero,
    load_vector,
    select_maximum,
    select_minimum,
    store_vector,
)

# A lane may be one byte wide, and each step can add 2 to its accumulators.
_STEPS_PER_FLUSH = 127 // 2


def count_memories_by_gray_code(
    weights: NDArray[Any], tolerance: int
) -> tuple[NDArray[np.int32], bool]:
    """Count the fixed points of a stack of matrices, under Stowe's rule for ties.

    Return the "distinct" and "pairs" counts, of shape (2, count), and whether every matrix is
    symmetric with a zero diagonal.

    Parameters
    ----------
    weights : (count, n, n)
        Contiguous, with n >= 2, and of an integer type that holds every field.
    tolerance : int
        A field within this of zero is a tie.
    """
    count, n, _ = weights.shape
    lane_count = VECTOR_BYTES // weights.itemsize
    tile_count = (count + lane_count - 1) // lane_count
    counts = np.zeros((2, tile_count * lane_count), np.int32)
    buffer = allocate_vectors(2 * n * n + n + 2, weights.dtype)
    infinity = np.iinfo(weights.dtype).max - tolerance
    are_valid = _count_fixed_points_by_tile(
        weights.reshape(-1), n, tolerance, infinity, buffer, counts
    )
    return counts[:, :count], are_valid


@jit_kernel
def _count_fixed_points_by_tile(
    weights: NDArray[Any],
    n: int,
    tolerance: int,
    infinity: int,
    buffer: NDArray[Any],
    counts: NDArray[np.int32],
) -> bool:
    """Add to `counts`, tile by tile, and return True if every matrix is valid.

    Parameters
    ----------
    weights : (count * n * n,)
    infinity : int
        No field is larger, and adding the tolerance to it does not overflow.
    buffer
        Memory for two tiles, n vectors of fields and two of accumulators.
    counts : (2, tile_count * lane_count)
    """
    lane_count = VECTOR_BYTES // weights.itemsize
    tile_size = n * n * lane_count
    fields = buffer[2 * tile_size :]
    accumulators = fields[n * lane_count :]
    step_count = 1 << (n - 2)
    are_valid = True
    for offset in range(0, counts.shape[1], lane_count):
        matrices = weights[offset * n * n :]
        tile, field_deltas = _transpose_tile(
            matrices, n, buffer[:tile_size], buffer[tile_size:][:tile_size]
        )
        are_valid &= _initialise_fields_and_validate_tile(tile, n, field_deltas, fields)
        for step in range(0, step_count, _STEPS_PER_FLUSH):
            stop = min(step + _STEPS_PER_FLUSH, step_count)
            _run_gray_code_steps(
                field_deltas, fields, accumulators, n, tolerance, infinity, step, stop
            )
            for rule in range(2):
                total = counts[rule, offset:]
                accumulator = accumulators[rule * lane_count :]
                for lane in range(lane_count):
                    total[lane] += accumulator[lane]
    return are_valid


@jit_kernel(inline="always")
def _transpose_tile(
    matrices: NDArray[Any], n: int, tile: NDArray[Any], scratch: NDArray[Any]
) -> Any:
    """Lay out the first matrices so that vector i n + j holds entry (i, j) of each of them.

    That is `matrices.reshape(lane_count, n * n).T`. A perfect shuffle moves the top bit of each
    entry's matrix index to the bottom of its flat index, so log2(lane_count) shuffles do it. They
    alternate between `tile` and `scratch`. Return the one with the result, and then the other.
    """
    lane_count = VECTOR_BYTES // tile.itemsize
    if len(matrices) >= len(tile) + lane_count:
        _interleave_halves(matrices[: len(tile)], tile, n * n)
    else:
        # The shuffle would read past the end of the stack, so pad the tile with zeros.
        for k in range(len(tile)):
            scratch[k] = matrices[k] if k < len(matrices) else 0
        _interleave_halves(scratch, tile, n * n)
    for _ in range(count_trailing_zeros(lane_count) - 1):  # log2(lane_count) - 1
        _interleave_halves(tile, scratch, n * n)
        tile, scratch = scratch, tile
    return tile, scratch


@jit_kernel
def _interleave_halves(source: NDArray[Any], target: NDArray[Any], vector_count: int) -> None:
    """Interleave the first half of `source`, of `vector_count` vectors, with the second.

    If that number is odd, it reads half a vector past the end, and ignores it.
    """
    second_half = source[source.size // 2 :]
    for k in range((vector_count + 1) // 2):
        first = load_vector(source, k)
        second = load_vector(second_half, k)
        store_vector(target, 2 * k, interleave_low(first, second))
        if 2 * k + 1 < vector_count:
            store_vector(target, 2 * k + 1, interleave_high(first, second))


@jit_kernel
def _initialise_fields_and_validate_tile(
    tile: NDArray[Any], n: int, field_deltas: NDArray[Any], fields: NDArray[Any]
) -> bool:
    """Start at the state of all +1, and return True if the tile's matrices are valid.

    Vector j n + i of `field_deltas` gets 2 T_ij, by which a flip of neuron j changes neuron i's
    field. Vector i of `fields` gets that field.
    """
    zero = broadcast_scalar(tile, 0)
    invalid_bits = zero
    for i in range(n):
        invalid_bits = invalid_bits | load_vector(tile, i * n + i)
        field = zero
        for j in range(n):
            weight = load_vector(tile, i * n + j)
            transposed_weight = load_vector(tile, j * n + i)
            invalid_bits = invalid_bits | (
                weight ^ transposed_weight
            )  # Not zero where they differ.
            field = field + weight
            # Doubling may overflow. The resulting fields are in range, so they are correct.
            store_vector(field_deltas, j * n + i, weight + weight)
        store_vector(fields, i, field)
        # Step 0 must flip nothing. It names the last neuron, which no other step does.
        store_vector(field_deltas, (n - 1) * n + i, zero)
    return not is_nonzero(invalid_bits)


@jit_kernel
def _run_gray_code_steps(
    field_deltas: NDArray[Any],
    fields: NDArray[Any],
    accumulators: NDArray[Any],
    n: int,
    tolerance: int,
    infinity: int,
    start: int,
    stop: int,
) -> None:
    """Run the steps from `start` up to `stop`, and write their two counts into `accumulators`.

    Each step flips one of the neurons 1 to n - 2, and tries both signs of neuron 0. The `fields`
    are those with neuron 0 at +1, and the names that begin with `other` are those with it at -1.

    Parameters
    ----------
    field_deltas, fields : n * n and n vectors
        From `_initialise_fields_and_validate_tile`. `fields` is updated in place.
    accumulators : 2 vectors
        Receives the "distinct" and "pairs" counts.
    """
    distinct = broadcast_scalar(fields, 0)
    pairs = broadcast_scalar(fields, 0)
    for step in range(start, stop):
        # Bit i is set if neuron i is at -1. It is the step's Gray code, moved up past neuron 0.
        minus_bits = (step ^ (step >> 1)) << 1
        # That code changes at the step's lowest set bit. Step 0 has none, and gets neuron n - 1.
        flipped = count_trailing_zeros(step | (1 << (n - 2))) + 1
        flips_to_minus = (minus_bits >> flipped) & 1

        field = _update_field(fields, 0, load_vector(field_deltas, flipped * n), flips_to_minus)
        min_plus = field
        max_minus = broadcast_scalar(fields, -infinity)
        other_min_plus = broadcast_scalar(fields, infinity)
        other_max_minus = field
        for i in range(1, n):
            field = _update_field(
                fields, i, load_vector(field_deltas, flipped * n + i), flips_to_minus
            )
            other_field = field - load_vector(field_deltas, i)
            if (minus_bits >> i) & 1:
                max_minus = select_maximum(max_minus, field)
                other_max_minus = select_maximum(other_max_minus, other_field)
            else:
                min_plus = select_minimum(min_plus, field)
                other_min_plus = select_minimum(other_min_plus, other_field)

        distinct, pairs = _count_state_and_inverse_if_fixed(
            distinct, pairs, min_plus, max_minus, fields, tolerance
        )
        distinct, pairs = _count_state_and_inverse_if_fixed(
            distinct, pairs, other_min_plus, other_max_minus, fields, tolerance
        )
    store_vector(accumulators, 0, distinct)
    store_vector(accumulators, 1, pairs)


@jit_kernel(inline="always")
def _update_field(fields: NDArray[Any], i: int, delta: Any, flips_to_minus: int) -> Any:
    """Update the field of neuron i for a flip, and return it."""
    field = load_vector(fields, i) - delta if flips_to_minus else load_vector(fields, i) + delta
    store_vector(fields, i, field)
    return field


@jit_kernel(inline="always")
def _count_state_and_inverse_if_fixed(
    distinct: Any, pairs: Any, min_plus: Any, max_minus: Any, prototype: Any, tolerance: int
) -> Any:
    """Add one state and its inverse to the counts. `prototype` has the lanes' dtype.

    Only the sign bit of each lane matters below. It is set where a number is negative, `^ ones`
    is its "not", and `&` and `|` are "and" and "or".
    """
    zero = broadcast_scalar(prototype, 0)
    ones = broadcast_scalar(prototype, -1)
    shift = broadcast_scalar(prototype, tolerance)
    # max_minus < -tolerance and not min_plus < -tolerance
    state = (max_minus + shift) & ((min_plus + shift) ^ ones)
    shift = broadcast_scalar(prototype, -tolerance - 1)
    # max_minus <= tolerance and not min_plus <= tolerance
    inverse = (max_minus + shift) & ((min_plus + shift) ^ ones)
    # `compare_less` gives -1 for true, so subtracting it counts.
    return distinct - compare_less(state | inverse, zero), pairs - compare_less(
        state & inverse, zero
    )
