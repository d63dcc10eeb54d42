import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_digits

from memcap.potts import longest_separable_prefix, max_stability, random_patterns
from tests.support import naive
from tests.support.potts import draw_patterns_at_load, find_and_verify_prefix
from tests.support.strategies import any_sets


@settings(max_examples=200)
@given(any_sets, st.booleans())
def test_longest_prefix_matches_linear_programming(problem, thresholds):
    inputs, labels, q, q_out = problem
    k = longest_separable_prefix(inputs, labels, q=q, q_out=q_out, thresholds=thresholds)
    sizes = q, q_out, thresholds
    assert naive.is_separable(inputs[:k], labels[:k], *sizes)
    assert k == len(labels) or not naive.is_separable(inputs[: k + 1], labels[: k + 1], *sizes)


@pytest.mark.parametrize(("n", "q", "q_out"), [(150, 2, 2), (70, 3, 3), (6, 4, 10)])
def test_longest_prefix_of_random_patterns_has_both_certificates(n, q, q_out):
    inputs, labels, *_ = draw_patterns_at_load(n, q, q_out, 1.4, 0)
    k = find_and_verify_prefix(inputs, labels, q, q_out)
    kappa = max_stability(inputs[:k], labels[:k], q=q, q_out=q_out).kappa
    assert kappa == pytest.approx(naive.max_stability(inputs[:k], labels[:k], q, q_out), rel=1e-6)


def test_longest_prefix_of_teacher_labels_ends_only_at_a_conflict():
    inputs, _ = random_patterns(5000, 15, 3, 3, rng=0)
    labels = naive.fields(np.random.default_rng(1).normal(size=(15, 3, 3)), inputs).argmax(axis=1)
    assert longest_separable_prefix(inputs, labels, q=3, q_out=3) == 5000
    inputs[4321], labels[4321] = inputs[0], (labels[0] + 1) % 3
    assert longest_separable_prefix(inputs, labels, q=3, q_out=3) == 4321


@pytest.mark.parametrize("seed", range(4))
def test_longest_prefix_of_sparse_digits_has_both_certificates(seed):
    rng, (pixels, digits) = np.random.default_rng(seed), load_digits(return_X_y=True)
    inputs, labels = rng.permutation(pixels > 8).astype(int), rng.permutation(digits)
    find_and_verify_prefix(inputs, labels, 2, 10)
