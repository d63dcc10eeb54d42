import numpy as np
import pytest
from scipy.stats import t

from memcap.reports import cross_validation
from memcap.reports.cross_validation import estimate_accuracy, select_important_sites
from memcap.stats import Estimate
from tests.support.report_helpers import make_pattern_set


def select_sites(inputs, labels):
    patterns = make_pattern_set(inputs, labels)
    return select_important_sites(patterns, np.arange(len(labels)), range(inputs.shape[1]), 0)


@pytest.mark.parametrize("n", [1, 3, 40])
@pytest.mark.parametrize(("factor", "expected"), [(0.99, []), (1.01, [0])])
def test_select_important_sites_uses_the_bonferroni_critical_value(
    n, factor, expected, monkeypatch
):
    # The correction is for all n sites, although only one is a candidate.
    importance = Estimate(factor * t.isf(1 / 200 / n, 19), 1, 19)
    monkeypatch.setattr(cross_validation, "_estimate_clustered_mean", lambda *_: importance)
    patterns = make_pattern_set(np.zeros((20, n), int), np.arange(20) % 2)
    assert select_important_sites(patterns, np.arange(20), [0], 0) == expected


def test_select_important_sites_omits_a_duplicated_site():
    inputs = np.random.default_rng(0).integers(2, size=(300, 12))
    assert select_sites(inputs, inputs[:, 8]) == [8]
    inputs[:, 0] = inputs[:, 8]
    assert select_sites(inputs, inputs[:, 8]) == []


def test_select_important_sites_sorts_by_decreasing_importance():
    inputs = np.random.default_rng(0).integers([4, 2, 2], size=(600, 3))
    assert select_sites(inputs, (inputs[:, 0] == 0) | inputs[:, 2]) == [2, 0]


def test_select_important_sites_weights_groups_equally():
    # Site 0 is right in the 60 single rows, and wrong in one group of 20 copies.
    inputs = np.append(np.arange(60) % 2, np.zeros(20, int))[:, None]
    labels = np.append(np.arange(60) % 2, np.ones(20, int))
    groups = np.minimum(np.arange(80), 60)
    assert select_important_sites(make_pattern_set(inputs, labels), groups, [0], 0) == [0]


def test_estimate_accuracy_takes_each_group_as_one_sample():
    # The site is constant, so the majority class is predicted: 30 of 40 groups of 5 are correct.
    groups = np.arange(200) // 5
    patterns = make_pattern_set(np.zeros((200, 1), int), groups >= 10)
    accuracy, baseline, gain = estimate_accuracy(patterns, groups, 0)
    assert (accuracy.value, baseline, gain.value, accuracy.freedom) == (0.75, 0.75, 0, 39)
    assert accuracy.error == pytest.approx((0.75 * 0.25 / 39) ** 0.5)
    assert gain.error > 0
    assert gain.freedom == 39


@pytest.mark.parametrize(("group_count", "is_enough"), [(4, False), (5, True)])
def test_estimate_accuracy_needs_five_groups(group_count, is_enough):
    patterns = make_pattern_set(np.arange(40)[:, None] % 2, np.arange(40) % 2)
    result = estimate_accuracy(patterns, np.arange(40) % group_count, 0)
    assert (result is not None) == is_enough
