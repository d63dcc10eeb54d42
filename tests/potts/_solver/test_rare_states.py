import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcap.potts._solver.rare_states import (
    find_witness_among_common_states,
    presolve_single_class_states,
)
from memcap.potts.patterns import PatternSet
from tests.support import naive
from tests.support.potts import separate_and_verify
from tests.support.strategies import any_sets


@given(any_sets, st.booleans())
def test_separate_with_rare_state_presolve_matches_linear_programming(problem, thresholds):
    inputs, labels, _, q_out = problem
    towns = np.random.default_rng(len(labels)).zipf(1.5, 2 * len(labels)) % 40
    problem = np.column_stack([np.tile(inputs, (2, 1)), towns]), np.tile(labels, 2), 40, q_out
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("memcap.potts._solver.rare_states._MIN_ALPHABET_SIZE", 2)
        assert separate_and_verify(*problem, thresholds) == naive.is_separable(*problem, thresholds)


def test_presolve_single_class_states_keeps_mixed_states_and_the_first_row():
    states = np.append(np.arange(100), 7)
    labels = np.append(np.zeros(100, int), 1)
    reduction = presolve_single_class_states(PatternSet(states[:, None], labels, 100, 2, True))
    assert reduction.patterns.inputs.ravel().tolist() == [0, 7, 7]


def test_probe_common_states_finds_a_witness_among_common_states():
    exclusive_or = [[0, 0], [0, 1], [1, 0], [1, 1]]
    inputs = np.array([[state, 0] for state in range(2, 100)] + exclusive_or)
    labels = np.append(np.zeros(98, int), [0, 1, 1, 0])
    result = find_witness_among_common_states(PatternSet(inputs, labels, 100, 2, True))
    np.testing.assert_allclose(result.witness.sum(axis=1), [0] * 98 + [0.25] * 4)
