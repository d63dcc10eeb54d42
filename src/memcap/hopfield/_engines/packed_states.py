"""States packed into bits, so that millions of them are cheap to store, combine and sort."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from memcap._utils.jit import jit_kernel
from memcap._utils.type_aliases import IntArray
from memcap.hopfield._engines.subroutine import jit_subroutine

# One row of 64-bit words for each state. A set bit is a neuron at +1. Neuron 0 is the most
# significant bit of the first word, so packed states sort in the states' lexicographic order.
PackedStates = NDArray[np.uint64]


def get_word_count(n: int) -> int:
    """Return the number of words in a packed state of n neurons."""
    return (n + 63) // 64


def pack_states(states: NDArray[Any]) -> PackedStates:
    """Pack `states`, of shape (k, n), in which a positive entry is a neuron at +1."""
    count, n = states.shape
    octets = np.zeros((count, 8 * get_word_count(n)), np.uint8)
    octets[:, : (n + 7) // 8] = np.packbits(states > 0, axis=1)
    return octets.view(">u8").astype(np.uint64)  # The first byte is the most significant.


def make_neuron_mask(neurons: IntArray, n: int) -> PackedStates:
    """Return the one packed state of n neurons in which exactly `neurons` are at +1."""
    state = np.zeros((1, n), np.int8)
    state[0, neurons] = 1
    return pack_states(state)


def unpack_states(packed: PackedStates, n: int) -> IntArray:
    """Return the states as rows of ±1."""
    states = np.empty((len(packed), n), np.int64)  # NumPy allocates large arrays faster than numba.
    _unpack_states_into(packed, states)
    return states


def sort_states(packed: PackedStates) -> PackedStates:
    """Return the packed states in lexicographic order."""
    if packed.shape[1] == 1:
        return np.sort(packed, axis=0)
    return packed[np.lexsort(packed.T[::-1])]  # It takes the most significant key last.


def convert_to_sort_keys(packed: PackedStates) -> NDArray[np.bytes_]:
    """Return one byte string for each packed state. They sort as the states do."""
    return packed.astype(">u8").view(f"S{8 * packed.shape[1]}")[:, 0]


def count_inverse_pairs(packed: PackedStates, n: int) -> int:
    """Return the number of pairs x, -x among distinct packed states of n neurons."""
    inverses = packed ^ make_neuron_mask(np.arange(n), n)
    # Both states of a pair occur twice in this array.
    merged = sort_states(np.concatenate([packed, inverses]))
    is_duplicate = (merged[1:] == merged[:-1]).all(axis=1)
    return int(np.count_nonzero(is_duplicate)) // 2


def combine_component_states(first: PackedStates, second: PackedStates) -> PackedStates:
    """Return the Cartesian product of the states of two disjoint sets of neurons."""
    pairs = first[:, None] | second
    return pairs.reshape(-1, first.shape[1])


@jit_subroutine
def set_neuron_bit(packed: PackedStates, row: int, neuron: int, is_plus: Any) -> None:
    """Set the bit of `neuron` in `packed[row]`, if `is_plus`."""
    word = np.uint64(neuron >> 6)  # neuron // 64
    shift = np.uint64(63 - (neuron & 63))  # 63 - neuron % 64
    packed[row, word] |= np.uint64(is_plus) << shift


@jit_kernel
def _unpack_states_into(packed: PackedStates, states: IntArray) -> None:
    """Write `packed`, of shape (k, word_count), into `states`, of shape (k, n)."""
    for k in range(len(packed)):
        for word in range(packed.shape[1]):
            bits = packed[k, word]
            spins = states[k, 64 * word : 64 * word + 64]
            for i in range(len(spins)):
                # Shifting left by i moves bit 63 - i to the sign bit.
                is_plus = np.int64(bits << np.uint64(i)) < 0
                spins[i] = 1 if is_plus else -1
