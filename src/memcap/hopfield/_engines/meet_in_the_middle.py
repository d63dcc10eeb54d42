"""Enumerate the fixed points of one network by meet in the middle (MITM).

The neurons are split into a *low* half, of 22 at most, and a *high* half, as Horowitz and Sahni
split a subset-sum problem. A state of the low half sets one *bound* for each of its neurons: a
minimum or a maximum for the high half's partial field on it. Partial fields are quantised to a few
bins, so satisfying all the bounds is a range query on bitmap indexes. `bound_tables` builds the
tables.

1. The low states are grouped by their tightest bound.
2. For each low neuron and sign, the high states are sorted by their partial field on it. Only the
   first few per cent can satisfy a tightest bound on that neuron.
3. Those are taken a *block* at a time. For every bound, one *bitset* says which of the block
   satisfy it. Intersecting a low state's bitsets, tightest first, soon gives the empty set.
4. The few remaining *candidates* are verified exactly, on all the neurons.

Here a state is one integer, whose bit i is set if neuron i is at +1. The low neurons come first.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memcap._utils.exceptions import TooLargeError
from memcap._utils.jit import jit_kernel
from memcap._utils.threads import parallel_map
from memcap._utils.type_aliases import IntArray
from memcap.hopfield._engines.bound_tables import (
    BIN_COUNT,
    BINS_PER_STANDARD_DEVIATION,
    BOUNDS_PER_GROUP,
    CHUNK_BITS,
    BoundTable,
    build_bound_table,
    compute_quantisation_scales,
    quantise_high_half_fields,
    write_partial_fields,
)
from memcap.hopfield._engines.network import Network
from memcap.hopfield._engines.packed_states import PackedStates, set_neuron_bit
from memcap.hopfield._engines.simd import (
    VECTOR_BYTES,
    allocate_vectors,
    broadcast_scalar,
    count_trailing_zeros,
    is_nonzero,
    load_vector,
    store_vector,
)
from memcap.hopfield._engines.subroutine import jit_subroutine

# It takes about ten minutes on two cores, and six times as long for each four neurons more.
MAX_MITM_SIZE = 52
# The whole `BoundTable` is in memory, and takes 220 MB for this many neurons.
_MAX_LOW_SIZE = 22
# A bitset is one SIMD vector. High state k of a block is bit k // _BITSET_WORDS of its word
# k % _BITSET_WORDS.
_BLOCK_SIZE = 8 * VECTOR_BYTES
_BITSET_WORDS = VECTOR_BYTES // 8
# More than a result may hold. It bounds the memory of one task.
_MAX_STATES_PER_TASK = 2**25

# The arrays `min_fields` and `max_fields`, as in `Network`.
_FieldBounds = tuple[IntArray, IntArray]


def count_meet_in_the_middle_states(network: Network) -> float:
    """Return the number of states that `enumerate_by_meet_in_the_middle` would have to cover."""
    return 2.0 ** (network.size - _is_nearly_spin_flip_symmetric(network))


def enumerate_by_meet_in_the_middle(network: Network, word_count: int) -> Iterator[PackedStates]:
    """Yield the fixed points in unsorted batches, as packed states of `word_count` words."""
    weights = network.to_dense()
    low_size = min(network.size // 2 + 1, _MAX_LOW_SIZE)
    high_size = network.size - low_size
    min_fields = network.min_fields
    max_fields = network.max_fields
    exact_bounds = relaxed_bounds = min_fields, max_fields
    includes_inverses = _is_nearly_spin_flip_symmetric(network)
    if includes_inverses:
        # Fix the last neuron at -1, and relax the bounds to accept a state whose inverse is fixed.
        high_size -= 1
        relaxed_bounds = np.minimum(min_fields, -max_fields), np.maximum(max_fields, -min_fields)

    scales = compute_quantisation_scales(weights, low_size)
    table = build_bound_table(weights, scales, *relaxed_bounds)
    byte_fields = _tabulate_partial_fields_by_byte(weights)
    chunk_bits = min(high_size, CHUNK_BITS)

    def enumerate_chunk_fixed_points(offset: int) -> PackedStates:
        bins = quantise_high_half_fields(weights, scales, offset, chunk_bits)
        # A bitset for each bound, and one for the candidates.
        buffer = allocate_vectors(2 * low_size * BIN_COUNT + 1, np.int64)
        states = _join_halves(
            table,
            bins,
            offset,
            byte_fields,
            relaxed_bounds,
            exact_bounds,
            includes_inverses,
            buffer,
        )
        if len(states) > _MAX_STATES_PER_TASK:  # It stopped early.
            raise TooLargeError(
                f"the network has more than {_MAX_STATES_PER_TASK:,} fixed points, too many to list"
            )
        return _pack_component_states(states, network.neurons, word_count)

    offsets = range(0, 2**high_size, 2**chunk_bits)
    yield from parallel_map(enumerate_chunk_fixed_points, offsets, "Listing fixed points")


def _is_nearly_spin_flip_symmetric(network: Network) -> bool:
    """Return True if the bounds for x and for -x are so close that one pass can serve both.

    `Network.is_spin_flip_symmetric` requires them to be equal. Here they may differ by about a
    quarter of a bin, which adds few candidates. That choice affects only the speed.
    """
    squared_norms = np.add.reduceat(network.weights.astype(float) ** 2, network.row_starts[:-1])
    bin_widths = np.sqrt(squared_norms) / BINS_PER_STANDARD_DEVIATION
    return bool(np.all(np.abs(network.min_fields + network.max_fields) <= bin_widths / 4))


@jit_kernel
def _join_halves(
    table: BoundTable,
    bins: NDArray[np.uint8],
    offset: int,
    byte_fields: IntArray,
    relaxed_bounds: _FieldBounds,
    exact_bounds: _FieldBounds,
    includes_inverses: bool,
    buffer: IntArray,
) -> IntArray:
    """Return the fixed points that combine any low state with one of a chunk of high states.

    Parameters
    ----------
    bins : (low_size, count)
        From `quantise_high_half_fields`, for the high states that begin at `offset`.
    byte_fields : (n, byte_count, 256)
        From `_tabulate_partial_fields_by_byte`.
    relaxed_bounds, exact_bounds
        The bounds that `table` was built from, and the network's own.
    includes_inverses
        If True, the inverse of each candidate is verified too.
    buffer
        Memory for the bitsets.
    """
    low_size, count = bins.shape
    all_neurons_mask = (1 << len(byte_fields)) - 1
    candidates = buffer[:_BITSET_WORDS]
    bitsets = buffer[_BITSET_WORDS:]
    order = np.empty(count, np.uint32)
    solutions = [np.int64(0) for _ in range(0)]  # An empty list, whose type numba can infer.

    for literal in range(2 * low_size):
        _argsort_by_tightest_bound(bins, literal, order)
        for block_start in range(0, count, _BLOCK_SIZE):
            block = order[block_start : block_start + _BLOCK_SIZE]
            # The low states whose tightest bound is on this literal, and satisfiable in this block.
            max_tightness = _get_tightest_field_bound(bins, literal, block[0])
            row = table.row_starts[literal * BIN_COUNT]
            stop = table.row_starts[literal * BIN_COUNT + max_tightness + 1]
            if row == stop:
                break
            _fill_candidate_bitsets(bins, block, bitsets)

            row = _find_next_row_with_satisfiable_bounds(
                table.bound_ids, row, stop, bitsets, candidates
            )
            while row < stop:
                for word in range(_BITSET_WORDS):
                    bits = candidates[word]
                    while bits:
                        high_state = (
                            offset + block[count_trailing_zeros(bits) * _BITSET_WORDS + word]
                        )
                        bits &= bits - 1  # Clear the lowest set bit.
                        state = (high_state << low_size) | table.states[row]
                        if not _satisfies_bounds(byte_fields, relaxed_bounds, state):
                            continue
                        if _satisfies_bounds(byte_fields, exact_bounds, state):
                            solutions.append(state)
                        inverse = state ^ all_neurons_mask
                        if includes_inverses and _satisfies_bounds(
                            byte_fields, exact_bounds, inverse
                        ):
                            solutions.append(inverse)
                if len(solutions) > _MAX_STATES_PER_TASK:
                    return np.array(solutions)
                row = _find_next_row_with_satisfiable_bounds(
                    table.bound_ids, row + 1, stop, bitsets, candidates
                )
    return np.array(solutions)


@jit_subroutine
def _get_tightest_field_bound(bins: NDArray[np.uint8], literal: int, high_state: int) -> Any:
    """Return the tightness of the tightest bound on `literal` that `high_state` satisfies."""
    bin_index = bins[np.uint64(literal >> 1), high_state]
    is_minus = literal & 1
    return BIN_COUNT - 1 - bin_index if is_minus else np.int64(bin_index)


@jit_kernel
def _argsort_by_tightest_bound(
    bins: NDArray[np.uint8], literal: int, order: NDArray[np.uint32]
) -> None:
    """Counting-sort the high states into `order`, by descending `_get_tightest_field_bound`."""
    counts = np.zeros(BIN_COUNT, np.uint32)
    for high_state in range(len(order)):
        counts[np.uint64(_get_tightest_field_bound(bins, literal, high_state))] += 1
    next_slots = np.zeros(BIN_COUNT, np.uint32)
    for tightness in range(BIN_COUNT - 2, -1, -1):
        next_slots[tightness] = next_slots[tightness + 1] + counts[tightness + 1]
    for high_state in range(len(order)):
        key = np.uint64(_get_tightest_field_bound(bins, literal, high_state))
        order[next_slots[key]] = high_state
        next_slots[key] += 1


@jit_subroutine
def _fill_candidate_bitsets(
    bins: NDArray[np.uint8], block: NDArray[np.uint32], bitsets: IntArray
) -> None:
    """Set vector b of `bitsets` to the high states in `block` that satisfy the bound with id b."""
    empty = broadcast_scalar(bitsets, 0)
    for i in range(len(bins)):
        plus_start = 2 * i * BIN_COUNT
        minus_start = (2 * i + 1) * BIN_COUNT
        # First the states in each single bin, stored temporarily in the vectors for +1.
        for bin_index in range(BIN_COUNT):
            store_vector(bitsets, plus_start + bin_index, empty)
        for k in range(len(block)):
            # Consecutive states go to different words, so that a write need not wait for the last.
            word = (plus_start + bins[i, block[k]]) * _BITSET_WORDS + k % _BITSET_WORDS
            bitsets[np.uint64(word)] |= 1 << (k // _BITSET_WORDS)

        at_most = empty
        for bin_index in range(BIN_COUNT):
            at_most = at_most | load_vector(bitsets, plus_start + bin_index)
            store_vector(bitsets, minus_start + BIN_COUNT - 1 - bin_index, at_most)
        at_least = empty
        for bin_index in range(BIN_COUNT - 1, -1, -1):
            at_least = at_least | load_vector(bitsets, plus_start + bin_index)
            store_vector(bitsets, plus_start + bin_index, at_least)


@jit_subroutine
def _find_next_row_with_satisfiable_bounds(
    bound_ids: NDArray[np.uint16], start: int, stop: int, bitsets: IntArray, candidates: IntArray
) -> int:
    """Return the first row from `start` whose bounds some high state satisfies, or else `stop`.

    Parameters
    ----------
    bound_ids
        As in `BoundTable`.
    bitsets
        From `_fill_candidate_bitsets`.
    candidates
        One bitset, which receives those high states.
    """
    for row in range(start, stop):
        intersection: Any = load_vector(bitsets, bound_ids[row, 0])
        for group_start in range(1, bound_ids.shape[1], BOUNDS_PER_GROUP):
            for k in range(BOUNDS_PER_GROUP):
                bound_id = bound_ids[np.uint64(row), np.uint64(group_start + k)]
                intersection = intersection & load_vector(bitsets, bound_id)
            if not is_nonzero(intersection):
                break
        else:
            store_vector(candidates, 0, intersection)
            return row
    return stop


@jit_kernel
def _tabulate_partial_fields_by_byte(weights: IntArray) -> IntArray:
    """Return at (i, b, v) the partial field on neuron i from byte b of a state, if that is v."""
    n = len(weights)
    table = np.empty((n, (n + 7) // 8, 256), np.int64)
    for i in range(n):
        for byte in range(table.shape[1]):
            row = weights[i, 8 * byte : 8 * byte + 8]
            write_partial_fields(row, np.int64(0), len(row), table[i, byte])
    return table


@jit_subroutine
def _satisfies_bounds(byte_fields: IntArray, bounds: _FieldBounds, state: int) -> bool:
    """Return True if every field of `state`, summed byte by byte, is within `bounds`."""
    min_fields, max_fields = bounds
    n = len(byte_fields)
    is_violated = False
    # The high half has not been tested yet, so it is the likelier to fail, and comes first.
    for i in range(n - 1, -1, -1):
        neuron = np.uint64(i)
        field = 0
        for byte in range(byte_fields.shape[1]):
            value = (state >> (8 * byte)) & 255
            field += byte_fields[neuron, byte, value]
        is_plus = (state >> i) & 1
        is_too_low = field < min_fields[neuron]
        is_too_high = field > max_fields[neuron]
        is_violated |= is_too_low if is_plus else is_too_high
        # After four neurons it has nearly always failed, so this branch is easy to predict.
        if (n - i) % 4 == 0 and is_violated:
            break
    return not is_violated


@jit_kernel
def _pack_component_states(states: IntArray, neurons: IntArray, word_count: int) -> PackedStates:
    """Return `states`, whose bit i is neuron `neurons[i]`, as packed states of the full network."""
    packed = np.zeros((len(states), word_count), np.uint64)
    for k in range(len(states)):
        for i, neuron in enumerate(neurons):
            set_neuron_bit(packed, k, neuron, (states[k] >> i) & 1)
    return packed
