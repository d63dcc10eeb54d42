import numpy as np

from memcap.potts.patterns import PatternSet


def test_take_selects_rows_and_recomputes_the_alphabets():
    patterns = PatternSet(np.array([[0], [1], [2]]), np.array([1, 0, 1]), 3, 2, True)
    assert patterns.alphabets.dimension == 2
    subset = patterns.take([2, 1])
    assert (subset.inputs.tolist(), subset.labels.tolist()) == ([[2], [1]], [1, 0])
    assert (len(subset), subset.alphabets.dimension, subset.has_thresholds) == (2, 1, True)
