import numpy as np
import pytest
from hypothesis import given, settings
from scipy.sparse import coo_array, csr_array, csr_matrix

from memcap.hopfield import TIES, fixed_points, random_matrices, tie_counts
from memcap.hopfield._engines import dispatch
from tests.support import naive
from tests.support.networks import ENGINES, enumerate_with_engine
from tests.support.strategies import build_torus, networks


@settings(max_examples=500)
@given(networks())
def test_fixed_points_matches_reference_with_either_engine(network):
    matrix, bias, ties = network
    expected = naive.fixed_points(*network)
    for engine in ENGINES:
        assert enumerate_with_engine(engine, matrix, bias, ties=ties).tolist() == expected


def test_fixed_points_accepts_sparse_empty_and_duplicate_entries():
    matrix = random_matrices(1, 9, 1, rng=0, allow_zero=True)[0]
    assert fixed_points(csr_matrix(matrix)).tolist() == naive.fixed_points(matrix)
    assert fixed_points(csr_array((44, 44))).tolist() == [[1] * 44]
    duplicate_entries = coo_array(([1, -2, -1, 0], ([0, 0, 1, 1], [1, 1, 0, 1])))
    assert fixed_points(duplicate_entries).tolist() == [[-1, 1], [1, -1]]


def test_fixed_points_of_a_lattice_match_brute_force_under_each_tie_rule():
    matrix = build_torus(4, 5) * random_matrices(1, 20, rng=0)[0]
    states = 1 - 2 * (np.arange(2**20)[:, None] >> np.arange(20) & 1).astype(np.float32)
    fields = states @ matrix.astype(np.float32)
    counts = [naive.is_stable(states, fields, ties).all(axis=1).sum() for ties in TIES]
    assert [len(fixed_points(matrix, ties=ties)) for ties in TIES] == counts
    assert counts[2] < counts[0] < counts[1]


def test_tie_counts_gives_none_past_its_work_budget():
    with_ties = random_matrices(1, 51, rng=0)[0]  # Each enumeration would take minutes.
    assert tie_counts(with_ties, None, "plus", 7) == {"plus": 7, "weak": None, "strict": None}
    without_ties = random_matrices(1, 52, rng=0)[0]
    assert set(tie_counts(without_ties, None, "plus", 7).values()) == {7}


@given(networks(max_neuron_count=6))
def test_tie_counts_matches_reference(network):
    matrix, bias, ties = network
    expected = {rule: len(naive.fixed_points(matrix, bias, rule)) for rule in TIES}
    assert tie_counts(matrix, bias, ties, expected[ties]) == expected


def test_tie_counts_propagates_unexpected_errors(monkeypatch):
    def raise_value_error(*_):
        raise ValueError("a bug")

    monkeypatch.setattr(dispatch, "split_into_components", raise_value_error)
    with pytest.raises(ValueError, match="a bug"):
        tie_counts(np.eye(3) - 1, None, "plus", 3)
