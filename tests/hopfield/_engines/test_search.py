import numpy as np
import pytest

from memcap.hopfield import TIES, random_matrices
from memcap.hopfield._engines import dispatch, search
from memcap.hopfield._engines.components import split_into_components
from memcap.hopfield.integer_weights import build_network
from tests.support.networks import enumerate_with_engine


@pytest.mark.parametrize("ties", TIES)
def test_search_split_into_subtrees_matches_mitm(monkeypatch, run_serial_and_parallel, ties):
    monkeypatch.setattr(search, "_WORK_PER_TASK", 3000)
    monkeypatch.setattr(search, "_STATES_PER_TASK", 3)
    monkeypatch.setattr(search, "_LEVELS_PER_TASK", 1)
    monkeypatch.setattr(dispatch, "_MAX_FIRST_STAGE_WORK", 100)
    matrix = random_matrices(1, 21, 2, rng=0, allow_zero=True)[0]
    for states in run_serial_and_parallel(enumerate_with_engine, "search", matrix, ties=ties):
        np.testing.assert_array_equal(states, enumerate_with_engine("mitm", matrix, ties=ties))


def test_work_estimate_is_within_a_factor_of_two():
    _, (component,) = split_into_components(
        build_network(random_matrices(1, 22, rng=0)[0], None, "plus")
    )
    backtracking = search.Search(component, 1)
    backtracking.update_work_estimate(budget=10**6)
    list(backtracking.run_rounds(max_work=1e15, max_bytes=1e15))
    assert 0.5 < backtracking.remaining_work / backtracking.work < 2
