import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from memcap.potts._solver.hessian import Hessian
from tests.support.potts import build_constraints, build_dense_matrix
from tests.support.strategies import pattern_sets, seeds


@given(pattern_sets(), st.booleans(), seeds)
def test_hessian_solve_matches_a_dense_solve_as_the_active_set_changes(problem, thresholds, seed):
    rng = np.random.default_rng(seed)
    constraints = build_constraints(problem, thresholds)
    matrix, mask = build_dense_matrix(constraints), constraints.get_non_label_mask()
    vector = rng.normal(size=constraints.w_shape)
    vector -= vector.mean(axis=0)
    hessian = Hessian(constraints)
    active = mask & (rng.random(mask.shape) < 0.5)
    for ridge in (0.1, 0.1, 0.1, 0.1, 0.3):
        rows = matrix[active.ravel()]
        expected = np.linalg.solve(rows.T @ rows + ridge * np.eye(vector.size), vector.ravel())
        np.testing.assert_allclose(
            hessian.solve(active, vector, ridge).ravel(), expected, atol=1e-9
        )
        active = active ^ (mask & (rng.random(mask.shape) < 0.1))
