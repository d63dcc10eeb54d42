"""The wording of conclusions. The other tests check the conclusions themselves."""

from dataclasses import replace

import numpy as np
import pytest

from memcap import reports
from memcap.potts import random_patterns
from memcap.reports.pattern_analysis import Inference
from memcap.reports.permutation_test import PermutationTest
from tests.support.report_helpers import examine_file, make_binned_file, make_pattern_file
from tests.support.table_families import draw_patients


def format_report(data, analysis=None):
    analysis = analysis or examine_file(data, 99)
    details = reports.storage_details(analysis) + reports.prediction_details(analysis)
    return "\n".join(reports.answers(data, analysis) + details)


@pytest.mark.parametrize(
    ("extreme_count", "shuffles", "group_count", "expected"),
    [
        (0, 99, None, "Hardly: the labels depend on the sites. 0 of 99 shuffles fitted as well"),
        (0, 50, None, "Not in this run: more shuffles are needed for a smaller p."),
        (2, 200, None, "Possibly: there is weak evidence"),
        (1, 5, None, "Undecided: there were too few shuffles"),
        (10, 200, None, "Yes: nothing was found"),
        (0, 99, 30, "0 of 99 shuffles between groups showed as strong a dependence"),
        (0, 99, 4, "Undecided: there are too few groups to tell. The test takes at least 5"),
    ],
)
def test_answers_words_each_dependence(extreme_count, shuffles, group_count, expected):
    data = make_pattern_file([[0], [1]], [0, 1])
    costs = np.repeat([0.5, 0.6], [extreme_count, shuffles - extreme_count])
    inference = Inference(2, PermutationTest(0.5, costs, group_count), None, [])
    analysis = replace(examine_file(data, 1), as_observations=inference, as_copies=inference)
    assert expected in reports.answers(data, analysis)[1]


def test_answers_gives_agreeing_conclusions_once():
    inputs = np.random.default_rng(0).integers(3, size=(400, 5))
    text = format_report(make_pattern_file(inputs, inputs[:, 1] == 0))
    assert "stored? Yes." in text
    assert "predict? Yes. On held-out rows it is right 100" in text
    assert "use? 1 site of 5: s1." in text
    assert text.count("This assumes that unequal rows are independent.") == 3
    assert "If equal rows" not in text


def test_answers_gives_differing_conclusions_with_their_conditions():
    inputs, labels = random_patterns(70, 8, 3, 2, rng=0)
    text = format_report(make_pattern_file(inputs.repeat(10, axis=0), labels.repeat(10)))
    assert text.count("? That depends on why some rows are equal.") == 3
    assert "separate observations, the labels depend on the sites." in text
    assert "copies of one, which leaves 70 rows, nothing was found" in text
    assert "separate observations, it predicts." in text
    assert "copies of one, it is not clearly better than the baseline." in text
    assert "copies of one, that is not shown." in text


def test_answers_states_whether_names_were_grouped():
    table = draw_patients(np.random.default_rng(0))
    data = make_pattern_file(table.inputs, table.labels, table.names)
    grouped = format_report(data)
    assert grouped.count("with different names are independent (30 groups).") == 3
    assert "shuffled between names" in grouped
    ungrouped = format_report(data, reports.examine(data.inputs, data.labels, shuffles=5, seed=0))
    assert ungrouped.count("are independent, even those that share a name.") == 3
    assert "shuffled over all the rows" in ungrouped


def test_answers_states_whether_rows_were_compared_before_binning():
    data = make_binned_file()
    text = format_report(data)
    assert "predict? Yes." in text
    assert text.count("This assumes that the rows are independent.") == 3
    assert "The binning causes these conflicts" in text

    text = format_report(data, reports.examine(data.inputs, data.labels, shuffles=5, seed=0))
    assert "Rows are compared after binning." in text
    assert "The binning causes" not in text

    data.unbinned[30, 0] = 29
    text = format_report(data)
    assert "Rows are compared before binning." in text
    assert "The binning causes some: before it, 2 rows were in conflict." in text


@pytest.mark.parametrize(("names", "unit"), [(None, "row"), (list("aabc"), "group")])
def test_answers_on_too_small_a_table_names_the_unit(names, unit):
    text = format_report(make_pattern_file([[0], [1], [0], [2]], [0, 1, 0, 1], names))
    assert f"{unit}s, too few can be held out to tell." in text
    assert f"There are too few {unit}s to tell." in text


def test_answers_says_if_the_solver_is_undecided():
    data = make_pattern_file([[0], [0]], [0, 1])
    analysis = examine_file(data, 1)
    analysis = replace(analysis, separability=analysis.separability._replace(separable=None))
    assert "The solver could not decide" in reports.answers(data, analysis)[0]


@pytest.mark.parametrize(
    ("inputs", "labels", "expected"),
    [
        ([[0], [0]], [0, 1], "Without them, no row is left."),
        ([[0], [0], [1]], [0, 1, 1], "1 row can be stored. The conflicts are the only obstacle"),
        ([[0], [0], [1]], [0, 1, 1], "The best couplings found miss 1 of 3 rows, and store the"),
        ([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0], "not show that those rows are at fault"),
        ([[0], [0], [1], [2]], [0, 0, 1, 1], "the load is 2.00 rows for each. Large random tables"),
        ([[0], [1], [2]], [0, 1, 1], "load is 1.50 rows for each.\n"),
        ([[0], [1], [2]], [0, 1, 1], "99 of 99 sets can be stored. So storing a table like this"),
    ],
)
def test_storage_details_describes_the_load_and_the_obstruction(inputs, labels, expected):
    assert expected in format_report(make_pattern_file(inputs, labels))


def test_what_was_read_lists_the_encoding_and_everything_omitted():
    data = replace(
        make_binned_file(),
        origin="Windows-1252 text",
        skipped=[1, 2],
        unlabelled=[3],
        states=[["", "a", "b", "c", "d"]],
    )
    assert reports.what_was_read(data, 5) == [
        "The cells come from Windows-1252 text.",
        "There are 60 rows, with 5 distinct inputs after binning.",
        "The column of labels is y.",
        "It has 2 classes: 0 (30), 1 (30).",
        "The input is 1 site: s0.",
        "Binned columns: s0.",
        "Left out as a title, as a comment or by skip_rows: rows 1, 2.",
        "Left out for want of a label: row 3.",
        "The sites have 12 empty cells. Empty is a state of its own.",
    ]
