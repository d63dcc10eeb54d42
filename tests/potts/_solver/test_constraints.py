import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from memcap.potts import random_patterns
from tests.support.potts import build_constraints, build_dense_matrix
from tests.support.strategies import pattern_sets, seeds


@given(pattern_sets(), st.booleans(), seeds)
def test_matvec_and_rmatvec_match_the_dense_matrix(problem, thresholds, seed):
    rng = np.random.default_rng(seed)
    constraints = build_constraints(problem, thresholds)
    matrix, mask = build_dense_matrix(constraints), constraints.get_non_label_mask()
    w, weights = rng.normal(size=constraints.w_shape), rng.random(mask.shape) * mask
    np.testing.assert_allclose(constraints.matvec(w).ravel(), matrix @ w.ravel(), atol=1e-12)
    weighted_sum = constraints.rmatvec(weights)
    np.testing.assert_allclose(weighted_sum.ravel(), weights.ravel() @ matrix, atol=1e-12)


def test_products_split_into_several_tasks_match_the_dense_matrix(monkeypatch):
    monkeypatch.setattr("memcap.potts._solver.constraints._PRODUCTS_PER_TASK", 1)
    constraints = build_constraints((*random_patterns(200, 4, 3, 3, rng=0), 3, 3))
    matrix = build_dense_matrix(constraints)
    w = np.random.default_rng(0).normal(size=constraints.w_shape)
    product = constraints.rmatvec(constraints.matvec(w))
    np.testing.assert_allclose(product.ravel(), matrix.T @ matrix @ w.ravel())
