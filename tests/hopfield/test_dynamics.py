import itertools
import tracemalloc

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import chisquare

from memcap.hopfield import (
    TIES,
    TooLargeError,
    dynamics,
    fixed_points,
    random_matrices,
    settle,
)
from tests.support.networks import make_chain
from tests.support.strategies import networks, seeds, symmetrize


@given(networks(), seeds, st.booleans())
def test_settle_matches_reference(network, seed, in_tenths):
    matrix, bias, ties = network
    if in_tenths:
        matrix = random_matrices(1, len(matrix), 3, rng=seed)[0]
        bias = np.sign(bias)
    arguments = (matrix / 10, bias / 10) if in_tenths else (matrix, bias)
    matrix, bias = matrix.astype(object), bias.astype(object)
    assume(max(np.abs(matrix).sum(axis=1) + np.abs(bias)) < 2**63)
    start = np.random.default_rng(seed + 1).choice([-1, 1], len(matrix))
    state, previous, rng = start.astype(object), None, np.random.default_rng(seed)
    while (current := state.tolist()) != previous:
        previous = current
        for i in rng.permuted(np.arange(len(matrix))):
            if (field := matrix[i] @ state + bias[i]) or ties == "plus":
                state[i] = 1 if field >= 0 else -1
    assert settle(arguments[0], start, rng=seed, bias=arguments[1], ties=ties).tolist() == current


def test_settle_from_many_states_reaches_every_fixed_point():
    matrix = 0.1 * random_matrices(1, 8, 2, rng=1)[0]
    ends = settle(matrix, np.random.default_rng(0).choice([-1, 1], (70_000, 8)), rng=0)
    np.testing.assert_array_equal(np.unique(ends, axis=0), fixed_points(matrix))


@pytest.fixture
def force_sparse(monkeypatch):
    monkeypatch.setattr(dynamics, "_MAX_SIZE_ALWAYS_DENSE", 0)
    monkeypatch.setattr(dynamics, "_MAX_SPARSE_DENSITY", 2)


def get_sparse_update_order(seed, sweep, n):
    """Return the neurons sorted by bits 14 to 35 of their outputs from SplitMix64."""
    keys = []
    for neuron in range(n):
        bits = (seed + (sweep * 2**36 + neuron) * 0x9E3779B97F4A7C15) % 2**64
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        keys.append((bits ^ bits >> 31) % 2**36 >> 14)
    return np.argsort(keys, kind="stable")


@pytest.mark.usefixtures("force_sparse")
@pytest.mark.parametrize("ties", TIES)
@pytest.mark.parametrize("is_gaussian", [False, True])
def test_settle_on_sparse_networks_matches_full_sweeps(is_gaussian, ties):
    n = 40
    for seed in range(20):
        rng = np.random.default_rng(seed)
        entries = rng.normal(size=(n, n)) if is_gaussian else rng.integers(-2, 3, (n, n))
        matrix = symmetrize(entries * (rng.random((n, n)) < 0.2))
        bias = rng.integers(-1, 2, n)
        state = rng.choice([-1, 1], n)
        result = settle(matrix, state, rng=seed, bias=bias, ties=ties)

        order_seed = int(np.random.default_rng(seed).integers(2**63))
        for sweep in itertools.count():
            previous = state.copy()
            for i in get_sparse_update_order(order_seed, sweep, n):
                field = matrix[i] @ state + bias[i]
                if field or ties == "plus":
                    state[i] = 1 if field >= 0 else -1
            if np.array_equal(state, previous):
                break
        np.testing.assert_array_equal(result, state)


@pytest.mark.usefixtures("force_sparse")
def test_settle_on_sparse_networks_uses_uniform_orders():
    # From all +1, the first neuron to be updated is the only one that flips.
    final_states = settle(np.eye(5) - 1, np.ones((5000, 5)), rng=0, bias=3)
    assert np.all(final_states.sum(axis=1) == 3)
    assert chisquare((final_states < 0).sum(axis=0)).pvalue > 1e-6


def test_settle_aligns_a_long_chain_without_a_dense_matrix():
    chain = make_chain(np.arange(1, 5000))
    states = np.random.default_rng(0).choice([-1, 1], (4, 5000))
    settle(chain, states[0], rng=0)  # Compile outside the measurement.
    tracemalloc.start()
    final_states = settle(chain, states, rng=0)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.abs(final_states.sum(axis=1)).tolist() == [5000] * 4
    assert peak_bytes < 5000**2


def test_settle_rejects_fields_beyond_int64():
    with pytest.raises(TooLargeError, match="overflow int64"):
        settle([[0, 2**63], [2**63, 0]], [1, -1], rng=0)
