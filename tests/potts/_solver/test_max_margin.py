import numpy as np
import pytest
from hypothesis import given, settings

from memcap._utils.exceptions import InputError
from memcap.potts import NotSeparableError, max_stability
from tests.support import naive
from tests.support.potts import assert_in_gauge, compute_margins
from tests.support.strategies import any_sets


@settings(max_examples=200)
@given(any_sets)
def test_max_stability_matches_reference(problem):
    inputs, labels, q, q_out = problem
    if not naive.is_separable(*problem):
        with pytest.raises(NotSeparableError, match="not separable") as caught:
            max_stability(inputs, labels, q=q, q_out=q_out)
        assert caught.value.witness.sum() == pytest.approx(1)
        return
    result = max_stability(inputs, labels, q=q, q_out=q_out)
    n = inputs.shape[1]
    assert result.kappa == pytest.approx(naive.max_stability(*problem), rel=1e-7)
    assert np.sum(result.couplings**2) == pytest.approx(n * (q - 1) * (q_out - 1))
    assert compute_margins(result.couplings, 0, inputs, labels).min() == pytest.approx(
        result.kappa * np.sqrt(n * q * (q - 1))
    )
    assert_in_gauge(result.couplings)


@settings(max_examples=150)
@given(any_sets)
def test_max_stability_with_thresholds_matches_reference(problem):
    inputs, labels, q, q_out = problem
    if not (np.ptp(labels) and naive.is_separable(*problem, True)):
        with pytest.raises(InputError, match=r"not separable|unbounded"):
            max_stability(inputs, labels, q=q, q_out=q_out, thresholds=True)
        return
    result, n = max_stability(inputs, labels, q=q, q_out=q_out, thresholds=True), inputs.shape[1]
    assert result.kappa == pytest.approx(naive.max_stability(*problem, True), rel=1e-6)
    assert np.sum(result.couplings**2) == pytest.approx(n * (q - 1) * (q_out - 1))
    min_margin = compute_margins(result.couplings, result.thresholds, inputs, labels).min()
    assert min_margin == pytest.approx(result.kappa * np.sqrt(n * q * (q - 1)))
    assert_in_gauge(result.couplings)
