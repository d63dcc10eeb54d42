"""The solver corrects its own errors, so a wrong kernel might only slow it. Test each one."""

from itertools import islice

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from memcap.potts._solver.descent import (
    _find_optimal_step_size,
    compute_max_and_sum,
    generate_iterates,
)
from tests.support.potts import build_constraints, build_dense_matrix
from tests.support.strategies import pattern_sets, seeds


@given(pattern_sets(), st.sampled_from([0, 0.1]), seeds)
def test_generate_iterates_matches_reference_conjugate_gradients(problem, ridge, seed):
    constraints = build_constraints(problem)
    matrix, targets = (
        build_dense_matrix(constraints),
        constraints.get_non_label_mask().astype(float),
    )
    start = np.random.default_rng(seed).normal(size=constraints.w_shape)
    w, direction, previous = start.ravel(), 0, None
    for iterate in islice(generate_iterates(constraints, start, targets, float(ridge)), 3):
        residuals = targets.ravel() - matrix @ w
        violations = np.maximum(residuals, 0)
        descent = violations @ matrix - ridge * w
        np.testing.assert_allclose(iterate.w.ravel(), w, atol=1e-8)
        np.testing.assert_allclose(iterate.gradient.ravel(), -descent, atol=1e-8)
        np.testing.assert_allclose(
            compute_max_and_sum(iterate.violations), [violations.max(), violations.sum()], atol=1e-8
        )
        if descent @ descent < 1e-8:
            break
        beta = 0 if previous is None else descent @ (descent - previous) / (previous @ previous)
        direction, previous = descent + max(beta, 0) * direction, descent
        line = ridge * w @ direction, ridge * direction @ direction
        w = w + _find_optimal_step_size(residuals, matrix @ direction, *line, 2e-16) * direction


@given(
    st.lists(st.tuples(st.integers(-3, 3), st.integers(-3, 3)), min_size=1),
    st.sampled_from([0, 0.5]),
)
def test_optimal_step_size_is_no_worse_than_a_grid_search(pairs, curvature):
    residuals, slopes = np.array(pairs, float).T.copy()

    def compute_loss(t):
        return np.sum(np.maximum(residuals - t * slopes, 0) ** 2) + curvature * (t**2 - t)

    best = _find_optimal_step_size(residuals, slopes, -curvature / 2, curvature, 2e-16)
    assert compute_loss(best) <= min(map(compute_loss, np.linspace(0, 4, 200))) + 1e-12
