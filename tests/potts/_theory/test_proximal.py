"""The proximal steps, against reference implementations."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import nnls
from scipy.special import softmax

from memcap.potts import ConvergenceError
from memcap.potts._theory import proximal

seeds = st.integers(0, 2**32)
# Integers, so that fields often tie.
tied_fields = st.lists(st.integers(-3, 3), min_size=2, max_size=10)


def compute_reference_projection(constraints, margins, metric):
    """Return the r that minimises r @ metric @ r subject to constraints @ r + margins >= 0."""
    unit_steps = np.linalg.solve(metric, constraints.T)
    factor = np.linalg.cholesky(constraints @ unit_steps)
    multipliers, _ = nnls(factor.T, -np.linalg.solve(factor, margins))
    return unit_steps @ multipliers


@given(seeds, st.integers(2, 6), st.sampled_from([0, 1]))
@settings(max_examples=60)
def test_piecewise_projection_matches_nnls_in_every_region(seed, class_count, threshold_scale):
    rng = np.random.default_rng(seed)
    m = class_count - 1
    a = rng.normal(size=(class_count, m))
    b = threshold_scale * rng.normal(size=class_count)
    factor = rng.normal(size=(m, m))
    metric = factor @ factor.T + 0.1 * np.eye(m)
    piecewise_step = proximal.compute_min_norm_step_by_region(a, b, metric)
    # With no thresholds, every field ties at the origin.
    for u in (rng.normal(size=m), np.zeros(m)):
        for label in range(class_count):
            constraints = np.delete(a[label] - a, label, axis=0)
            margins = constraints @ u + np.delete(b[label] - b, label)
            expected = compute_reference_projection(constraints, margins, metric)
            is_inside = (piecewise_step.face_normals @ u + piecewise_step.offsets >= 0).all(axis=1)
            is_inside &= piecewise_step.labels == label
            assert is_inside.any() == (margins.min() <= 0)
            for r in (piecewise_step.jacobians @ u + piecewise_step.intercepts)[is_inside]:
                assert r == pytest.approx(expected, rel=1e-4, abs=1e-6)


@given(tied_fields, st.sampled_from([0, 1, 2.5]))
def test_projection_step_matches_nnls_with_tied_fields(fields, margin):
    h = np.array(fields, dtype=float)
    identity = np.eye(len(h))
    constraints = identity[0] - identity[1:]
    expected = compute_reference_projection(constraints, constraints @ h - margin, identity)
    assert proximal.compute_margin_projection_step(h[:, None], margin)[:, 0] == pytest.approx(
        expected, abs=1e-9
    )


@given(tied_fields, st.sampled_from([0.01, 1, 1000]), st.sampled_from([0.01, 1, 1000]))
def test_softmax_step_satisfies_stationarity(fields, scale, susceptibility):
    h = scale * np.array(fields, dtype=float)
    step = proximal.compute_softmax_proximal_step(h[:, None], susceptibility)[:, 0]
    negative_gradient = np.eye(len(h))[0] - softmax(h + step)
    assert step / susceptibility == pytest.approx(negative_gradient, abs=1e-7)


def test_softmax_step_raises_at_iteration_limit(monkeypatch):
    monkeypatch.setattr(proximal, "_MAX_NEWTON_ITERATIONS", 1)
    with pytest.raises(ConvergenceError, match="did not converge"):
        proximal.compute_softmax_proximal_step(np.zeros((3, 1)), 1.0)
