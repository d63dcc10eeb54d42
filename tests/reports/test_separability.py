import itertools

import numpy as np
import pytest

from memcap.potts import random_patterns, separate
from memcap.reports import separability
from memcap.reports.fitting import fit_patterns
from tests.support.report_helpers import make_pattern_set
from tests.support.table_families import draw_one_conflicting_pair


def analyse_table(inputs, labels, unknown_count=0):
    patterns = make_pattern_set(inputs, labels)
    return separability.analyse_separability(patterns, fit_patterns(patterns), unknown_count)


@pytest.mark.parametrize("seed", range(5))
def test_analyse_separability_with_one_conflicting_pair_forces_one_error(seed):
    table = draw_one_conflicting_pair(np.random.default_rng(seed))
    result = analyse_table(table.inputs, table.labels)
    assert (result.separable, result.is_remainder_separable) == (False, True)
    assert (result.conflicts, result.conflicting_row_count) == ([[0, 15]], 2)
    assert len(result.misclassified) == 1
    assert result.are_all_errors_due_to_conflicts


def test_analyse_separability_does_not_blame_a_pair_for_an_exclusive_or():
    result = analyse_table([[0, 0], [0, 1], [1, 0], [1, 1], [2, 2], [2, 2]], [0, 1, 1, 0, 0, 1])
    assert result.is_remainder_separable is False
    assert not result.are_all_errors_due_to_conflicts


def test_analyse_separability_never_loses_to_the_majority_class():
    # Every fit gives the input (1, 1) to the minority class, which has only two fifths of it.
    counts = {(0, 0, 0): 60, (0, 1, 0): 12, (0, 1, 1): 8, (1, 0, 0): 12, (1, 0, 1): 8}
    counts |= {(1, 1, 0): 6, (1, 1, 1): 4}
    table = np.repeat(list(counts), list(counts.values()), axis=0)
    result = analyse_table(table[:, :2], table[:, 2])
    assert len(result.misclassified) == result.min_error_count == 20
    assert not result.model.couplings.any()


def test_analyse_separability_finds_the_one_exception_to_a_rule():
    inputs = np.array(list(itertools.product(range(2), repeat=9)))
    result = analyse_table(inputs, (inputs.sum(axis=1) > 6) ^ (np.arange(512) == 3))
    assert (result.misclassified.tolist(), result.predicted.tolist()) == ([3], [0])


@pytest.mark.parametrize("unknown_count", [51, 5000])
def test_analyse_separability_above_capacity_gives_an_inseparable_witness(unknown_count):
    inputs, labels = random_patterns(130, 50, 2, 2, rng=0)
    result = analyse_table(inputs, labels, unknown_count)
    assert (result.separable, result.conflicts) == (False, [])
    rows = result.witness
    assert not separate(inputs[rows], labels[rows], q=2, q_out=2, thresholds=True).separable


def test_analyse_separability_uses_the_solver_if_every_fit_errs(monkeypatch):
    monkeypatch.setattr(separability, "_SMALL_RIDGES", ())
    patterns = make_pattern_set([[0]] * 30 + [[1]], [0] * 30 + [1])
    model = fit_patterns(patterns)
    assert separability._count_errors(model, patterns) == 1
    result = separability.analyse_separability(patterns, model, 2)
    assert result.separable is True
    assert separability._count_errors(result.model, patterns) == len(result.misclassified) == 0


def test_analyse_separability_is_undecided_if_the_solver_is(monkeypatch):
    monkeypatch.setattr(separability, "try_separate", lambda _: None)
    result = analyse_table(*random_patterns(100, 20, 2, 2, rng=0))
    assert (result.separable, result.witness) == (None, [])
    assert len(result.misclassified) > 0
