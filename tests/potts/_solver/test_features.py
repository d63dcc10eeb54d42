import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from memcap.potts._solver.features import FeatureMap
from memcap.potts.patterns import PatternSet
from tests.support.potts import build_dense_matrix, compute_margins
from tests.support.strategies import any_sets, seeds


@given(any_sets, st.booleans(), seeds)
def test_to_couplings_preserves_the_margins_of_unit_constraints(problem, thresholds, seed):
    feature_map = FeatureMap(PatternSet(*problem, thresholds))
    constraints = feature_map.build_constraints()
    mask = constraints.get_non_label_mask()
    np.testing.assert_allclose(
        np.linalg.norm(build_dense_matrix(constraints), axis=1), mask.ravel()
    )
    w = np.random.default_rng(seed).normal(size=constraints.w_shape)
    margins = compute_margins(*feature_map.to_couplings(w, constraints.scales), *problem[:2])
    np.testing.assert_allclose(margins, constraints.matvec(w).T[mask.T], atol=1e-12)
