import itertools
from collections import Counter
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from memcap.hopfield import (
    count_memories,
    matrices_holding,
    memory_law,
)
from tests.support import naive
from tests.support.networks import list_all_states


@pytest.mark.parametrize("n", [2, 4, 6])
def test_memory_law_matches_brute_force(n):
    upper_indices = np.triu_indices(n, 1)
    matrices = np.zeros((2 ** len(upper_indices[0]), n, n), int)
    matrices[:, *upper_indices] = list(itertools.product([-1, 1], repeat=len(upper_indices[0])))
    matrices += matrices.swapaxes(1, 2)
    states = list_all_states(n)
    pairs = (states @ matrices * states > 0).all(axis=2).sum(axis=1) // 2
    assert memory_law(n) == {k: Fraction(v, len(pairs)) for k, v in Counter(pairs.tolist()).items()}


@cache
def count_graphs_with_min_degrees(min_degrees):
    """Count them by choosing the neighbours of the first vertex."""
    if not min_degrees:
        return 1
    return sum(
        count_graphs_with_min_degrees(
            tuple(
                sorted(
                    max(min_degree - edge, 0)
                    for min_degree, edge in zip(min_degrees[1:], edges, strict=True)
                )
            )
        )
        for edges in itertools.product([0, 1], repeat=len(min_degrees) - 1)
        if sum(edges) >= min_degrees[0]
    )


@pytest.mark.parametrize("n", [4, 6, 8, 10])
def test_memory_law_mean_matches_a_count_of_graphs(n):
    # All states are alike, and that of all +1 is fixed if most of each row is +1.
    probability = Fraction(count_graphs_with_min_degrees((n // 2,) * n), 2 ** (n * (n - 1) // 2))
    law = memory_law(n)
    assert sum(law.values()) == 1
    assert sum(pairs * mass for pairs, mass in law.items()) == 2 ** (n - 1) * probability


def test_matrices_holding_38_pairs_have_that_count_and_the_known_probability():
    matrices, probabilities = zip(*matrices_holding(10, 38), strict=True)
    assert sum(probabilities) == Fraction(138_600, 2**36)
    assert set(count_memories(matrices)) == {naive.count_memories(matrices[0])["pairs"]} == {38}


@pytest.mark.parametrize(("n", "message"), [(7, "even"), (12, "limit"), (0, "at least")])
def test_memory_law_rejects_invalid_n(n, message):
    with pytest.raises(ValueError, match=message):
        memory_law(n)
