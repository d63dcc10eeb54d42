"""The error rates and power of the conclusions, on tables whose ground truth is known.

Nineteen shuffles are the fewest that can give p = 0.05.
"""

import functools
import itertools

import numpy as np
import pytest

from memcap.reports import permutation_test, separability
from memcap.reports.cross_validation import estimate_accuracy, select_important_sites
from memcap.reports.groups import group_by_name, group_equal_rows, merge_overlapping_row_groups
from memcap.reports.permutation_test import run_permutation_test
from tests.support import table_families as families
from tests.support.report_helpers import assert_rate_at_most, examine_table, make_pattern_set

NOISE_FAMILIES = [
    families.draw_uniform_noise,
    families.draw_skewed_noise,
    families.draw_noise_with_few_inputs,
    families.draw_noise_with_many_states,
    families.draw_copied_noise,
    families.draw_unevenly_copied_noise,
]
RULE_FAMILIES = [
    families.draw_majority_rule,
    families.draw_one_true_site,
    families.draw_redundant_site,
]
PATIENT_DESIGNS = list(itertools.product(families.VISIT_COUNTS, families.LABEL_MODELS))


@functools.cache
def examine_family(draw_table, table_count=30):
    """Return pairs of a table and its analysis."""
    rng = np.random.default_rng(0)
    tables = [draw_table(rng) for _ in range(table_count)]
    with pytest.MonkeyPatch.context() as patch:
        # Skip the slow steps on which no statistical conclusion rests.
        patch.setattr(permutation_test, "_SEPARATION_WORK_BUDGET", 0)
        patch.setattr(separability, "_MAX_UNKNOWNS_TO_SHRINK_WITNESS", 0)
        return [(t, examine_table(t.inputs, t.labels, 19, seed)) for seed, t in enumerate(tables)]


def get_valid_inferences(*draw_functions):
    """Return each table's inference under the assumption that is true of it."""
    return [
        analysis.as_copies if table.has_copies else analysis.as_observations
        for draw_table in draw_functions
        for table, analysis in examine_family(draw_table)
    ]


def draw_grouped_sets(design, table_count, agreement=None):
    """Yield the patterns, groups and seed of patients' tables. Each design has its own stream."""
    rng = np.random.default_rng(PATIENT_DESIGNS.index(design))
    for seed in range(table_count):
        table = families.draw_patients(rng, *design, agreement)
        yield make_pattern_set(table.inputs, table.labels), group_by_name(table.names), seed


@functools.cache
def compute_grouped_p_values(design, table_count=30, agreement=None):
    return [
        run_permutation_test(patterns, groups, 19, seed).p_value
        for patterns, groups, seed in draw_grouped_sets(design, table_count, agreement)
    ]


def assert_uniform(p_values):
    """Check both tails of the distribution function, at several levels."""
    p_values = np.array(p_values)
    for level in (0.05, 0.25, 0.5, 0.75):
        assert_rate_at_most(p_values <= level, level)
        assert_rate_at_most(p_values > level, 1 - level)


@pytest.mark.parametrize("draw_table", NOISE_FAMILIES)
def test_permutation_test_on_noise_keeps_its_level(draw_table):
    inferences = get_valid_inferences(draw_table)
    assert_rate_at_most([each.permutation_test.p_value <= 0.05 for each in inferences], 0.05)


def test_p_value_on_noise_is_uniform():
    assert_uniform([i.permutation_test.p_value for i in get_valid_inferences(*NOISE_FAMILIES)])


def test_p_value_as_copies_keeps_its_level_on_separate_observations():
    pairs = itertools.chain.from_iterable(map(examine_family, NOISE_FAMILIES))
    assert_rate_at_most([analysis.distinct_chance.p_value <= 0.05 for _, analysis in pairs], 0.05)


def test_noise_predicts_in_at_most_one_table_in_100():
    assert_rate_at_most([each.predicts for each in get_valid_inferences(*NOISE_FAMILIES)], 0.01)


def test_select_important_sites_on_noise_errs_in_at_most_one_table_in_200():
    rng = np.random.default_rng(0)
    errors = []
    for seed, draw_table in enumerate(NOISE_FAMILIES * 150):
        table = draw_table(rng)
        patterns = make_pattern_set(table.inputs, table.labels)
        groups = group_equal_rows(table.inputs) if table.has_copies else np.arange(len(patterns))
        sites = select_important_sites(patterns, groups, range(table.inputs.shape[1]), seed)
        errors.append(bool(sites))
    assert_rate_at_most(errors, 0.005)


@pytest.mark.parametrize("draw_table", RULE_FAMILIES)
def test_examine_on_a_true_rule_finds_exactly_its_sites(draw_table):
    for table, analysis in examine_family(draw_table, 10):
        assert analysis.chance.extreme_count == 0
        assert analysis.as_observations.predicts
        assert sorted(analysis.as_observations.important_sites) == list(table.true_sites)


def test_summary_beside_noise_with_many_states_names_only_the_true_site():
    for _, analysis in examine_family(families.draw_one_true_site, 10):
        assert analysis.summary()["used"] == ["s0"]


def test_estimate_accuracy_covers_the_true_accuracy():
    rng = np.random.default_rng(0)
    accuracies = []
    for seed in range(40):
        table = families.draw_redundant_site(rng)
        patterns = make_pattern_set(table.inputs, table.labels)
        accuracies.append(estimate_accuracy(patterns, np.arange(400), seed).accuracy)
    assert_rate_at_most([abs(each.value - 0.9) > 2 * each.error for each in accuracies], 0.05)
    binomial_error = (0.9 * 0.1 / 400) ** 0.5
    assert np.mean([each.error for each in accuracies]) == pytest.approx(binomial_error, rel=0.1)


@pytest.mark.parametrize("design", PATIENT_DESIGNS, ids=", ".join)
def test_grouped_permutation_test_on_noise_keeps_its_level(design):
    assert_rate_at_most([p_value <= 0.05 for p_value in compute_grouped_p_values(design)], 0.05)


def test_grouped_p_value_on_noise_is_uniform():
    assert_uniform([p for design in PATIENT_DESIGNS for p in compute_grouped_p_values(design)])


def test_grouped_permutation_test_on_merged_patients_keeps_its_level():
    rng = np.random.default_rng(0)
    errors = []
    for seed in range(60):
        table = families.draw_patients(rng)
        patterns = make_pattern_set(table.inputs[:, :5], table.labels)
        groups = merge_overlapping_row_groups(
            group_by_name(table.names), group_equal_rows(patterns.inputs)
        )
        errors.append(run_permutation_test(patterns, groups, 19, seed).p_value <= 0.05)
    assert_rate_at_most(errors, 0.05)


@pytest.mark.parametrize("visits", families.VISIT_COUNTS)
@pytest.mark.parametrize("label_model", ["constant", "independent"])
def test_grouped_permutation_test_on_a_true_effect_has_power(visits, label_model):
    p_values = compute_grouped_p_values((visits, label_model), 12, agreement=0.95)
    assert_rate_at_most([p_value > 0.05 for p_value in p_values], 0.15)


def test_grouped_cross_validation_on_noise_keeps_both_levels():
    false_predictions = []
    false_sites = []
    for design in PATIENT_DESIGNS:
        for patterns, groups, seed in draw_grouped_sets(design, 20):
            gain = estimate_accuracy(patterns, groups, seed).gain
            false_predictions.append(gain.above(0) is True)
            false_sites.append(bool(select_important_sites(patterns, groups, range(8), seed)))
    assert_rate_at_most(false_predictions, 0.01)
    assert_rate_at_most(false_sites, 0.005)
