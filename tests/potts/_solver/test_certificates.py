from dataclasses import replace

import numpy as np
import pytest

from memcap.potts import (
    ConvergenceError,
    longest_separable_prefix,
    max_stability,
    separate,
)
from memcap.potts._solver.certificates import verify_inseparability_witness, verify_margins
from memcap.potts._solver.features import FeatureMap
from memcap.potts.patterns import PatternSet
from tests.support.potts import draw_patterns_at_load


@pytest.mark.parametrize("function", [separate, max_stability, longest_separable_prefix])
@pytest.mark.parametrize("fault", ["couplings", "witness"])
def test_each_function_raises_for_an_invalid_certificate(monkeypatch, function, fault):
    to_couplings = FeatureMap.to_couplings
    if fault == "couplings":
        monkeypatch.setattr(
            FeatureMap, "to_couplings", lambda *args: [-a for a in to_couplings(*args)]
        )
    else:
        monkeypatch.setattr("memcap.potts._solver.driver.prove_certificate", lambda _, w: w**2)
    relative_loads = [0.5, 2] if function is longest_separable_prefix else [0.5]
    for relative_load in relative_loads if fault == "couplings" else [2]:
        inputs, labels, q, q_out = draw_patterns_at_load(30, 2, 3, relative_load, 0)
        with pytest.raises(ConvergenceError, match="failed"):
            function(inputs, labels, q=q, q_out=q_out)


def test_verify_margins_raises_for_a_margin_within_rounding_error():
    with pytest.raises(ConvergenceError, match="minimum margin is 1e-16"):
        verify_margins(np.ones((1, 2, 2)), np.zeros(2), np.array([1, 1e-16]))


def test_verify_witness_raises_if_only_the_thresholds_do_not_cancel():
    patterns = PatternSet(np.array([[0], [1]]), np.array([0, 0]), 2, 2)
    witness = np.array([[0, 0.5], [0, 0.5]])
    assert not verify_inseparability_witness(witness, patterns).separable
    with pytest.raises(ConvergenceError, match="witness failed"):
        verify_inseparability_witness(witness, replace(patterns, has_thresholds=True))
