"""A result of "not separable" must be true in exact arithmetic."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memcap.potts import ConvergenceError, longest_separable_prefix, random_patterns, separate
from memcap.potts._solver import proof
from memcap.potts.patterns import PatternSet
from tests.support import naive
from tests.support.potts import build_chain, draw_comparisons, draw_decision_list
from tests.support.strategies import any_sets, seeds

BINARY = {"q": 2, "q_out": 2, "thresholds": True}


@pytest.mark.parametrize(
    ("build_set", "solvable_size", "unsolvable_size"),
    [(build_chain, 45, 100), (draw_comparisons, 24, 64), (draw_decision_list, 30, 100)],
)
def test_exponentially_thin_margins_are_never_reported_as_inseparable(
    build_set, solvable_size, unsolvable_size
):
    assert separate(*build_set(solvable_size), **BINARY).separable
    for function in (separate, longest_separable_prefix):
        with pytest.raises(ConvergenceError, match="too thin"):
            function(*build_set(unsolvable_size), **BINARY)


def test_separate_finds_a_witness_despite_a_thin_margin():
    inputs, labels = draw_decision_list(100)
    labels[np.argmax(inputs[:, 0])] ^= 1
    assert not separate(inputs, labels, **BINARY).separable


@settings(max_examples=200)
@given(any_sets, st.booleans(), seeds)
def test_prove_certificate_accepts_only_valid_certificates(problem, thresholds, seed):
    _, labels, _, q_out = problem
    mask = np.arange(q_out)[:, None] != labels
    weights = mask * np.random.default_rng(seed).choice([1, 1, 1e-3], mask.shape)
    if (witness := proof.prove_certificate(PatternSet(*problem, thresholds), weights)) is not None:
        assert not naive.is_separable(*problem, thresholds)
        rows = naive.build_constraint_tensor(*problem, thresholds)
        assert np.abs(np.tensordot(witness.T / witness.sum(), rows)).max() < 1e-10


def draw_dependent_sites(kind):
    rng = np.random.default_rng(0)
    inputs = rng.integers(4, size=(400, 30))
    if kind == "duplicates":
        return np.hstack([inputs % 2, inputs % 2, 1 - inputs[:, :5] % 2, 0 * inputs])
    if kind == "one-hot":
        return np.eye(4, dtype=int)[inputs].reshape(400, -1)
    if kind == "traits of a few species":  # Their dependences have huge denominators.
        return np.hstack([rng.integers(2, size=(30, 60))[rng.integers(30, size=400)], inputs % 2])
    return np.hstack([inputs[:, :3] % 2, rng.integers(2, size=(4, 2000)).repeat(100, axis=0)])


@pytest.mark.parametrize("kind", ["duplicates", "one-hot", "traits of a few species", "wide"])
@pytest.mark.parametrize("thresholds", [False, True])
def test_separate_proves_rank_deficient_sets_inseparable(kind, thresholds):
    inputs = np.unique(draw_dependent_sites(kind), axis=0)
    labels = np.random.default_rng(1).integers(3, size=len(inputs))
    assert not separate(inputs, labels, q=2, q_out=3, thresholds=thresholds).separable


def test_proof_succeeds_with_the_determinant_bound_alone(monkeypatch):
    inputs, labels = random_patterns(200, 60, 2, 3, rng=0)
    longest = longest_separable_prefix(inputs, labels, q=2, q_out=3)
    monkeypatch.setattr(proof, "_bound_min_singular_value", lambda *_: (0, None))
    assert longest_separable_prefix(inputs, labels, q=2, q_out=3) == longest


@given(any_sets, st.booleans())
def test_cholesky_bound_is_below_the_smallest_nonzero_singular_value(problem, thresholds):
    _, labels, _, q_out = problem
    constraints = proof._build_integer_constraints(
        PatternSet(*problem, thresholds), np.ones(q_out, bool)
    )
    active = np.arange(q_out)[:, None] != labels
    values = np.linalg.svd(constraints.build_rows(np.flatnonzero(active)), compute_uv=False)
    assert proof._bound_min_singular_value(constraints, active)[0] < values[values > 1e-9].min()
