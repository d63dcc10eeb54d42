"""Presolve: remove the rows and classes that cannot change the result.

Real tables repeat their rows, and may lack some classes. Each step returns a `Reduction`, or a
`Separation` if it has decided the problem. `rare_states` defines two further steps.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from memcap._utils.duplicates import find_first_occurrences
from memcap._utils.type_aliases import IntArray
from memcap.potts._solver.certificates import Separation
from memcap.potts._solver.pattern_set import PatternSet


class Reduction(NamedTuple):
    """A reduced problem, and the function that maps its result back to the original problem."""

    patterns: PatternSet
    postsolve: Callable[[Separation], Separation] = lambda result: result


PresolveStep = Callable[[PatternSet], Reduction | Separation]
SolveFunction = Callable[[PatternSet], Separation]


def solve_with_presolve(
    patterns: PatternSet, steps: Iterable[PresolveStep], solve: SolveFunction
) -> Separation:
    """Apply `steps` in order, `solve` the reduced problem, and postsolve in reverse order."""
    postsolve_stack = []
    for step in steps:
        outcome = step(patterns)
        if isinstance(outcome, Separation):
            result = outcome
            break
        patterns, postsolve = outcome
        postsolve_stack.append(postsolve)
    else:
        result = solve(patterns)
    for postsolve in reversed(postsolve_stack):
        result = postsolve(result)

    if result.couplings is None or result.thresholds is None:
        return result
    # Postsolve may leave the gauge (9). Restoring it changes no margin.
    couplings = result.couplings - result.couplings.mean(axis=1, keepdims=True)
    return Separation(True, couplings, result.thresholds - result.thresholds.mean())


def remove_duplicate_rows(patterns: PatternSet) -> Reduction | Separation:
    """Keep the first occurrence of each input, or return a witness if two differ in label."""
    distinct_rows, conflict = find_distinct_rows_and_first_conflict(patterns)
    if not conflict:
        return reduce_problem_to_rows(patterns, distinct_rows)
    # Each row's constraint against the other's label is the negative of the other's constraint.
    witness = np.zeros((len(patterns), patterns.q_out))
    witness[conflict, patterns.labels[conflict[::-1]]] = 0.5
    return Separation(False, witness=witness)


def find_distinct_rows_and_first_conflict(patterns: PatternSet) -> tuple[IntArray, list[int]]:
    """Return the first row of each input, and the earliest conflicting pair of rows or [].

    Two rows conflict if they have the same input and different labels.
    """
    first_rows = find_first_occurrences(patterns.inputs)
    distinct_rows = np.flatnonzero(first_rows == np.arange(len(patterns)))
    conflicting_rows = np.flatnonzero(patterns.labels != patterns.labels[first_rows])
    if conflicting_rows.size == 0:
        return distinct_rows, []
    row = int(conflicting_rows[0])
    return distinct_rows, [int(first_rows[row]), row]


def merge_absent_classes(patterns: PatternSet) -> Reduction:
    """Replace all the classes that never occur by the first of them."""
    is_kept = np.bincount(patterns.labels, minlength=patterns.q_out) > 0
    absent_classes = np.flatnonzero(~is_kept)
    representative = absent_classes[:1]
    is_kept[representative] = True
    new_indices = np.cumsum(is_kept) - 1
    new_indices[absent_classes] = new_indices[representative]

    def restore_classes(result: Separation) -> Separation:
        if result.couplings is not None and result.thresholds is not None:
            return Separation(
                True, result.couplings[:, new_indices], result.thresholds[new_indices]
            )
        witness = np.zeros((len(patterns), patterns.q_out))
        witness[:, is_kept] = result.witness
        return Separation(False, witness=witness)

    merged = replace(patterns, labels=new_indices[patterns.labels], q_out=int(is_kept.sum()))
    return Reduction(merged, restore_classes)


def reduce_problem_to_rows(patterns: PatternSet, rows: IntArray) -> Reduction:
    """Keep only `rows`, which are increasing indices.

    A witness for those rows is one for all. Couplings pass through postsolve unchanged, so the
    caller must ensure that they store the other rows.
    """
    if len(rows) == len(patterns):
        return Reduction(patterns)

    def restore_rows(result: Separation) -> Separation:
        if result.separable:
            return result
        witness = np.zeros((len(patterns), patterns.q_out))
        witness[rows] = result.witness
        return Separation(False, witness=witness)

    return Reduction(patterns.take(rows), restore_rows)
