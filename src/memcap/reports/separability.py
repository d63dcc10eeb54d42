"""Decide whether a table is separable. If not, find the fewest errors and the obstruction."""

from typing import Any, NamedTuple

import numpy as np

from memcap._utils.exceptions import ConvergenceError
from memcap._utils.type_aliases import IntArray
from memcap.potts import Fit, conflicting_duplicates, small_witness
from memcap.potts.local_fields import compute_min_margins
from memcap.potts.patterns import PatternSet
from memcap.reports.fitting import (
    add_tie_breaking_offsets,
    compute_scores,
    find_majority_class,
    fit_patterns,
    try_separate,
)
from memcap.stats import Outcome

# Ridges below the default of 1 regularise less, so they often misclassify fewer training rows.
_SMALL_RIDGES = (1e-2, 1e-4)
# A row is stored if its margin is well above rounding error.
_MIN_MARGIN = 1e-9
# Shrinking a witness takes dozens of solves, and each takes about a second at this size.
_MAX_UNKNOWNS_TO_SHRINK_WITNESS = 2000


class Separability(NamedTuple):
    """The result of `analyse_separability`. Rows are given by their indices.

    Attributes
    ----------
    separable : bool or None
        None if the solver could not decide.
    model : Fit
        Couplings that give each row its label, except for the `misclassified` rows.
    misclassified, predicted : arrays of shape (errors,)
        Those rows in order of increasing margin, and the class that each is given.
    conflicts : list of lists
        The groups of rows that have one input but different labels.
    witness : list
        If there are no conflicts, some rows that cannot be stored together.
    is_remainder_separable : bool or None
        If there are conflicts, whether the other rows are separable.
    min_error_count : int
        The number of rows that any couplings must misclassify because of the conflicts.
    """

    separable: Outcome
    model: Fit
    misclassified: IntArray
    predicted: IntArray
    conflicts: list[list[int]]
    witness: list[int]
    is_remainder_separable: Outcome
    min_error_count: int

    @property
    def conflicting_row_count(self) -> int:
        return sum(map(len, self.conflicts))

    @property
    def are_all_errors_due_to_conflicts(self) -> bool:
        """True if the conflicts account for every error, so that `model` is optimal."""
        return len(self.misclassified) == self.min_error_count


def analyse_separability(
    patterns: PatternSet, default_model: Fit, unknown_count: int
) -> Separability:
    """Find couplings that store `patterns`, or else the best couplings and an obstruction.

    `default_model` is the result of `fit`, and `unknown_count` the size of the solver's problem.
    """
    inputs, labels = patterns.inputs, patterns.labels
    sizes: dict[str, Any] = {"q": patterns.q, "q_out": patterns.q_out}
    conflicts = conflicting_duplicates(inputs, labels, **sizes)
    # A group of conflicting rows gets one class, so at best its most frequent label is correct.
    min_error_count = sum(len(rows) - int(np.bincount(labels[rows]).max()) for rows in conflicts)
    candidates = [default_model]
    is_remainder_separable = None
    result: Any
    if conflicts:
        remainder = np.delete(np.arange(len(labels)), np.concatenate(conflicts))
        result = try_separate(patterns.take(remainder))
        is_remainder_separable = None if result is None else result.separable
        if is_remainder_separable:
            candidates.append(Fit(result.couplings, result.thresholds))
    model = _select_model_with_fewest_errors(patterns, candidates, min_error_count)

    separable: Outcome = not conflicts
    witness = []
    if not conflicts and _count_errors(model, patterns):
        result = try_separate(patterns)
        separable = None if result is None else result.separable
        if separable:
            model = Fit(result.couplings, result.thresholds)
        elif result is not None and unknown_count > _MAX_UNKNOWNS_TO_SHRINK_WITNESS:
            witness = np.flatnonzero(result.witness.any(axis=1)).tolist()
        elif result is not None:
            witness = small_witness(inputs, labels, **sizes, thresholds=True)

    # The solver's couplings are verified, even if a margin is below `_MIN_MARGIN`.
    errors = _find_errors(model, patterns.take(slice(0)) if separable else patterns)
    return Separability(
        separable, model, *errors, conflicts, witness, is_remainder_separable, min_error_count
    )


def _select_model_with_fewest_errors(
    patterns: PatternSet, models: list[Fit], min_error_count: int
) -> Fit:
    """Choose among `models`, fits with `_SMALL_RIDGES`, and the majority-class baseline."""

    def count_errors(model: Fit) -> int:
        return _count_errors(model, patterns)

    candidates = [add_tie_breaking_offsets(model) for model in models]
    for ridge in _SMALL_RIDGES:
        if min(map(count_errors, candidates)) == min_error_count:
            break
        try:
            candidates.append(add_tie_breaking_offsets(fit_patterns(patterns, ridge)))
        except ConvergenceError:
            break
    # `fit` minimises the log loss and not the errors, so the majority-class baseline can beat it.
    thresholds = np.full(patterns.q_out, 1 / patterns.q_out)
    thresholds[find_majority_class(patterns)] -= 1
    candidates.append(Fit(np.zeros_like(models[0].couplings), thresholds))
    return min(candidates, key=count_errors)


def _count_errors(model: Fit, patterns: PatternSet) -> int:
    """Return the number of misclassified rows."""
    return len(_find_errors(model, patterns)[0])


def _find_errors(model: Fit, patterns: PatternSet) -> tuple[IntArray, IntArray]:
    """Return the misclassified rows, lowest margin first, and the best other class of each."""
    scores = compute_scores(model, patterns)
    margins = compute_min_margins(scores, patterns.labels)
    rows = np.flatnonzero(margins < _MIN_MARGIN)
    rows = rows[np.argsort(margins[rows], kind="stable")]
    scores[rows, patterns.labels[rows]] = -np.inf
    return rows, scores[rows].argmax(axis=1)
