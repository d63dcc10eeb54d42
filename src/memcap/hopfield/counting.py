"""Count the fixed points of many small networks at once."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from memcap._utils.threads import parallel_for
from memcap._utils.type_aliases import IntArray
from memcap._utils.validation import validate_choice
from memcap.hopfield._engines.gray_code import count_memories_by_gray_code
from memcap.hopfield._engines.packed_states import count_inverse_pairs, pack_states
from memcap.hopfield.enumeration import enumerate_packed_fixed_points
from memcap.hopfield.integer_weights import (
    build_network,
    downcast_to_int8_if_exact,
    get_max_magnitude,
    quantise_networks,
    select_field_dtype,
)
from memcap.hopfield.validation import validate_square, validate_symmetric

RULES = ("all", "distinct", "pairs")
# Above this size, enumerating the fixed points of each matrix is faster than testing every state.
_MAX_GRAY_CODE_SIZE = 22
# The Gray-code kernel costs as much for one matrix as for a full SIMD vector of them. At this size
# that equals the cost of enumerating one matrix, and it doubles with each further neuron.
_BREAK_EVEN_SIZE = 15


def count_memories(matrices: ArrayLike, *, rule: str = "distinct") -> IntArray:
    """Count the fixed points of each matrix in a stack, as `fixed_points` defines them.

    Parameters
    ----------
    matrices : array of shape (count, n, n)
        Symmetric, with a zero diagonal. Integers of any size are treated exactly, and real
        weights as in `fixed_points`, whose limits apply.
    rule : {"distinct", "all", "pairs"}
        "all" counts every fixed point. "distinct" counts x and -x once if either is fixed, and
        "pairs" once if both are. So all = distinct + pairs.

    Returns
    -------
    array of shape (count,)

    Examples
    --------
    >>> from memcap.hopfield import count_memories
    >>> rivals = [[0, -1, -1], [-1, 0, -1], [-1, -1, 0]]
    >>> [int(count_memories([rivals], rule=rule)[0]) for rule in ("all", "distinct", "pairs")]
    [3, 3, 0]
    """
    validate_choice("rule", rule, RULES)
    stack = validate_square(matrices, 3)
    counts = np.empty(len(stack), np.int64)
    chunk_size = get_matrix_count_per_task(stack.shape[1])

    def count_memories_in_chunk(offset: int) -> None:
        chunk = stack[offset : offset + chunk_size]
        counts[offset : offset + chunk_size] = count_memories_by_counting_rule(chunk, offset)[rule]

    parallel_for(count_memories_in_chunk, range(0, len(stack), chunk_size), "Counting memories")
    return counts


def count_inverse_fixed_point_pairs(states: IntArray) -> int:
    """Return the count under the rule "pairs", given the fixed points in shape (k, n)."""
    return count_inverse_pairs(pack_states(states), states.shape[1])


def get_matrix_count_per_task(n: int) -> int:
    """Return the number of matrices in one task."""
    if n > _MAX_GRAY_CODE_SIZE:
        return 1
    # 2^27 states take some 30 ms, after which KeyboardInterrupt is handled. But the widest SIMD
    # vector needs 256 matrices, and more than 2^14 would not stay in cache.
    return int(np.clip(2**27 // 2**n, 256, 2**14))


def count_memories_by_counting_rule(
    chunk: NDArray[Any], first_index: int = 0
) -> dict[str, IntArray]:
    """Return the counts under every rule, for a chunk that begins at `first_index` of a stack."""
    chunk = downcast_to_int8_if_exact(chunk)
    if not _is_gray_code_faster(chunk):
        counts = _count_memories_by_enumeration(validate_symmetric(chunk, first_index))
    elif chunk.dtype.kind == "f":
        counts = _count_memories_of_float_matrices(validate_symmetric(chunk, first_index))
    else:
        counts = _count_memories_of_integer_matrices(chunk, first_index)
    distinct, pairs = counts
    return {"all": distinct + pairs, "distinct": distinct, "pairs": pairs}


def _count_memories_of_float_matrices(matrices: NDArray[Any]) -> IntArray:
    """Return the "distinct" and "pairs" counts of validated matrices, in shape (2, count)."""
    count, n, _ = matrices.shape
    biases = np.zeros((count, n), np.int8)
    weights, _, tolerances = quantise_networks(
        n * np.arange(n + 1), matrices.reshape(count, -1), biases
    )
    weights = weights.reshape(matrices.shape)
    is_exact = tolerances == 0
    counts = np.empty((2, count), np.int64)
    if is_exact.any():
        counts[:, is_exact] = _count_memories_of_integer_matrices(weights[is_exact])
    if not is_exact.all():
        # Scaling the rows breaks their symmetry, so the kernel's own validation is ignored.
        counts[:, ~is_exact], _ = count_memories_by_gray_code(
            weights[~is_exact], int(tolerances.max())
        )
    return counts


def _count_memories_of_integer_matrices(
    matrices: NDArray[Any], first_index: int = 0
) -> NDArray[Any]:
    """Validate `matrices`, and return their "distinct" and "pairs" counts in shape (2, count)."""
    dtype = select_field_dtype(matrices.shape[1], get_max_magnitude(matrices))
    if dtype.kind == "i":
        # The kernel validates the matrices too, at far less cost than `validate_symmetric`.
        counts, are_valid = count_memories_by_gray_code(
            np.ascontiguousarray(matrices, dtype), tolerance=0
        )
        if are_valid:
            return counts
    return _count_memories_by_enumeration(validate_symmetric(matrices, first_index))


def _count_memories_by_enumeration(matrices: NDArray[Any]) -> IntArray:
    """Return the "distinct" and "pairs" counts of validated matrices, in shape (2, count)."""
    count, n, _ = matrices.shape
    if n == 1:  # A single neuron is fixed at +1 and not at -1, and there may be millions of them.
        return np.repeat([[1], [0]], count, axis=1)
    counts = np.empty((2, count), np.int64)
    for k, matrix in enumerate(matrices):
        states = enumerate_packed_fixed_points(build_network(matrix, None, "plus"))
        pair_count = count_inverse_pairs(states, n)
        counts[:, k] = len(states) - pair_count, pair_count
    return counts


def _is_gray_code_faster(matrices: NDArray[Any]) -> bool:
    count, n, _ = matrices.shape
    return 2 <= n <= _MAX_GRAY_CODE_SIZE and count >= 2 ** (n - _BREAK_EVEN_SIZE)
