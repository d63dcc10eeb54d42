"""Estimate the accuracy, and select the important sites, by grouped cross-validation.

All rows of a group are held out together, and each group is one sample in a standard error.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax, stdtrit

from memcap._utils.progress import track_progress
from memcap._utils.threads import parallel_map
from memcap._utils.type_aliases import FloatArray, IntArray
from memcap.potts import Fit
from memcap.potts.patterns import PatternSet
from memcap.reports.fitting import (
    add_tie_breaking_offsets,
    compute_scores,
    find_majority_class,
    fit_patterns,
)
from memcap.reports.groups import MIN_GROUP_COUNT, count_groups
from memcap.stats import Estimate, share

# The two customary values. Site selection has fewer folds, since it refits them for each site.
_ACCURACY_FOLD_COUNT = 10
_SITE_SELECTION_FOLD_COUNT = 5
# The probability that any site of pure noise is selected.
_FAMILYWISE_ERROR_RATE = 0.005

# The indices of the training rows, and of the held-out rows.
Fold = tuple[IntArray, IntArray]


class Validation(NamedTuple):
    """Results on held-out rows. `gain` is `accuracy` minus the majority-class `baseline`."""

    accuracy: Estimate
    baseline: float
    gain: Estimate


def estimate_accuracy(patterns: PatternSet, groups: IntArray, seed: int) -> Validation | None:
    """Cross-validate the accuracy. Return None with fewer than `MIN_GROUP_COUNT` groups."""
    if count_groups(groups) < MIN_GROUP_COUNT:
        return None
    _, scores = _cross_validate(patterns, _split_folds(groups, _ACCURACY_FOLD_COUNT, seed))
    is_correct = scores.argmax(axis=1) == patterns.labels
    is_majority = patterns.labels == find_majority_class(patterns)
    return Validation(
        accuracy=_estimate_clustered_mean(is_correct, groups),
        baseline=float(is_majority.mean()),
        gain=_estimate_clustered_mean(is_correct.astype(int) - is_majority, groups),
    )


def select_important_sites(
    patterns: PatternSet, groups: IntArray, candidates: Sequence[int], seed: int
) -> list[int]:
    """Return the `candidates` with a significant drop-column importance, largest first.

    A site's contribution is first removed from the fitted scores, which is cheap. If that raises
    the loss significantly, the perceptron is refitted without the site, so that others can replace
    it. The first test alone, like a permutation importance, would select a redundant site.
    """
    if not candidates or count_groups(groups) < MIN_GROUP_COUNT:
        return []
    folds = _split_folds(groups, _SITE_SELECTION_FOLD_COUNT, seed)
    models, scores = _cross_validate(patterns, folds)
    full_losses = _compute_brier_scores(scores, patterns.labels)
    # The Bonferroni correction covers every site, since any could have been a candidate.
    significance_level = _FAMILYWISE_ERROR_RATE / patterns.inputs.shape[1]

    def estimate_loss_increase(reduced_scores: FloatArray) -> Estimate:
        increases = _compute_brier_scores(reduced_scores, patterns.labels) - full_losses
        # Weight the groups equally, or a few often duplicated rows could select a site of noise.
        group_means = np.bincount(groups, weights=increases) / np.bincount(groups)
        return _estimate_clustered_mean(group_means, np.arange(len(group_means)))

    def is_significant(increase: Estimate) -> bool:
        critical_value = -stdtrit(increase.freedom, significance_level)
        return bool(increase.value > critical_value * increase.error)

    importances = {}
    for site in track_progress(candidates, len(candidates), "Testing sites"):
        ablated_scores = scores - _compute_site_contributions(patterns, site, folds, models)
        if not is_significant(estimate_loss_increase(ablated_scores)):
            continue
        inputs = patterns.inputs.copy()
        inputs[:, site] = 0  # A constant site carries no information.
        _, refitted_scores = _cross_validate(replace(patterns, inputs=inputs), folds)
        importance = estimate_loss_increase(refitted_scores)
        if is_significant(importance):
            # Rounding keeps equally important sites in their order.
            importances[site] = round(importance.value, 6)
    return sorted(importances, key=lambda site: -importances[site])


def _split_folds(groups: IntArray, max_fold_count: int, seed: int) -> list[Fold]:
    """Assign whole groups to folds at random."""
    # Every chapter and command loads this module, and few need this import, which takes a second.
    from sklearn.model_selection import GroupKFold

    # scikit-learn takes a 32-bit seed.
    random_state = int(np.random.default_rng(seed).integers(2**32))
    fold_count = min(max_fold_count, count_groups(groups))
    splitter = GroupKFold(fold_count, shuffle=True, random_state=random_state)
    return list(splitter.split(groups, groups=groups))


def _cross_validate(patterns: PatternSet, folds: list[Fold]) -> tuple[list[Fit], FloatArray]:
    """Return each fold's model, and each row's scores under the model that held it out."""

    def fit_fold(fold: Fold) -> Fit:
        training, _ = fold
        return add_tie_breaking_offsets(fit_patterns(patterns.take(training)))

    models = list(parallel_map(fit_fold, folds, "Cross-validating"))
    scores = np.empty((len(patterns), patterns.q_out))
    for (_, held_out), model in zip(folds, models, strict=True):
        scores[held_out] = compute_scores(model, patterns.take(held_out))
    return models, scores


def _compute_site_contributions(
    patterns: PatternSet, site: int, folds: list[Fold], models: list[Fit]
) -> FloatArray:
    """Return the term of `site` in each row's held-out scores, minus its training mean."""
    states = patterns.inputs[:, site]
    contributions = np.empty((len(states), patterns.q_out))
    for (training, held_out), model in zip(folds, models, strict=True):
        terms = patterns.q * model.couplings[site].T[states]
        contributions[held_out] = terms[held_out] - terms[training].mean(axis=0)
    return contributions


def _compute_brier_scores(scores: FloatArray, labels: IntArray) -> FloatArray:
    """Return the squared distance of each row's probabilities from its one-hot label.

    It is more sensitive than the 0-1 loss. Unlike the log loss it is bounded, so that a few rows
    cannot dominate the mean.
    """
    residuals = softmax(scores, axis=1)
    residuals[np.arange(len(labels)), labels] -= 1
    return np.sum(residuals**2, axis=1)


def _estimate_clustered_mean(values: NDArray[Any], groups: IntArray) -> Estimate:
    """Return the mean of `values`, with a standard error in which each group is one sample."""
    group_count = count_groups(groups)
    residuals = np.bincount(groups, weights=values - values.mean())
    error = np.sqrt(np.sum(residuals**2) * group_count / (group_count - 1)) / len(values)
    # A few samples that happen to agree do not imply a zero error.
    min_error = share(np.ones(group_count)).error
    return Estimate(values.mean(), max(error, min_error), group_count - 1)
