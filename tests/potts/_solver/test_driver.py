import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits

from memcap.potts import ConvergenceError, separate
from memcap.potts._solver.driver import FeasibilitySolver
from memcap.potts.patterns import PatternSet
from tests.support import naive
from tests.support.potts import draw_patterns_at_load, find_and_verify_prefix, separate_and_verify
from tests.support.strategies import any_sets


@given(any_sets, st.booleans())
def test_solve_prefix_returns_a_solution_or_a_certificate(problem, thresholds):
    solver = FeasibilitySolver(PatternSet(*problem, thresholds))
    result = solver.solve_prefix(len(solver.patterns))
    constraints = solver.constraints
    if naive.is_separable(*problem, thresholds):
        assert constraints.matvec(result.w)[constraints.get_non_label_mask()].min() > 0.1
    else:
        assert result.certificate.min() >= 0
        assert result.certificate.max() == 1
        np.testing.assert_allclose(constraints.rmatvec(result.certificate), 0, atol=1e-10)


@pytest.mark.parametrize("relative_load", [0.9, 0.99, 1.1, 9])
def test_solver_falls_back_to_the_active_set_method_without_newton_steps(
    monkeypatch, relative_load
):
    monkeypatch.setattr("memcap.potts._solver.driver._MAX_STEPS_PER_DAMPING", 0)
    problem = draw_patterns_at_load(100, 2, 3, relative_load, 0)
    assert separate_and_verify(*problem) == naive.is_separable(*problem)


def test_solver_decides_thin_margins_of_digits_without_the_fallback(monkeypatch):
    monkeypatch.setattr("memcap.potts._solver.active_set.MAX_UNKNOWN_COUNT", 0)
    rng, (pixels, digits) = np.random.default_rng(12), load_digits(return_X_y=True)
    inputs, labels = rng.permutation(pixels.astype(int) * 3 // 17), rng.permutation(digits)
    find_and_verify_prefix(inputs, labels, 3, 10)


def test_solver_raises_at_the_iteration_limits(monkeypatch):
    monkeypatch.setattr("memcap.potts._solver.driver._MAX_STEPS_PER_DAMPING", 0)
    monkeypatch.setattr("memcap.potts._solver.active_set._MAX_OUTER_ITERATIONS", 0)
    inputs, labels, q, q_out = draw_patterns_at_load(100, 2, 3, 0.99, 0)
    with pytest.raises(ConvergenceError):
        separate(inputs, labels, q=q, q_out=q_out)
