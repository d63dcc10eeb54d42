from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

from memcap import reports
from memcap._utils.exceptions import InputError
from memcap.files import read_patterns
from memcap.potts import fit, random_patterns
from memcap.reports.permutation_test import Dependence
from tests.support import table_families as families
from tests.support.report_helpers import (
    examine_file,
    examine_table,
    make_binned_file,
    make_pattern_file,
)
from tests.support.strategies import seeds


def assert_same_report(first_file, second_file):
    first, second = examine_file(first_file, 3), examine_file(second_file, 3)
    np.testing.assert_array_equal(first.chance.shuffled_costs, second.chance.shuffled_costs)
    np.testing.assert_array_equal(
        first.distinct_chance.shuffled_costs, second.distinct_chance.shuffled_costs
    )
    assert first.summary() == second.summary()
    assert reports.answers(first_file, first) == reports.answers(second_file, second)
    assert reports.storage_details(first) == reports.storage_details(second)


def draw_similar_visits(rng):
    """Return 30 patients with random labels, and five visits each that differ in one site."""
    inputs, labels = random_patterns(30, 12, 4, 2, rng=rng)
    inputs = np.column_stack([inputs.repeat(5, axis=0), np.arange(150) % 5])
    return inputs, labels.repeat(5), [f"patient {row // 5}" for row in range(150)]


def test_examine_on_patients_with_random_labels_claims_nothing():
    inputs, labels, names = draw_similar_visits(np.random.default_rng(0))
    ungrouped = examine_table(inputs, labels, 99)
    assert ungrouped.as_observations.predicts
    assert ungrouped.chance.conclusion is Dependence.STRONG

    analysis = examine_table(inputs, labels, 99, names=names)
    for inference in (analysis.as_observations, analysis.as_copies):
        assert not inference.predicts
        assert inference.permutation_test.conclusion is Dependence.NOT_FOUND
        assert inference.important_sites == []
    summary = analysis.summary()
    assert (summary["groups"], summary["used"]) == (30, [])
    assert summary["p_value"] == summary["distinct_p_value"] > 0.05
    assert summary["accuracy"] == summary["row_accuracy"] < 0.5 + 3 * summary["accuracy_error"]


@pytest.mark.parametrize("label_model", ["constant", "independent"])
def test_examine_on_patients_with_a_true_effect_finds_it(label_model):
    table = families.draw_patients(np.random.default_rng(0), "equal", label_model, agreement=1)
    analysis = examine_table(table.inputs, table.labels, 99, names=table.names)
    assert analysis.chance.conclusion is analysis.distinct_chance.conclusion is Dependence.STRONG
    assert analysis.as_observations.predicts
    assert analysis.summary()["used"] == ["s0"]


def test_examine_as_copies_merges_patients_who_share_an_input():
    inputs, labels, names = draw_similar_visits(np.random.default_rng(0))
    # One visit links the first two patients, and another links the second and the third.
    inputs[5], labels[5] = inputs[0], labels[0]
    inputs[10] = inputs[6]
    analysis = examine_table(inputs, labels, names=names)
    assert analysis.as_observations.group_count == analysis.chance.group_count == 30
    assert analysis.as_copies.group_count == analysis.distinct_chance.group_count == 28
    assert analysis.as_copies.validation.accuracy.freedom == 27


def test_examine_does_not_select_a_site_that_only_identifies_the_patient():
    patients = np.arange(150) // 5
    inputs = np.column_stack([patients, np.arange(150) % 5])
    assert examine_table(inputs, patients % 2).summary()["used"] == ["s0"]
    analysis = examine_table(inputs, patients % 2, names=list(map(str, patients)))
    assert analysis.as_observations.important_sites == []
    # That site stores any labels that are constant within patients.
    assert analysis.are_shuffles_separable == [True] * 19


def test_examine_as_copies_selects_no_site_if_shared_inputs_merge_all_patients():
    inputs = np.random.default_rng(0).integers(2, size=(150, 5))
    analysis = examine_table(inputs, inputs[:, 0], names=[str(row // 5) for row in range(150)])
    assert analysis.as_observations.important_sites == [0]
    assert (analysis.as_copies.group_count, analysis.as_copies.important_sites) == (1, [])


def test_is_prediction_ambiguous_only_if_there_are_equal_rows():
    analysis = examine_file(make_binned_file())
    analysis = replace(analysis, as_copies=analysis.as_copies._replace(validation=None))
    assert not analysis.is_prediction_sensitive_to_duplicates
    assert replace(analysis, distinct_row_count=59).is_prediction_sensitive_to_duplicates


def test_examine_with_four_names_draws_no_conclusion():
    inputs = np.random.default_rng(0).integers(2, size=(100, 9))
    analysis = examine_table(inputs, inputs[:, 0], names=list("abcd") * 25)
    assert analysis.chance.conclusion is Dependence.TOO_FEW_GROUPS
    summary = analysis.summary()
    assert summary["p_value"] is summary["row_accuracy"] is summary["accuracy"] is None
    assert summary["used"] == []


def test_examine_with_unique_or_empty_names_equals_examine_without_names():
    inputs, labels = random_patterns(60, 3, 3, 2, rng=0)
    names = [f"row {row}" if row % 2 else "" for row in range(60)]
    expected = reports.examine(inputs, labels, shuffles=5, seed=0)
    analysis = reports.examine(inputs, labels, shuffles=5, seed=0, names=names)
    np.testing.assert_array_equal(analysis.chance.shuffled_costs, expected.chance.shuffled_costs)
    assert analysis.summary() == expected.summary()
    assert analysis.summary()["groups"] == analysis.row_count


def test_examine_on_binned_distinct_values_finds_no_equal_rows():
    weights = np.arange(60) + 0.5
    frame = pd.DataFrame({"weight": weights, "status": np.where(weights < 30, "lean", "obese")})
    analysis = examine_file(read_patterns(frame, "status", bins=5), 99)
    assert not analysis.has_equal_rows
    assert not analysis.is_prediction_sensitive_to_duplicates
    assert analysis.as_copies.predicts
    assert analysis.distinct_chance.conclusion is Dependence.STRONG
    assert (analysis.distinct, analysis.summary()["used"]) == (5, ["weight"])
    assert (analysis.separability.conflicting_row_count, analysis.unbinned_conflict_count) == (
        12,
        0,
    )


def test_examine_finds_copies_and_conflicts_before_binning():
    data = make_binned_file()
    data.unbinned[1, 0] = 0
    data.unbinned[[28, 30], 0] = 29
    analysis = examine_file(data)
    assert (analysis.distinct_row_count, analysis.as_copies.group_count) == (58, 57)
    assert analysis.unbinned_conflict_count == 3


def test_examine_on_copied_noise_concludes_differently_under_each_assumption():
    inputs, labels = random_patterns(70, 8, 3, 2, rng=0)
    analysis = examine_table(inputs.repeat(10, axis=0), labels.repeat(10), 99)
    assert analysis.distinct_row_count == 70
    assert analysis.chance.conclusion is Dependence.STRONG
    assert analysis.distinct_chance.conclusion is Dependence.NOT_FOUND
    assert analysis.is_prediction_sensitive_to_duplicates
    assert not analysis.as_copies.predicts
    assert analysis.as_observations.important_sites
    summary = analysis.summary()
    assert summary["p_value"] == 0.01 < 0.05 < summary["distinct_p_value"]
    assert summary["accuracy_error"] > 0.05
    assert summary["used"] == []


def test_examine_on_an_exact_rule_of_four_inputs_predicts_as_observations():
    inputs = np.random.default_rng(0).integers(2, size=(600, 2))
    analysis = examine_table(inputs, inputs.min(axis=1), 200)
    assert analysis.separability.separable
    assert analysis.as_observations.predicts
    assert sorted(analysis.as_observations.important_sites) == [0, 1]
    assert analysis.are_shuffles_separable == [False] * 200
    assert (analysis.rank, analysis.is_rank_exact, analysis.distinct) == (2, True, 4)
    summary = analysis.summary()
    assert (summary["p_value"], summary["row_accuracy"], summary["accuracy"]) == (1 / 201, 1, None)


def test_examine_on_a_rule_of_many_inputs_agrees_under_both_assumptions():
    inputs = np.random.default_rng(0).integers(3, size=(400, 5))
    analysis = examine_table(inputs, inputs[:, 1] == 0, 99)
    assert analysis.has_equal_rows
    assert not analysis.is_prediction_sensitive_to_duplicates
    for inference in (analysis.as_observations, analysis.as_copies):
        assert inference.permutation_test.conclusion is Dependence.STRONG
        assert inference.predicts
        assert inference.important_sites == [1]


def test_examine_on_random_labels_of_few_inputs_finds_only_conflicts():
    analysis = examine_table(*random_patterns(300, 3, 3, 2, rng=0), 20)
    result = analysis.separability
    assert (result.separable, result.conflicting_row_count, len(result.conflicts)) == (
        False,
        300,
        27,
    )
    assert analysis.chance.conclusion is Dependence.NOT_FOUND
    assert not analysis.as_observations.predicts
    assert analysis.as_observations.important_sites == []


@pytest.mark.parametrize(("row_count", "expected"), [(12, True), (100, False)])
def test_is_storage_trivial_only_if_shuffles_are_separable(row_count, expected):
    inputs, _ = random_patterns(row_count, 12, 3, 2, rng=0)
    analysis = examine_table(inputs, inputs[:, 0] == 0, 40)
    assert analysis.separability.separable
    assert analysis.is_separability_trivial is expected


def test_examine_on_four_rows_gives_no_accuracy():
    summary = examine_table([[0], [1], [0], [2]], [0, 1, 0, 1], 5).summary()
    assert summary["accuracy"] is summary["baseline"] is summary["row_accuracy"] is None


def test_examine_returns_the_usual_fit_in_the_original_codes():
    inputs, labels = random_patterns(50, 3, 4, 3, rng=0)
    expected = fit(inputs, labels, q=4, q_out=3)
    usual = examine_table(inputs, labels, 1).usual
    np.testing.assert_allclose(usual.couplings, expected.couplings, atol=1e-4)
    np.testing.assert_allclose(usual.thresholds, expected.thresholds, atol=1e-4)


@settings(max_examples=12)
@given(seeds)
@pytest.mark.parametrize("has_names", [False, True])
@pytest.mark.parametrize("is_binned", [False, True])
def test_examine_ignores_row_order_and_all_names(has_names, is_binned, seed):
    rng = np.random.default_rng(seed)
    # The columns are three sites, the label, the name, and the value within the bin of site 0.
    table = rng.integers([*rng.integers(2, 5, size=4), 15, 3], size=(rng.integers(12, 60), 6))
    table[:2, 3] = 0, 1
    recoded = np.column_stack([rng.permutation(15)[column] for column in rng.permutation(table).T])
    files = []
    for cells in (table, recoded):
        names = list(map(str, cells[:, 4])) if has_names else None
        unbinned = np.column_stack([15 * cells[:, 0] + cells[:, 5], cells[:, 1:4]])
        unbinned = unbinned if is_binned else None
        files.append(make_pattern_file(cells[:, :3], cells[:, 3], names, unbinned=unbinned))
    assert_same_report(*files)


@pytest.mark.parametrize("has_names", [False, True])
def test_examine_is_independent_of_the_thread_count(has_names, run_serial_and_parallel):
    table = families.draw_patients(np.random.default_rng(0), agreement=0.9)
    names = table.names if has_names else None
    serial, parallel = run_serial_and_parallel(
        examine_table, table.inputs, table.labels, names=names
    )
    assert serial.summary() == parallel.summary()
    np.testing.assert_array_equal(serial.chance.shuffled_costs, parallel.chance.shuffled_costs)


def make_arguments():
    return {
        "inputs": [[0], [1]],
        "labels": [0, 1],
        "names": ["a", "b"],
        "unbinned": [[0, 0], [1, 1]],
    }


@pytest.mark.parametrize("name", make_arguments())
def test_examine_rejects_a_masked_array(name):
    arguments = make_arguments()
    arguments[name] = np.ma.array(arguments[name])
    arguments[name][0] = np.ma.masked
    with pytest.raises(InputError, match=f"{name} has masked entries"):
        reports.examine(**arguments, shuffles=1, seed=0)


@pytest.mark.parametrize("name", ["labels", "names", "unbinned"])
def test_examine_rejects_an_argument_of_the_wrong_length(name):
    arguments = make_arguments()
    arguments[name] = arguments[name][:1]
    with pytest.raises(InputError, match=f"{name} must have shape"):
        reports.examine(**arguments, shuffles=1, seed=0)
