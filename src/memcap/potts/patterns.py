"""Generate, corrupt and validate pattern sets, and compute their rank."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from memcap._utils.duplicates import is_first_occurrence
from memcap._utils.exceptions import InputError
from memcap._utils.type_aliases import IntArray, Seed
from memcap._utils.validation import check_memory_limit, validate_array, validate_integer
from memcap.potts._integer_rank import compute_integer_rank
from memcap.potts._solver.alphabets import build_dummy_coding
from memcap.potts._solver.pattern_set import PatternSet as PatternSet

# Sums of this many zeros and ones are exact in single precision, and the block fits in cache.
_ROWS_PER_BLOCK = 4096


def random_patterns(p: int, n: int, q: int, q_out: int, *, rng: Seed) -> tuple[IntArray, IntArray]:
    """Draw p unbiased patterns of n sites with q states, each with one of q_out labels.

    Returns
    -------
    inputs : array of shape (p, n), with values 0..q-1
    labels : array of shape (p,), with values 0..q_out-1

    Examples
    --------
    >>> from memcap.potts import random_patterns
    >>> inputs, labels = random_patterns(30, 10, 4, 3, rng=0)
    >>> inputs.shape, labels.shape
    ((30, 10), (30,))
    """
    p = validate_integer("p", p, 0)
    n = validate_integer("n", n, 1)
    q = validate_integer("q", q, 2)
    q_out = validate_integer("q_out", q_out, 2)
    check_memory_limit(f"{p:,} patterns of {n:,} sites", 8 * p * n)
    generator = np.random.default_rng(rng)
    inputs = generator.integers(q, size=(p, n))
    labels = generator.integers(q_out, size=p)
    return inputs, labels


def noisy_copies(patterns: ArrayLike, overlap: float, *, q: int, rng: Seed) -> IntArray:
    """Corrupt each site independently, as in eq. (11), to the mean overlap :math:`m` of eq. (18).

    A site keeps its state with probability :math:`f = [1 + m (Q - 1)] / Q`, and otherwise takes one
    of the other states at random. The result has the shape of `patterns`.

    Examples
    --------
    >>> from memcap.potts import noisy_copies
    >>> noisy_copies([0, 2, 1], 1.0, q=3, rng=0).tolist()
    [0, 2, 1]
    """
    q = validate_integer("q", q, 2)
    states = validate_states("patterns", patterns, q)
    if not -1 / (q - 1) <= overlap <= 1:
        raise InputError(f"overlap must lie between {-1 / (q - 1):g} and 1, not {overlap}")
    generator = np.random.default_rng(rng)
    keep_probability = (1 + overlap * (q - 1)) / q
    is_changed = generator.random(states.shape) >= keep_probability
    shifts = generator.integers(1, q, is_changed.sum())
    noisy = states.copy()
    noisy[is_changed] = (states[is_changed] + shifts) % q
    return noisy


def input_rank(inputs: ArrayLike, *, q: int) -> int:
    """Return the affine dimension of the one-hot encoded inputs, which is :math:`N(Q-1)` at most.

    It is the rank of the one-hot matrix, less one for the constant that a threshold supplies. It is
    computed in modular arithmetic, so it has no rounding error and needs no tolerance.

    Examples
    --------
    >>> from memcap.potts import input_rank
    >>> input_rank([[0, 0, 1], [1, 1, 1], [2, 2, 1], [0, 0, 1]], q=3)
    2
    """
    dummy_labels = np.zeros(np.shape(inputs)[:1])
    patterns = validate_pattern_set(inputs, dummy_labels, q, q_out=2)
    patterns = patterns.take(is_first_occurrence(patterns.inputs))
    p = len(patterns)
    if p < 2:
        return 0

    # The design matrix X has the rank of X X^T and of X^T X. Form the smaller, X^T X in blocks.
    alphabets = patterns.alphabets
    column_count = alphabets.dimension + 1
    is_wide = p < column_count
    block_size = p if is_wide else _ROWS_PER_BLOCK
    order = min(p, column_count)
    # A block in int8 and in single precision, and four square arrays of doubles.
    check_memory_limit("the rank of the inputs", 6 * block_size * column_count + 32 * order**2)
    gram = np.zeros((order, order))
    # The rank needs exact integers, and an entry of X X^T may be as large as `column_count`.
    dtype: Any = np.float32 if column_count < 2**24 else np.float64
    for start in range(0, p, block_size):
        block = patterns.inputs[start : start + block_size]
        design = alphabets.build_design_matrix(block, build_dummy_coding, add_constant=True).astype(
            dtype
        )
        gram += design @ design.T if is_wide else design.T @ design
    return compute_integer_rank(gram) - 1


def validate_states(name: str, values: ArrayLike, count: int) -> IntArray:
    """Return `values` as int64, or raise an error at the first that is not in 0..count-1."""
    array = validate_array(name, values)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold integers from 0 to {count - 1}, not {array.dtype}")
    with np.errstate(invalid="ignore"):
        states = np.asarray(array, dtype=np.int64, order="C")
    # Read as unsigned, a negative state is a huge one, so one pass checks both ends.
    unsigned = states.view(np.uint64)
    is_out_of_range = unsigned.max(initial=0) >= count
    has_fractions = array.dtype.kind == "f" and (states != array).any()
    if is_out_of_range or has_fractions:
        index = np.argwhere((unsigned >= count) | (states != array))[0].tolist()
        raise InputError(
            f"{name}{index} = {array[tuple(index)]} is not an integer from 0 to {count - 1}"
        )
    return states


def validate_pattern_set(
    inputs: ArrayLike, labels: ArrayLike, q: int, q_out: int, thresholds: bool = False
) -> PatternSet:
    """Return the arguments of `separate` as a PatternSet, or raise an error that names one."""
    q = validate_integer("q", q, 2)
    q_out = validate_integer("q_out", q_out, 2)
    states = validate_states("inputs", inputs, q)
    classes = validate_states("labels", labels, q_out)
    if states.ndim != 2 or states.shape[1] == 0:
        raise InputError(f"inputs must have shape (p, n) with n >= 1, not {states.shape}")
    if classes.shape != states.shape[:1]:
        raise InputError(
            f"there are {len(states)} rows of inputs, so labels must have shape "
            f"({len(states)},), not {classes.shape}"
        )
    return PatternSet(states, classes, q, q_out, bool(thresholds))
