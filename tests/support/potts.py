"""Pattern sets and independent checks for the tests of `memcap.potts`."""

import numpy as np
import pytest

from memcap.potts import exact_capacity, longest_separable_prefix, random_patterns, separate
from memcap.potts._solver.features import FeatureMap
from memcap.potts.patterns import PatternSet
from tests.support import naive


def compute_margins(couplings, thresholds, inputs, labels):
    """Return the margin of every constraint, from the reference implementation of the fields."""
    net_fields = naive.fields(couplings, inputs) - thresholds
    label_fields = net_fields[np.arange(len(labels)), labels, None]
    is_constraint = np.arange(net_fields.shape[1]) != labels[:, None]
    return (label_fields - net_fields)[is_constraint]


def assert_in_gauge(couplings):
    for axis in (1, 2):
        assert np.abs(couplings.sum(axis)).max() <= 1e-12 * np.abs(couplings).max()


def separate_and_verify(inputs, labels, q, q_out, thresholds=False):
    """Return `separate(...).separable`, after verifying its certificate independently."""
    result = separate(inputs, labels, q=q, q_out=q_out, thresholds=thresholds)
    if result.separable:
        assert compute_margins(result.couplings, result.thresholds, inputs, labels).min() > 0.99
        assert thresholds or not result.thresholds.any()
        assert_in_gauge(result.couplings)
    else:
        witness = result.witness
        assert witness.min() >= 0
        assert witness.sum() == pytest.approx(1)
        assert not witness[np.arange(len(labels)), labels].any()
        rows = naive.build_constraint_tensor(inputs, labels, q, q_out, thresholds)
        assert np.abs(np.tensordot(witness, rows)).max() < 1e-10
    return result.separable


def find_and_verify_prefix(inputs, labels, q, q_out):
    """Return the longest prefix, after verifying the certificates on both sides of it."""
    k = longest_separable_prefix(inputs, labels, q=q, q_out=q_out)
    assert separate_and_verify(inputs[:k], labels[:k], q, q_out)
    assert not separate_and_verify(inputs[: k + 1], labels[: k + 1], q, q_out)
    return k


def draw_patterns_at_load(n, q, q_out, relative_load, seed):
    """Return inputs, labels, q and q_out, at `relative_load` times the capacity."""
    p = round(relative_load * exact_capacity(q_out) * n * (q - 1))
    return (*random_patterns(p, n, q, q_out, rng=seed), q, q_out)


def build_constraints(problem, thresholds=False):
    return FeatureMap(PatternSet(*problem, thresholds)).build_constraints()


def build_dense_matrix(constraints):
    """Return the matrix A, of shape (class_count * p, class_count * feature_count)."""
    identity = np.eye(constraints.class_count)
    classes = identity[constraints.labels] - identity[:, None]
    rows = np.einsum("smk,mi->smki", classes, constraints.design * constraints.scales)
    return rows.reshape(-1, np.prod(constraints.w_shape))


def build_chain(n):
    """Return a set in which each coupling must exceed the sum of every second one before it."""
    i, j = np.indices((n + 1, n))
    return (j == i - 1) | ((j < i) & ((i - j) % 2 == 0)), (np.arange(n + 1) + 1) % 2


def draw_comparisons(bits, p=3000):
    """Return pairs of binary numbers with a common prefix, labelled by which is larger."""
    rng = np.random.default_rng(0)
    first, second = rng.integers(2, size=(2, p, bits))
    split = rng.integers(bits, size=p)
    second = np.where(np.arange(bits) < split[:, None], first, second)
    labels = first[np.arange(p), split]
    second[np.arange(p), split] = 1 - labels
    return np.hstack([first, second]), labels


def draw_decision_list(n, p=3000):
    """Return inputs labelled by the parity of the index of their first non-zero site."""
    rng = np.random.default_rng(0)
    sites, first = np.arange(n), rng.integers(n, size=(p, 1))
    return np.where(sites > first, rng.integers(2, size=(p, n)), sites == first), first[:, 0] % 2


def mask_first_entry(values):
    masked = np.ma.array(values)
    masked[(0,) * masked.ndim] = np.ma.masked
    return masked
