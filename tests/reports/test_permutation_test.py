import numpy as np
import pytest
from hypothesis import given, settings
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from memcap.potts import random_patterns
from memcap.reports.groups import group_equal_rows
from memcap.reports.permutation_test import (
    Dependence,
    PermutationTest,
    _permute_labels,
    run_permutation_test,
)
from tests.support.report_helpers import make_pattern_set
from tests.support.strategies import seeds


def compute_reference_score_statistic(patterns, groups):
    inputs = np.eye(patterns.q)[patterns.inputs].reshape(len(patterns), -1)
    labels = np.eye(patterns.q_out)[patterns.labels]
    masks = [groups == group for group in np.unique(groups)]
    inputs -= np.mean([inputs[mask].mean(axis=0) for mask in masks], axis=0)
    labels -= np.mean([labels[mask].mean(axis=0) for mask in masks], axis=0)
    scores = np.array([inputs[mask].T @ labels[mask] / mask.sum() for mask in masks])
    return -np.sum(scores.sum(axis=0) ** 2) / np.sum(scores**2)


@pytest.mark.parametrize(
    ("extreme_count", "shuffles", "expected"),
    [
        (0, 99, Dependence.STRONG),
        (1, 199, Dependence.STRONG),
        (0, 98, Dependence.AT_MIN_P_VALUE),
        (0, 5, Dependence.AT_MIN_P_VALUE),
        (2, 200, Dependence.WEAK),
        (9, 199, Dependence.WEAK),
        (10, 200, Dependence.NOT_FOUND),
        (1, 19, Dependence.NOT_FOUND),
        (1, 18, Dependence.TOO_FEW_SHUFFLES),
    ],
)
def test_conclusion_follows_the_significance_levels(extreme_count, shuffles, expected):
    # A statistic that exceeds the true one only by rounding counts as extreme.
    costs = np.repeat([0.5 + 1e-9, 0.6], [extreme_count, shuffles - extreme_count])
    test = PermutationTest(0.5, costs)
    assert test.p_value == (1 + extreme_count) / (1 + shuffles)
    assert test.conclusion is expected


def test_conclusion_needs_five_groups():
    assert PermutationTest(0, np.ones(99), 4).conclusion is Dependence.TOO_FEW_GROUPS
    assert PermutationTest(0, np.ones(99), 5).conclusion is Dependence.STRONG


def test_cost_of_single_rows_matches_scikit_learn():
    inputs, labels = random_patterns(60, 4, 3, 3, rng=0)
    one_hot = np.eye(3)[inputs].reshape(60, -1)
    model = LogisticRegression(tol=1e-10, max_iter=1000).fit(one_hot, labels)
    expected = log_loss(labels, model.predict_proba(one_hot)) + np.sum(model.coef_**2) / 2 / 60
    test = run_permutation_test(make_pattern_set(inputs, labels), np.arange(60), 1, 0)
    assert test.cost == pytest.approx(expected, abs=1e-7)
    assert test.group_count is None


@settings(max_examples=30)
@given(seeds)
def test_statistic_of_groups_matches_the_dense_reference(seed):
    rng = np.random.default_rng(seed)
    patterns = make_pattern_set(*random_patterns(40, 3, 4, 3, rng=rng))
    groups = group_equal_rows(rng.integers(15, size=40))
    test = run_permutation_test(patterns, groups, 1, 0)
    assert test.cost == pytest.approx(compute_reference_score_statistic(patterns, groups))
    assert test.group_count == len(set(groups))


def test_run_permutation_test_on_groups_with_constant_inputs_gives_p_of_one():
    patterns = make_pattern_set(np.zeros((30, 2), int), np.arange(30) % 4 == 0)
    assert run_permutation_test(patterns, np.arange(30) % 7, 19, 0).p_value == 1


def test_permute_labels_of_single_rows_is_a_plain_permutation():
    patterns = make_pattern_set(np.zeros((20, 1), int), np.arange(20))
    expected = np.random.default_rng([7, 3]).permutation(patterns.labels)
    np.testing.assert_array_equal(_permute_labels(patterns, np.arange(20), 7, 3).labels, expected)


def test_permute_labels_of_two_pairs_reaches_all_eight_arrangements():
    patterns = make_pattern_set(np.zeros((4, 1), int), np.arange(4))
    groups = np.array([0, 1, 0, 1])
    results = {tuple(_permute_labels(patterns, groups, 0, index).labels) for index in range(200)}
    assert len(results) == 8
    assert all({labels[0], labels[2]} in ({0, 2}, {1, 3}) for labels in results)


@given(seeds)
def test_permute_labels_of_unequal_groups_keeps_constant_labels_constant(seed):
    groups = group_equal_rows(np.random.default_rng(seed).integers(8, size=25))
    patterns = make_pattern_set(np.zeros((25, 1), int), groups)
    labels = _permute_labels(patterns, groups, seed, 0).labels
    np.testing.assert_array_equal(group_equal_rows(labels), groups)
