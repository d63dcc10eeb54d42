import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from memcap._utils.exceptions import InputError
from memcap.book import protein_windows
from memcap.potts import ConvergenceError, fields, fit, random_patterns
from tests.support import naive
from tests.support.potts import mask_first_entry
from tests.support.strategies import any_sets


def fit_and_verify(inputs, labels, q, q_out, ridge=1.0):
    """Return the fitted probabilities, after comparing them with those of the exact minimum."""
    result = fit(inputs, labels, q=q, q_out=q_out, ridge=ridge)
    probabilities = softmax(naive.fields(result.couplings, inputs) - result.thresholds, axis=1)
    exact = naive.fit_probabilities(inputs, labels, q, q_out, ridge)
    np.testing.assert_allclose(probabilities, exact, atol=1e-5, rtol=0)
    for axis in (1, 2):
        np.testing.assert_allclose(result.couplings.sum(axis), 0, atol=1e-9)
    return probabilities


@settings(max_examples=300)
@given(any_sets, st.sampled_from([1e-8, 1e-3, 1, 1e6]))
def test_fit_reaches_the_minimum(problem, ridge):
    fit_and_verify(*problem, ridge)


@pytest.mark.parametrize(("q_out", "strength"), [(2, 2), (3, 1), (11, 1)])
def test_fit_matches_scikit_learn(q_out, strength):
    inputs, labels = random_patterns(3000, 9, 3, q_out, rng=0)
    labels = np.where(inputs[:, 0] == 0, inputs[:, 1] % 2, labels)
    one_hot = np.eye(3)[inputs].reshape(3000, -1)
    peer = LogisticRegression(C=strength / 0.3, solver="newton-cg", tol=1e-12).fit(one_hot, labels)
    probabilities = fit_and_verify(inputs, labels, 3, q_out, 0.3)
    np.testing.assert_allclose(probabilities, peer.predict_proba(one_hot), atol=1e-6)


@pytest.mark.parametrize("load", [1, 2.3, 2.5])
def test_fit_converges_with_a_tiny_ridge_near_the_capacity(load):
    fit_and_verify(*random_patterns(round(100 * load), 100, 2, 3, rng=0), 2, 3, 1e-8)


def test_fit_gives_zero_couplings_to_absent_states_and_classes():
    inputs, labels = random_patterns(5000, 6, 3, 2, rng=0)
    labels[17] = 3
    result = fit(inputs, labels, q=5, q_out=4)
    assert not result.couplings[..., 3:].any()
    assert not result.couplings[:, 2].any()
    np.testing.assert_allclose(
        fit_and_verify(inputs, labels, 5, 4).sum(axis=0)[2:], [0, 1], atol=1e-5
    )


def test_fit_on_proteins_matches_scikit_learn_at_any_thread_count(run_serial_and_parallel):
    inputs, labels, chains = protein_windows(13)
    is_training = chains % 5 > 0
    serial, parallel = run_serial_and_parallel(
        fit, inputs[is_training], labels[is_training], q=21, q_out=3
    )
    np.testing.assert_array_equal(serial.couplings, parallel.couplings)
    is_correct = (
        softmax(fields(serial.couplings, inputs) - serial.thresholds, 1).argmax(1) == labels
    )
    # scikit-learn's accuracies on these chains.
    assert [is_correct[is_training].mean(), is_correct[~is_training].mean()] == pytest.approx(
        [0.6326, 0.6228], abs=1e-4
    )


@pytest.mark.parametrize("ridge", [0, -1, np.inf, np.nan, "1"])
def test_fit_raises_for_an_invalid_ridge(ridge):
    with pytest.raises(InputError, match="ridge must be a positive number"):
        fit([[0]], [0], q=2, q_out=2, ridge=ridge)


def test_fit_raises_for_no_patterns_or_at_the_evaluation_limit(monkeypatch):
    with pytest.raises(InputError, match="no patterns"):
        fit(np.zeros((0, 2)), [], q=2, q_out=2)
    monkeypatch.setattr("memcap.potts.logistic._MAX_EVALUATIONS", 2)
    with pytest.raises(ConvergenceError):
        fit(*random_patterns(50, 5, 3, 3, rng=0), q=3, q_out=3)


@pytest.mark.parametrize("name", ["inputs", "labels"])
def test_fit_raises_for_a_masked_array(name):
    arrays = {"inputs": [[0], [1]], "labels": [0, 1]}
    arrays[name] = mask_first_entry(arrays[name])
    with pytest.raises(InputError, match=f"{name} has masked entries"):
        fit(**arrays, q=2, q_out=2)
