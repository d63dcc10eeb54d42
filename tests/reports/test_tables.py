import numpy as np
import pytest

from memcap import reports
from memcap.potts import random_patterns
from tests.support.report_helpers import examine_file, make_network_file, make_pattern_file


def test_pattern_tables_of_a_separable_set_reproduce_the_scores():
    data = make_pattern_file(*random_patterns(12, 6, 3, 3, rng=0))
    tables = reports.pattern_tables(data, examine_file(data, 1))
    assert list(tables) == ["couplings", "thresholds"]
    couplings = {row[:3]: row[3] for row in tables["couplings"][1:]}
    for states, label in zip(data.inputs, data.labels, strict=True):
        cells = [(data.sites[j], data.states[j][state]) for j, state in enumerate(states)]
        scores = [
            sum(couplings[*cell, name] for cell in cells) - threshold
            for name, threshold in tables["thresholds"][1:]
        ]
        assert np.argmax(scores) == label


def test_pattern_tables_of_a_conflict_identify_its_rows():
    data = make_pattern_file([[1], [0], [0], [0]], ["p", "q", "p", "q"], list("abcd"))
    tables = reports.pattern_tables(data, examine_file(data, 1))
    assert list(tables) == ["best-couplings", "best-thresholds", "errors", "witness"]
    assert tables["errors"][1:] == [(3, "c", "p", "q")]
    assert tables["witness"][1:] == [(1, 2, "b", "q"), (1, 3, "c", "p"), (1, 4, "d", "q")]


def test_network_tables_list_both_tables_by_increasing_energy():
    network = make_network_file([[0, 2], [2, 0]], bias=1, names="ab")
    analysis = reports.examine_network(network, ties="plus", starts=100, rng=0)
    tables = {name: list(rows) for name, rows in reports.network_tables(network, analysis).items()}
    header, *states = tables["fixed-points"]
    assert header == ("energy", "basin", "basin_error", "x1", "x2")
    assert [(row[0], *row[3:]) for row in states] == [(-4, 1, 1), (0, -1, -1)]
    for state, (visits, lower, upper) in zip(states, tables["basins"][1:], strict=True):
        assert state[1] == pytest.approx((visits + 0.5) / 101)
        assert lower < state[1] < upper
    assert tables["neurons"][1:] == [("x1", "a", 1), ("x2", "b", 1)]
