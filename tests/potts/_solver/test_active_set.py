import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from memcap.potts._solver.active_set import solve_by_active_set
from tests.support import naive
from tests.support.potts import build_constraints
from tests.support.strategies import any_sets


@given(any_sets, st.booleans())
def test_solve_by_active_set_matches_linear_programming(problem, thresholds):
    constraints = build_constraints(problem, thresholds)
    result = solve_by_active_set(constraints, np.zeros(constraints.w_shape))
    if naive.is_separable(*problem, thresholds):
        assert constraints.matvec(result.w)[constraints.get_non_label_mask()].min() > 0.5
    else:
        assert result.certificate.max() == 1
        np.testing.assert_allclose(constraints.rmatvec(result.certificate), 0, atol=1e-10)
