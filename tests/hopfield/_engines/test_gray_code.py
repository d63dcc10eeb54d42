import numpy as np

from memcap.hopfield import count_memories


def test_count_memories_is_exact_when_counts_exceed_the_lane_width():
    assert count_memories([np.eye(16, dtype=int) - 1], rule="all").tolist() == [12870]
    disjoint_pairs = np.kron(np.eye(7, dtype=int), [[0, 1], [1, 0]])
    assert count_memories([disjoint_pairs], rule="pairs").tolist() == [64]
