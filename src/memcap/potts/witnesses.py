"""Find small subsets of patterns that cannot be stored together."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from memcap._utils.duplicates import find_first_occurrences
from memcap._utils.exceptions import ConvergenceError
from memcap._utils.progress import track_progress
from memcap._utils.type_aliases import IntArray
from memcap.potts.patterns import validate_pattern_set
from memcap.potts.separability import separate

# The deletion filter costs one solve for each row, and a longer list is too long to inspect.
_MAX_DELETION_FILTER_ROWS = 100
# Before that, rows are dropped a half at a time, then a quarter, and so on down to about 1%.
_BATCH_DIVISORS = (2, 4, 8, 16, 32, 64, 128)


def conflicting_duplicates(
    inputs: ArrayLike, labels: ArrayLike, *, q: int, q_out: int
) -> list[list[int]]:
    """Return the groups of rows that have the same input but not all the same label.

    Examples
    --------
    >>> from memcap.potts import conflicting_duplicates
    >>> conflicting_duplicates([[0], [1], [0], [1]], [0, 1, 1, 1], q=2, q_out=2)
    [[0, 2]]
    """
    patterns = validate_pattern_set(inputs, labels, q, q_out)
    first_rows = find_first_occurrences(patterns.inputs)
    conflicting_first_rows = first_rows[patterns.labels != patterns.labels[first_rows]]
    rows = np.flatnonzero(np.isin(first_rows, conflicting_first_rows))
    groups: dict[int, list[int]] = {}
    for row, first_row in zip(rows.tolist(), first_rows[rows].tolist(), strict=True):
        groups.setdefault(first_row, []).append(row)
    return list(groups.values())


def small_witness(
    inputs: ArrayLike, labels: ArrayLike, *, q: int, q_out: int, thresholds: bool = False
) -> list[int]:
    """Return a few rows that cannot be stored together, or [] if the whole set can be stored.

    Two conflicting duplicates are preferred. If at most 100 rows are returned, every one of them
    is needed for the proof: without it, `separate` finds none. They need not be the fewest
    possible. The arguments and errors are those of `separate`.

    Examples
    --------
    >>> from memcap.potts import small_witness
    >>> inputs = [[0, 0], [2, 2], [0, 1], [1, 0], [1, 1]]
    >>> small_witness(inputs, [0, 0, 1, 1, 0], q=3, q_out=2, thresholds=True)
    [0, 2, 3, 4]
    """
    patterns = validate_pattern_set(inputs, labels, q, q_out)

    def find_witness_rows(rows: IntArray) -> IntArray | None:
        """Return the support of a witness for `rows`, by decreasing weight, or None."""
        subset = patterns.take(rows)
        try:
            result = separate(subset.inputs, subset.labels, q=q, q_out=q_out, thresholds=thresholds)
        except ConvergenceError:
            if len(rows) == len(patterns):
                raise
            return None  # The subset is not proved infeasible, so no row may be dropped.
        if result.witness is None:
            return None
        row_weights = result.witness.sum(axis=1)
        is_used = row_weights > 0
        # Rounded, so that equal weights keep their order on every machine.
        order = np.argsort(-row_weights[is_used].round(10), kind="stable")
        return rows[is_used][order]

    rows = find_witness_rows(np.arange(len(patterns)))
    if rows is None:
        return []
    for divisor in track_progress(_BATCH_DIVISORS, len(_BATCH_DIVISORS), "Reducing the witness"):
        while len(rows) >= divisor:
            batch_size = len(rows) // divisor
            reduced_rows = find_witness_rows(rows[:-batch_size])
            if reduced_rows is None:
                break
            rows = reduced_rows
    if len(rows) <= _MAX_DELETION_FILTER_ROWS:
        for row in rows[::-1].tolist():
            other_rows = rows[rows != row]
            if find_witness_rows(other_rows) is not None:
                rows = other_rows
    return sorted(rows.tolist())
