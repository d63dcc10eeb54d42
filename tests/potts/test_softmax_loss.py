import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from memcap.potts._one_hot import OneHotMatrix
from memcap.potts._softmax_loss import SoftmaxLoss
from memcap.potts._solver.alphabets import Alphabets
from tests.support import naive
from tests.support.strategies import any_sets, seeds


@given(any_sets, seeds, st.sampled_from([1, 30, 1000]))
def test_loss_and_gradient_match_reference(problem, seed, size):
    inputs, labels, q, _ = problem
    labels = np.unique(labels, return_inverse=True)[1]
    assume(labels.max())
    one_hot = OneHotMatrix(inputs, Alphabets(inputs))
    loss = SoftmaxLoss(one_hot, labels, 0.5)
    unknowns, change = np.random.default_rng(seed).normal(
        size=(2, loss.compute_initial_parameters().size)
    )
    unknowns *= size

    def compute_reference_loss(unknowns):
        weights = loss.to_weights(unknowns)
        couplings = np.zeros((inputs.shape[1], len(weights), q))
        couplings[one_hot.sites, :, one_hot.states] = weights[:, :-1].T / q
        return naive.compute_softmax_loss(couplings, -weights[:, -1], inputs, labels, 0.5)

    value, gradient = loss(unknowns)
    assert value == pytest.approx(compute_reference_loss(unknowns), rel=1e-12)
    slope = (
        compute_reference_loss(unknowns + 1e-5 * change)
        - compute_reference_loss(unknowns - 1e-5 * change)
    ) / 2e-5
    assert gradient @ change == pytest.approx(slope, rel=1e-5, abs=1e-5)
