from dataclasses import replace

import numpy as np
import pytest

from memcap import reports
from memcap.hopfield import enumeration
from memcap.reports.network_text import _format_percent_bounds
from tests.support.report_helpers import make_network_file

PAIR = make_network_file([[0, 1], [1, 0]])


def examine_pair(starts=2):
    return reports.examine_network(PAIR, ties="plus", starts=starts, rng=0)


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((2, 2, 2), "the three rules for ties agree"),
        ((2, 4, 0), "matters: there are 2 with plus, 4 with weak and 0 with strict."),
        ((2, 4, 0), "+1 with plus, leaves the neuron as it is with weak, and rules the state out"),
        ((2, None, 0), "matters: there are 2 with plus and 0 with strict. With weak they were not"),
        ((2, None, None), "It is not known whether the rule for ties matters: there are 2 with"),
    ],
)
def test_network_answers_describes_the_tie_rules(counts, expected):
    counts_by_rule = dict(zip(("plus", "weak", "strict"), counts, strict=True))
    analysis = replace(examine_pair(), counts_by_rule=counts_by_rule)
    assert expected in reports.network_answers(analysis)[1]


def test_network_answers_states_the_actual_budget_of_tie_counts():
    analysis = replace(examine_pair(), counts_by_rule={"plus": 2, "weak": None, "strict": 0})
    seconds = enumeration._MAX_SUPPLEMENTARY_WORK / enumeration.WORK_PER_SECOND
    mebibytes = enumeration._MAX_SUPPLEMENTARY_BYTES // 2**20
    expected = f"budget of about {seconds:g} seconds of work on one core, or {mebibytes} MiB."
    assert expected in reports.network_answers(analysis)[1]


def test_network_answers_gives_the_counts_the_energy_and_the_basin_bounds():
    analysis = examine_pair()
    analysis = replace(analysis, basins=analysis.basins._replace(largest=(0.12345, 0.6781)))
    counts, _, basin = reports.network_answers(analysis)
    assert "2 fixed points in all" in counts
    assert "1 distinct, of which 1 is a pair" in counts
    assert "fixed point is -1. The largest basin holds between 12.3% and 67.9%" in basin


@pytest.mark.parametrize(
    ("bounds", "expected"), [((0.129, 0.131), ("12%", "14%")), ((0.07, 0.07), ("7%", "7%"))]
)
def test_format_percent_bounds_rounds_outwards(bounds, expected):
    assert _format_percent_bounds(*bounds, digits=2) == expected


@pytest.mark.parametrize(("starts", "separator"), [(20, " to "), (400, "±")])
def test_lowest_states_gives_bounds_only_for_few_visits(starts, separator):
    _, *rows = reports.lowest_states(examine_pair(starts))
    assert [(energy, state) for energy, _, state in rows] == [("-1", "−−"), ("-1", "++")]
    assert all(separator in basin for _, basin, _ in rows)


def test_about_basins_counts_the_starts_and_the_fixed_points_reached():
    text = reports.about_basins(examine_pair(100))
    assert text.startswith("We followed 100 random states. They reached 2 of 2 fixed points.")


def test_about_random_matrices_excludes_equal_counts():
    (text,) = reports.about_random_matrices(examine_pair(), {"x": np.array([1, 2, 2, 3, 4])})
    assert "Of 5 random matrices with x, 1 have fewer fixed points and 2 have more." in text


def test_network_read_includes_the_names_the_bias_and_the_notes():
    network = make_network_file([[0, -2], [-2, 0]], 3, "ab", ["It is Windows-1252 text."])
    assert reports.network_read(network) == [
        "The matrix is 2 by 2, with entries from -2 to 0.",
        "Its neurons are, in order: a, b.",
        "The bias runs from 3 to 3.",
        "It is Windows-1252 text.",
    ]


@pytest.mark.parametrize(("n", "expected"), [(28, "no bias"), (29, "past 28 neurons, 200 random")])
def test_why_no_comparison_gives_the_applicable_reason(n, expected):
    assert expected in reports.why_no_comparison(make_network_file(np.zeros((n, n)), bias=1))
