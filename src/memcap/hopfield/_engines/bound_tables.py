"""The tables for meet in the middle: each low state's bounds, and each high state's fields.

`meet_in_the_middle` explains the method. Here a state of some neurons is one integer, whose bit i
is set if the i-th of them is at +1.

The high half's *partial field* on a low neuron is quantised to one of `BIN_COUNT` bins. A bound on
it has two digits:

    literal     2i if low neuron i is at +1, and 2i + 1 if it is at -1
    tightness   the minimum bin at +1, or `BIN_COUNT` - 1 less the maximum bin at -1

Its id is literal * `BIN_COUNT` + tightness. Quantisation is monotonic, so a high state that makes
the neuron stable always satisfies the quantised bound.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memcap._utils.jit import jit_kernel
from memcap._utils.threads import parallel_for
from memcap._utils.type_aliases import FloatArray, IntArray
from memcap.hopfield._engines.subroutine import jit_subroutine

# The bins span 3.2 standard deviations on each side of zero, and their bitsets fit in cache.
BIN_COUNT = 64
BINS_PER_STANDARD_DEVIATION = 10
# Testing whether a bitset is empty costs about as much as this many intersections.
BOUNDS_PER_GROUP = 5
# States are processed in chunks of 2^17, so that their partial fields stay in cache.
CHUNK_BITS = 17
# A power of two above the number of literals, which is at most 44.
_LITERAL_RADIX = 64


class BoundTable(NamedTuple):
    """The low states that may be part of a fixed point, sorted by their tightest bound.

    Attributes
    ----------
    states : (count,)
    bound_ids : (count, column_count)
        Each state's bounds, tightest first. The last is repeated, so that those after the first
        fill complete groups of `BOUNDS_PER_GROUP`.
    row_starts : (2 * low_size * BIN_COUNT + 1,)
        The states whose tightest bound is b are from `row_starts[b]` up to `row_starts[b + 1]`.
    """

    states: IntArray
    bound_ids: NDArray[np.uint16]
    row_starts: IntArray


def compute_quantisation_scales(weights: IntArray, low_size: int) -> FloatArray:
    """Return, for each of the first `low_size` neurons, the number of bins per unit of field."""
    deviations = np.linalg.norm(weights[:low_size, low_size:].astype(float), axis=1)
    # A neuron with no high neighbour gets a scale at which 1 is out of range, and 0 in the middle.
    return BINS_PER_STANDARD_DEVIATION / np.maximum(deviations, 0.01)


def build_bound_table(
    weights: IntArray, scales: FloatArray, min_fields: IntArray, max_fields: IntArray
) -> BoundTable:
    """Return the bounds of every low state.

    Parameters
    ----------
    weights : (n, n)
        From `Network.to_dense`.
    scales : (low_size,)
        From `compute_quantisation_scales`.
    min_fields, max_fields : (n,)
        As in `Network`.
    """
    low_size = len(scales)
    group_count = (low_size + BOUNDS_PER_GROUP - 1) // BOUNDS_PER_GROUP
    bound_ids = np.empty((2**low_size, 1 + group_count * BOUNDS_PER_GROUP), np.uint16)
    chunk_bits = min(low_size, CHUNK_BITS)

    def fill_bound_table_chunk(offset: int) -> None:
        _write_field_bound_indices(
            weights, scales, min_fields, max_fields, offset, chunk_bits, bound_ids[offset:]
        )

    parallel_for(fill_bound_table_chunk, range(0, 2**low_size, 2**chunk_bits))
    states = np.argsort(bound_ids[:, 0], kind="stable")
    all_ids = np.arange(2 * low_size * BIN_COUNT + 1, dtype=np.uint16)
    row_starts = np.searchsorted(bound_ids[states, 0], all_ids)
    states = states[: row_starts[-1]]  # The rest are infeasible.
    return BoundTable(states, bound_ids.take(states, axis=0), row_starts)


@jit_kernel
def quantise_high_half_fields(
    weights: IntArray, scales: FloatArray, offset: int, chunk_bits: int
) -> NDArray[np.uint8]:
    """Return at (i, k) the bin of the partial field of high state `offset + k` on low neuron i.

    k is below 2^chunk_bits. The arrays are as in `build_bound_table`.
    """
    low_size = len(scales)
    fields = np.empty(1 << chunk_bits, np.int64)
    bins = np.empty((low_size, len(fields)), np.uint8)
    for i in range(low_size):
        write_partial_fields(weights[i, low_size:], offset, chunk_bits, fields)
        for k in range(len(fields)):
            bins[i, k] = _quantise_field(fields[k], scales[i])
    return bins


@jit_subroutine
def write_partial_fields(row: IntArray, offset: int, chunk_bits: int, fields: IntArray) -> None:
    """Set `fields[k]` to `row @ x`, where x is the state `offset + k`, for k below 2^chunk_bits.

    `offset` is a multiple of 2^chunk_bits.
    """
    fields[0] = 0
    for j in range(len(row)):
        is_plus = (offset >> j) & 1
        fields[0] += row[j] if is_plus else -row[j]
    # The states from 2^j up to 2^(j + 1) are those before them, with neuron j flipped to +1.
    for j in range(chunk_bits):
        flipped_fields = fields[1 << j :]
        for k in range(1 << j):
            flipped_fields[k] = fields[k] + 2 * row[j]


@jit_subroutine
def _quantise_field(field: int, scale: float) -> int:
    """Return the bin of a partial field, clipped to the range of bins."""
    position = field * scale + BIN_COUNT / 2
    return int(min(max(position, 0.0), BIN_COUNT - 1.0))


@jit_kernel
def _write_field_bound_indices(
    weights: IntArray,
    scales: FloatArray,
    min_fields: IntArray,
    max_fields: IntArray,
    offset: int,
    chunk_bits: int,
    bound_ids: NDArray[np.uint16],
) -> None:
    """Write the bounds of low state `offset + k` into `bound_ids[k]`, for k below 2^chunk_bits.

    If no high state can satisfy one of them, the first id is larger than that of any real bound.
    The other arrays are as in `build_bound_table`.
    """
    low_size = len(scales)
    count = 1 << chunk_bits
    fields = np.empty(count, np.int64)
    is_infeasible = np.zeros(count, np.bool_)
    # A key is a bound's id with its digits swapped, so that keys sort by tightness.
    keys = np.empty((low_size, count), np.int16)
    for i in range(low_size):
        write_partial_fields(weights[i, :low_size], offset, chunk_bits, fields)
        max_high_field = 0
        for j in range(low_size, len(weights)):
            max_high_field += abs(weights[i, j])
        min_field = min_fields[i]
        max_field = max_fields[i]
        for k in range(count):
            is_minus = 1 - (((offset + k) >> i) & 1)
            # The high partial field must be at most this at -1, and at least this at +1.
            bound = (max_field if is_minus else min_field) - fields[k]
            bin_index = _quantise_field(bound, scales[i])
            tightness = BIN_COUNT - 1 - bin_index if is_minus else bin_index
            keys[i, k] = tightness * _LITERAL_RADIX + 2 * i + is_minus
            is_infeasible[k] |= (-bound if is_minus else bound) > max_high_field

    _sort_columns_descending(keys)
    for k in range(count):
        for rank in range(bound_ids.shape[1]):
            key = keys[min(rank, low_size - 1), k]
            tightness = key // _LITERAL_RADIX
            literal = key % _LITERAL_RADIX
            bound_ids[k, rank] = literal * BIN_COUNT + tightness
        if is_infeasible[k]:
            bound_ids[k, 0] = 2 * low_size * BIN_COUNT


@jit_subroutine
def _sort_columns_descending(keys: NDArray[np.int16]) -> None:
    """Bubble-sort each column. That has no branches, so one instruction serves many columns."""
    for unsorted_count in range(len(keys) - 1, 0, -1):
        for row in range(unsorted_count):
            upper = keys[row]
            lower = keys[row + 1]
            for k in range(len(upper)):
                larger = max(upper[k], lower[k])
                smaller = min(upper[k], lower[k])
                upper[k] = larger
                lower[k] = smaller
