import tracemalloc

import numpy as np
import pytest
from scipy.sparse import block_diag, csr_array

from memcap.hopfield import TooLargeError, fixed_points, random_matrices, tie_counts
from tests.support.networks import make_chain


def test_empty_component_gives_empty_result_despite_a_huge_product():
    pair, frustrated = [[0, 1], [1, 0]], np.eye(3) - 1
    assert fixed_points(block_diag([pair] * 60 + [frustrated]), ties="strict").shape == (0, 123)


def test_empty_component_gives_empty_result_despite_an_oversized_component(monkeypatch):
    monkeypatch.setattr("memcap.hopfield.enumeration._MAX_RESULT_BYTES", 2**12)
    oversized, unsatisfiable = np.eye(10) - 1, np.eye(11) - 1
    assert len(fixed_points(block_diag([oversized, unsatisfiable]), ties="strict")) == 0
    with pytest.raises(TooLargeError, match="too many"):
        fixed_points(block_diag([oversized, -unsatisfiable]), ties="strict")


def test_fixed_points_raises_past_the_size_work_and_memory_limits(monkeypatch):
    with pytest.raises(TooLargeError, match="limit of 1 to 10,000"):
        fixed_points(csr_array((10**6, 10**6)))
    with pytest.raises(TooLargeError, match=r"100 connected neurons would take about .* years"):
        fixed_points(random_matrices(1, 100, rng=0)[0])
    monkeypatch.setattr("memcap.hopfield.enumeration._MAX_RESULT_BYTES", 2**24)
    for matrix in (np.eye(40) - 1, np.zeros((200, 200))):
        with pytest.raises(TooLargeError, match="too many to list"):
            fixed_points(matrix, ties="weak")


@pytest.mark.parametrize("n", [5000, 10_000])
def test_deep_search_raises_before_it_uses_512_mib(n):
    chain = make_chain(np.ones(n - 1))
    tracemalloc.start()
    with pytest.raises(TooLargeError):
        fixed_points(chain, ties="weak")
    counts = tie_counts(chain, None, "strict", 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**29
    assert counts["weak"] is None
