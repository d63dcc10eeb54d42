"""The perceptron learning rule (31)."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from memcap._utils.exceptions import InputError
from memcap._utils.jit import jit_kernel
from memcap._utils.progress import track_progress
from memcap._utils.type_aliases import IntArray, Seed
from memcap._utils.validation import check_memory_limit, validate_array, validate_integer
from memcap.potts.patterns import validate_pattern_set

# Some milliseconds of additions between two returns to Python, where Ctrl-C is handled.
_ADDITIONS_PER_BLOCK = 2**22
# All the patterns are tested after each block. A block of more epochs than this would only delay
# that test, and one of less than an epoch would cost less than the test.
_MAX_EPOCHS_PER_BLOCK = 32
# Values this small cannot overflow the couplings in any practical number of steps.
_MAX_ENCODING_VALUE = 100


@dataclass(frozen=True)
class Learning:
    """The result of `learn`.

    Attributes
    ----------
    converged : bool
        Whether every pattern is stored. False does not prove that the set cannot be stored.
    couplings : array of shape (n, q_out, q)
    updates : int
        The number of learning steps made.
    """

    converged: bool
    couplings: IntArray
    updates: int


def learn(
    inputs: ArrayLike,
    labels: ArrayLike,
    *,
    q: int,
    q_out: int,
    rng: Seed,
    max_picks: int = 10**7,
    encoding: ArrayLike | None = None,
) -> Learning:
    r"""Run the perceptron rule (31) from zero couplings until every pattern is stored.

    Each pick draws a pattern and computes its fields. Each other class whose field is at least the
    label's then causes one step of :math:`Q \delta_{s, n_j} - 1`, which keeps the gauge (8)-(9).

    Parameters
    ----------
    inputs, labels, q, q_out
        As in `separate`.
    rng : seed or numpy.random.Generator
    max_picks : int
        The maximum number of patterns to draw.
    encoding : integer array with q rows, optional
        Row s is the code of state s. The step is then the ordinary perceptron's on those codes, and
        the couplings are those of eq. (1), in no special gauge.

    Returns
    -------
    Learning

    Examples
    --------
    >>> from memcap.potts import fields, learn
    >>> inputs, labels = [[0, 1], [1, 2], [2, 2]], [0, 1, 2]
    >>> result = learn(inputs, labels, q=3, q_out=3, rng=0)
    >>> result.converged, fields(result.couplings, inputs).argmax(axis=1).tolist()
    (True, [0, 1, 2])
    """
    patterns = validate_pattern_set(inputs, labels, q, q_out)
    q, q_out = patterns.q, patterns.q_out  # As Python integers, which cannot overflow.
    max_picks = validate_integer("max_picks", max_picks, 1)
    p, n = patterns.inputs.shape
    check_memory_limit("the couplings", 8 * q * (n * q_out + q))
    update_table = _build_coupling_increment_table(encoding, q)
    generator = np.random.default_rng(rng)
    if p == 0:
        return Learning(True, np.zeros((n, q_out, q), np.int64), 0)

    couplings = np.zeros((q_out, n * q), np.int64)
    columns = (patterns.inputs + q * np.arange(n)).astype(np.uint32)
    block_size = int(np.clip(_ADDITIONS_PER_BLOCK // (n * q_out), p, _MAX_EPOCHS_PER_BLOCK * p))
    starts = range(0, max_picks, block_size)
    run_steps = partial(_run_perceptron_steps, couplings, columns, patterns.labels, update_table)
    updates = 0
    for start in track_progress(starts, len(starts), "Learning"):
        picks = generator.integers(p, size=min(block_size, max_picks - start))
        updates += run_steps(picks, True)
        converged = run_steps(np.arange(p), False) == 0
        if converged:
            break
    by_site = couplings.reshape(q_out, n, q).swapaxes(0, 1)
    return Learning(converged, by_site.copy(), updates)


def _build_coupling_increment_table(encoding: ArrayLike | None, q: int) -> IntArray:
    """Return the table whose entry (t, s) is a step's increment of state s at a site in state t."""
    if encoding is None:
        return q * np.eye(q, dtype=np.int64) - 1
    vectors = validate_array("encoding", encoding)
    allowed_values = np.arange(-_MAX_ENCODING_VALUE, _MAX_ENCODING_VALUE + 1)
    if vectors.ndim != 2 or len(vectors) != q or not np.isin(vectors, allowed_values).all():
        raise InputError(
            f"encoding must have {q} rows of integers from -{_MAX_ENCODING_VALUE} to "
            f"{_MAX_ENCODING_VALUE}, not {vectors!r}"
        )
    vectors = vectors.astype(np.int64)
    return vectors @ vectors.T


@jit_kernel
def _run_perceptron_steps(
    couplings: IntArray,
    columns: NDArray[np.uint32],
    labels: IntArray,
    update_table: IntArray,
    picks: IntArray,
    should_update: bool,
) -> int:
    """Present patterns in turn, and count the other classes whose field is at least the label's.

    Parameters
    ----------
    couplings : (q_out, n * q)
        State s of site j has column j q + s.
    columns : (p, n)
        The column of each pattern's state at each site.
    labels : (p,)
    update_table : (q, q)
        From `_build_coupling_increment_table`.
    picks : (k,)
        The indices of the patterns to present.
    should_update : bool
        If True, each violation updates `couplings` in place. If False, the first ends the call.
    """
    q_out = len(couplings)
    q = len(update_table)
    n = columns.shape[1]
    fields = np.empty(q_out, np.int64)
    violation_count = 0
    for pattern in picks:
        label = labels[pattern]
        for output in range(q_out):
            field = 0
            for site in range(n):
                field += couplings[output, columns[pattern, site]]
            fields[output] = field
        for other_class in range(q_out):
            if other_class == label or fields[other_class] < fields[label]:
                continue
            violation_count += 1
            if not should_update:
                return violation_count
            for site in range(n):
                state = np.uint64(columns[pattern, site] - site * q)
                for s in range(q):
                    column = np.uint64(site * q + s)
                    couplings[label, column] += update_table[state, s]
                    couplings[other_class, column] -= update_table[state, s]
    return violation_count
