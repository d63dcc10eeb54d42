import numpy as np

from memcap.hopfield import count_memories, fixed_points, random_matrices
from tests.support.networks import make_chain


def test_fixed_points_solves_large_networks_by_propagation():
    chain = make_chain(np.ones(9999))
    assert fixed_points(chain, ties="strict").sum(axis=1).tolist() == [-10_000, 10_000]
    assert count_memories([chain.tocsr()[:200, :200].toarray()], rule="pairs").tolist() == [1]
    dense, target = random_matrices(1, 200, rng=0)[0], np.arange(200) % 3 - 0.5
    assert fixed_points(dense, 500 * target).tolist() == [np.sign(target).tolist()]
