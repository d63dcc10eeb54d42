"""Analyse a labelled table: separability, a permutation test, accuracy and important sites.

Rows that share a name are always one group. Equal rows may be separate observations or copies of
one, and a file cannot say which, so the inference is run under both assumptions.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from memcap._utils.exceptions import InputError
from memcap._utils.type_aliases import IntArray
from memcap._utils.validation import validate_array
from memcap.potts import Fit, input_rank
from memcap.potts.patterns import PatternSet
from memcap.reports.canonical_form import find_canonical_form
from memcap.reports.cross_validation import Validation, estimate_accuracy, select_important_sites
from memcap.reports.fitting import fit_patterns
from memcap.reports.groups import (
    count_groups,
    group_by_name,
    group_equal_rows,
    merge_overlapping_row_groups,
)
from memcap.reports.permutation_test import (
    PermutationTest,
    check_separability_of_permutations,
    run_permutation_test,
)
from memcap.reports.separability import Separability, analyse_separability
from memcap.stats import share

# Computing the rank takes some seconds at this size, and its cost is cubic.
_MAX_EXACT_RANK = 4000


class Inference(NamedTuple):
    """The conclusions under one assumption about which rows are independent.

    Attributes
    ----------
    group_count : int
        The number of groups in the cross-validation.
    permutation_test : PermutationTest
    validation : Validation or None
        None if there are too few groups.
    important_sites : list of int
        The sites with a significant drop-column importance, largest first.
    """

    group_count: int
    permutation_test: PermutationTest
    validation: Validation | None
    important_sites: list[int]

    @property
    def predicts(self) -> bool:
        """True if the accuracy is significantly above the majority-class baseline."""
        # The test is one-sided. Holding rows out biases the training set against their labels,
        # so pure noise often appears to be below the baseline.
        return self.validation is not None and self.validation.gain.above(0) is True


@dataclass(frozen=True)
class PatternAnalysis:
    """The result of `examine`.

    Attributes
    ----------
    sites : list of str
        The name of each site.
    class_sizes : array of shape (q_out,)
        The number of rows in each class.
    distinct : int
        The number of distinct inputs, after any binning.
    distinct_row_count : int
        The number of distinct rows, labels included. It is counted on `unbinned`, if given.
    rank, is_rank_exact : int, bool
        The number of independent directions in which the inputs vary, or else an upper bound.
    usual : Fit
        The result of `fit` with its default ridge.
    separability : Separability
    unbinned_conflict_count : int or None
        The number of rows in conflict before the sites were binned. None without `unbinned`.
    are_shuffles_separable : list of bool
        Whether each of a few permutations of the labels is separable.
    as_observations : Inference
        With equal rows as separate observations.
    as_copies : Inference
        With equal rows as copies. Its important sites are a subset of those `as_observations`.
    """

    sites: list[str]
    class_sizes: IntArray
    distinct: int
    distinct_row_count: int
    rank: int
    is_rank_exact: bool
    usual: Fit
    separability: Separability
    unbinned_conflict_count: int | None
    are_shuffles_separable: list[bool]
    as_observations: Inference
    as_copies: Inference

    @property
    def row_count(self) -> int:
        return int(self.class_sizes.sum())

    @property
    def has_equal_rows(self) -> bool:
        return self.distinct_row_count < self.row_count

    @property
    def is_grouped_by_name(self) -> bool:
        return self.as_observations.group_count < self.row_count

    @property
    def has_inputs_shared_across_groups(self) -> bool:
        """True if an input occurs in several of the groups `as_observations`."""
        return self.as_copies.group_count < self.as_observations.group_count

    @property
    def chance(self) -> PermutationTest:
        return self.as_observations.permutation_test

    @property
    def distinct_chance(self) -> PermutationTest:
        return self.as_copies.permutation_test

    @property
    def is_prediction_sensitive_to_duplicates(self) -> bool:
        """True if `as_observations` and `as_copies` disagree on `predicts`."""
        return self.has_equal_rows and self.as_observations.predicts != self.as_copies.predicts

    @property
    def is_separability_trivial(self) -> bool:
        """True if the table is separable, and so are significantly more than half its shuffles."""
        if not (self.separability.separable and self.are_shuffles_separable):
            return False
        return share(self.are_shuffles_separable).above(0.5) is True

    def summary(self) -> dict[str, Any]:
        """Return the content of `your-patterns-summary.json`."""
        on_rows = self.as_observations.validation
        on_unseen = self.as_copies.validation
        return {
            "rows": self.row_count,
            "sites": len(self.sites),
            "classes": len(self.class_sizes),
            "separable": self.separability.separable,
            "errors": len(self.separability.misclassified),
            "accuracy": float(on_unseen.accuracy.value) if on_unseen else None,
            "accuracy_error": float(on_unseen.accuracy.error) if on_unseen else None,
            "baseline": on_unseen.baseline if on_unseen else None,
            "p_value": self.chance.p_value,
            "shuffles": self.chance.shuffle_count,
            "row_accuracy": float(on_rows.accuracy.value) if on_rows else None,
            "distinct_p_value": self.distinct_chance.p_value,
            "used": [self.sites[site] for site in self.as_copies.important_sites],
            "groups": self.as_observations.group_count,
        }


class _CanonicalTable:
    """A table in canonical form, and the maps back to the caller's rows, states and classes.

    Parameters
    ----------
    inputs, labels : arrays of shape (p, n) and (p,)
    partitions : list of arrays of shape (p,)
        Groupings of the rows, which the canonical form must distinguish too.
    """

    def __init__(self, inputs: IntArray, labels: IntArray, partitions: list[IntArray]) -> None:
        n = inputs.shape[1]
        # A partition into single rows has no structure.
        nontrivial = [groups for groups in partitions if count_groups(groups) < len(labels)]
        self.order, codes = find_canonical_form(np.column_stack([inputs, labels, *nontrivial]))
        self._state_codes = codes[:n]
        self._class_codes = codes[n]
        columns = [new[old] for new, old in zip(self._state_codes, inputs.T, strict=True)]
        self.patterns = PatternSet(
            inputs=np.column_stack(columns)[self.order],
            labels=self._class_codes[labels][self.order],
            q=max(2, int(inputs.max()) + 1),
            q_out=len(self._class_codes),
        )

    def restore_model(self, model: Fit) -> Fit:
        """Convert `model` to the caller's states and classes."""
        couplings = model.couplings[:, self._class_codes]
        for site_couplings, codes in zip(couplings, self._state_codes, strict=True):
            site_couplings[:, : len(codes)] = site_couplings[:, codes]
        return Fit(couplings, model.thresholds[self._class_codes])

    def map_separability_to_original_indices(self, result: Separability) -> Separability:
        """Convert `result` to the caller's rows, states and classes."""
        conflicts = [sorted(self.order[rows].tolist()) for rows in result.conflicts]
        return result._replace(
            model=self.restore_model(result.model),
            misclassified=self.order[result.misclassified],
            predicted=np.argsort(self._class_codes)[result.predicted],
            conflicts=sorted(conflicts),
            witness=sorted(self.order[result.witness].tolist()),
        )


def examine(
    inputs: ArrayLike,
    labels: ArrayLike,
    *,
    shuffles: int,
    seed: int,
    sites: Sequence[str] = (),
    names: Sequence[str] | None = None,
    unbinned: ArrayLike | None = None,
) -> PatternAnalysis:
    """Run every fit and test of the report on a labelled table.

    Parameters
    ----------
    inputs, labels : arrays of shape (p, n) and (p,)
        The states and classes, numbered from 0 without gaps, as `read_patterns` numbers them.
    shuffles : int
        The number of permutations in each permutation test.
    seed : int
    sites : sequence of n str, optional
        The name of each site. By default they are numbered from 1.
    names : sequence of p str, optional
        The name of each row. Rows that share a non-empty name are not assumed to be independent.
    unbinned : array of shape (p, n + 1), optional
        The codes of the sites and the label before binning, on which rows are then compared.
    """
    inputs = validate_array("inputs", inputs)
    labels = validate_array("labels", labels)
    _check_shape("labels", labels, inputs.shape[:1])
    cells = np.column_stack([inputs, labels])
    name_groups = np.arange(len(labels))
    if names is not None:
        _check_shape("names", validate_array("names", names, object), labels.shape)
        name_groups = group_by_name(names)
    partitions = [name_groups]
    if unbinned is not None:
        unbinned = validate_array("unbinned", unbinned)
        _check_shape("unbinned", unbinned, cells.shape)
        cells = unbinned
        partitions += [group_equal_rows(cells[:, :-1]), group_equal_rows(cells)]

    # From here on, the rows and their groups are numbered in canonical order.
    table = _CanonicalTable(inputs, labels, partitions)
    patterns = table.patterns
    name_groups = group_equal_rows(name_groups[table.order])
    input_groups = group_equal_rows(cells[table.order, :-1])
    row_groups = group_equal_rows(cells[table.order])

    distinct_input_count = count_groups(group_equal_rows(inputs))
    rank = min(distinct_input_count - 1, int(inputs.max(axis=0).sum()))
    is_rank_exact = rank <= _MAX_EXACT_RANK
    if is_rank_exact:
        rank = input_rank(patterns.inputs, q=patterns.q)
    unknown_count = (rank + 1) * (patterns.q_out - 1)

    model = fit_patterns(patterns)
    separability = analyse_separability(patterns, model, unknown_count)
    unbinned_conflict_count = None
    if unbinned is not None:
        unbinned_conflict_count = _count_conflicting_rows(input_groups, patterns.labels)

    as_observations = Inference(
        group_count=count_groups(name_groups),
        permutation_test=run_permutation_test(patterns, name_groups, shuffles, seed),
        validation=estimate_accuracy(patterns, name_groups, seed),
        important_sites=select_important_sites(patterns, name_groups, range(inputs.shape[1]), seed),
    )
    copy_groups = merge_overlapping_row_groups(name_groups, input_groups)
    return PatternAnalysis(
        sites=list(sites) or [str(site + 1) for site in range(inputs.shape[1])],
        class_sizes=np.bincount(labels),
        distinct=distinct_input_count,
        distinct_row_count=count_groups(row_groups),
        rank=rank,
        is_rank_exact=is_rank_exact,
        usual=table.restore_model(model),
        separability=table.map_separability_to_original_indices(separability),
        unbinned_conflict_count=unbinned_conflict_count,
        are_shuffles_separable=check_separability_of_permutations(
            patterns, name_groups, shuffles, seed, unknown_count
        ),
        as_observations=as_observations,
        as_copies=_rerun_statistics_grouping_duplicates(
            patterns, as_observations, copy_groups, row_groups, seed
        ),
    )


def _check_shape(name: str, array: NDArray[Any], expected: tuple[int, ...]) -> None:
    """Raise InputError unless the argument `name` has the `expected` shape."""
    if array.shape != expected:
        raise InputError(f"{name} must have shape {expected}, not {array.shape}")


def _count_conflicting_rows(input_groups: IntArray, labels: IntArray) -> int:
    """Return the number of rows whose group in `input_groups` has several `labels`."""
    _, first_rows = np.unique(input_groups, return_index=True)
    conflicting_groups = input_groups[labels != labels[first_rows][input_groups]]
    return int(np.isin(input_groups, conflicting_groups).sum())


def _rerun_statistics_grouping_duplicates(
    patterns: PatternSet,
    as_observations: Inference,
    copy_groups: IntArray,
    row_groups: IntArray,
    seed: int,
) -> Inference:
    """Repeat those parts of `as_observations` that change if equal rows are copies.

    Parameters
    ----------
    copy_groups : array of shape (p,)
        The connected components of rows that share a name or an input.
    row_groups : array of shape (p,)
        The groups of rows that are equal, labels included.
    """
    group_count, test, validation, sites = as_observations
    if count_groups(copy_groups) < group_count:
        validation = estimate_accuracy(patterns, copy_groups, seed)
    if count_groups(row_groups) < len(row_groups):
        sites = select_important_sites(patterns, copy_groups, sites, seed)
        sample, sample_groups = patterns, copy_groups
        if group_count == len(row_groups):
            # No rows share a name, so the distinct rows are independent.
            _, first_rows = np.unique(row_groups, return_index=True)
            sample, sample_groups = patterns.take(first_rows), np.arange(len(first_rows))
        test = run_permutation_test(sample, sample_groups, test.shuffle_count, seed)
    return Inference(count_groups(copy_groups), test, validation, sites)
