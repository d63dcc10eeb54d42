from dataclasses import replace

import numpy as np
import pytest

from memcap.potts import (
    Separation,
)
from memcap.potts._solver.presolve import (
    Reduction,
    merge_absent_classes,
    remove_duplicate_rows,
    solve_with_presolve,
)
from memcap.potts.patterns import PatternSet

PATTERNS = PatternSet(np.array([[0], [1], [0], [1]]), np.array([3, 1, 3, 1]), 2, 5)


@pytest.mark.parametrize("has_early_exit", [False, True])
def test_solve_with_presolve_runs_steps_in_order_and_postsolves_in_reverse(has_early_exit):
    calls = []

    def drop_first_row(patterns):
        calls.append(f"presolve {len(patterns)}")

        def record_postsolve(result):
            calls.append(f"postsolve {len(patterns)}")
            return result

        return Reduction(patterns.take(slice(1, None)), record_postsolve)

    def record_solve(patterns):
        calls.append(f"solve {len(patterns)}")
        return Separation(False)

    steps = [drop_first_row, drop_first_row]
    if has_early_exit:
        steps += [record_solve, drop_first_row]
    solve_with_presolve(PATTERNS, steps, record_solve)
    assert calls == ["presolve 4", "presolve 3", "solve 2", "postsolve 3", "postsolve 4"]


def test_remove_duplicate_rows_keeps_the_first_occurrences():
    assert remove_duplicate_rows(PATTERNS).patterns.inputs.tolist() == [[0], [1]]


def test_remove_duplicate_rows_returns_a_witness_for_conflicting_labels():
    result = remove_duplicate_rows(replace(PATTERNS, labels=np.array([3, 1, 3, 4])))
    expected = np.zeros((4, 5))
    expected[1, 4] = expected[3, 1] = 0.5
    np.testing.assert_array_equal(result.witness, expected)


def test_merge_absent_classes_keeps_one_representative():
    merged = merge_absent_classes(PATTERNS).patterns
    assert (merged.q_out, merged.labels.tolist()) == (3, [2, 1, 2, 1])
