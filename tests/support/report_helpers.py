"""Helpers shared by the tests of `memcap.reports`."""

import numpy as np
from scipy.stats import binom

from memcap import reports
from memcap.files import NetworkFile, PatternFile
from memcap.potts import fields
from memcap.potts.patterns import PatternSet


def encode_column(values):
    """Return the codes of `values`, numbered from 0 without gaps."""
    return np.unique(values, return_inverse=True)[1]


def make_pattern_file(inputs, labels, names=None, **overrides):
    """Return the `PatternFile` of a table whose sites are named s0, s1, and so on."""
    columns = np.transpose(inputs)
    attributes = {
        "inputs": np.column_stack([encode_column(column) for column in columns]),
        "labels": encode_column(labels),
        "sites": [f"s{site}" for site in range(len(columns))],
        "states": [list(map(str, np.unique(column))) for column in columns],
        "classes": list(map(str, np.unique(labels))),
        "rows": list(range(1, len(labels) + 1)),
        "names": names or [""] * len(labels),
        "skipped": [],
        "unlabelled": [],
        "columns": {"label": ["y"], "unused": []},
    }
    return PatternFile(**attributes | overrides)


def make_pattern_set(inputs, labels):
    data = make_pattern_file(inputs, labels)
    return PatternSet(data.inputs, data.labels, **data.sizes)


def make_network_file(matrix, bias=0, names=(), notes=()):
    return NetworkFile(np.asarray(matrix), np.full(len(matrix), bias), list(names), list(notes))


def examine_file(data, shuffles=19, seed=0):
    """Call `examine` as the notebook does, and assert the invariants of every analysis."""
    analysis = reports.examine(
        data.inputs,
        data.labels,
        shuffles=shuffles,
        seed=seed,
        sites=data.sites,
        names=data.names,
        unbinned=data.unbinned,
    )
    result = analysis.separability
    scores = fields(result.model.couplings, data.inputs) - result.model.thresholds
    predictions = scores.argmax(axis=1)
    assert sorted(result.misclassified) == np.flatnonzero(predictions != data.labels).tolist()
    np.testing.assert_array_equal(predictions[result.misclassified], result.predicted)
    assert len(result.misclassified) <= len(data.labels) - np.bincount(data.labels).max()
    return analysis


def examine_table(inputs, labels, shuffles=19, seed=0, names=None):
    return examine_file(make_pattern_file(inputs, labels, names), shuffles, seed)


def assert_rate_at_most(events, rate):
    """Fail if `rate` would give so many `events` with a probability below 0.001.

    There must be enough trials to reject a rate five times as large more often than not.
    """
    max_count = binom.isf(0.001, len(events), rate)
    assert binom.sf(max_count, len(events), min(5 * rate, 1)) > 0.5, "too few trials"
    assert sum(events) <= max_count


def make_binned_file():
    """Return 60 distinct weights in 5 bins. The label changes inside the middle bin."""
    weights = np.arange(60)
    labels = (weights >= 30).astype(int)
    return make_pattern_file(
        weights[:, None] // 12,
        labels,
        columns={"label": ["y"], "unused": [], "binned": ["s0"]},
        unbinned=np.column_stack([weights, labels]),
    )
