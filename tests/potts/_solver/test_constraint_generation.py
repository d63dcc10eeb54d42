import numpy as np
import pytest

from memcap.potts import max_stability
from tests.support import naive
from tests.support.potts import separate_and_verify


@pytest.mark.parametrize("thresholds", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_constraint_generation_matches_a_solve_of_all_rows(monkeypatch, thresholds, seed):
    rng = np.random.default_rng(seed)
    inputs = rng.choice(3, (3000, 12), p=[0.6, 0.39, 0.01])
    labels = naive.fields(rng.normal(size=(12, 3, 3)), inputs).argmax(axis=1)
    kappa = max_stability(inputs, labels, q=3, q_out=3, thresholds=thresholds).kappa
    assert separate_and_verify(inputs, labels, 3, 3, thresholds)
    corrupted = np.where(np.arange(3000) == np.argmax(inputs.sum(axis=1)), labels + 1, labels) % 3
    is_separable = separate_and_verify(inputs, corrupted, 3, 3, thresholds)
    monkeypatch.setattr("memcap.potts._solver.constraint_generation._MIN_ROW_RATIO", 10**6)
    assert is_separable == separate_and_verify(inputs, corrupted, 3, 3, thresholds)
    unreduced = max_stability(inputs, labels, q=3, q_out=3, thresholds=thresholds)
    assert kappa == pytest.approx(unreduced.kappa, rel=1e-8)
