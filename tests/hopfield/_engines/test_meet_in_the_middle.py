import numpy as np
import pytest

from memcap.hopfield import count_memories
from tests.support.networks import enumerate_with_engine
from tests.support.strategies import symmetrize


@pytest.mark.parametrize("seed", range(12))
def test_mitm_with_several_chunks_and_blocks_matches_gray_code(monkeypatch, seed):
    monkeypatch.setattr("memcap.hopfield._engines.meet_in_the_middle.CHUNK_BITS", [3, 13][seed % 2])
    monkeypatch.setattr("memcap.hopfield._engines.bound_tables.CHUNK_BITS", [3, 13][seed % 2])
    monkeypatch.setattr(
        "memcap.hopfield._engines.meet_in_the_middle._MAX_LOW_SIZE", [9, 5][seed % 2]
    )
    rng, n = np.random.default_rng(seed), 17 + seed % 3
    distributions = [
        rng.choice([-1, 1], (n, n)),
        rng.normal(size=(n, n)),
        rng.standard_cauchy((n, n)),
    ]
    matrix = symmetrize(
        distributions[seed // 4] * (rng.random((n, n)) < [1, 1, 0.2, 0.2][seed % 4])
    )
    states = enumerate_with_engine("mitm", matrix)
    assert np.all((states @ matrix >= 0) == (states > 0))
    assert len(np.unique(states, axis=0)) == count_memories([matrix] * 32, rule="all")[0]
    assert len(states) == count_memories([matrix], rule="all")[0]
