"""The storage limit of a network, against a separability test of every prefix."""

import numpy as np
import pytest

from memcap._utils.exceptions import InputError
from memcap.potts import separate
from memcap.potts.attractor_network import find_storable_prefix_lengths


def count_separable_prefixes(patterns, neuron, q):
    """Return the number of non-empty prefixes of `patterns` that `neuron` can store."""
    inputs = np.delete(patterns, neuron, axis=1)
    labels = patterns[:, neuron]
    lengths = range(1, len(patterns) + 1)
    return sum(separate(inputs[:p], labels[:p], q=q, q_out=q).separable for p in lengths)


@pytest.mark.parametrize("q", [2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_find_storable_prefix_lengths_equals_running_minimum_over_neurons(q, seed):
    patterns = np.random.default_rng(seed).integers(q, size=(15 * (q - 1), 5))
    neuron_limits = [count_separable_prefixes(patterns, neuron, q) for neuron in range(5)]
    expected = np.minimum.accumulate(neuron_limits)
    assert find_storable_prefix_lengths(patterns, q=q).tolist() == expected.tolist()


def test_find_storable_prefix_lengths_keeps_the_limit_of_an_earlier_neuron():
    # The last pattern differs from the first at neuron 1 only, so neuron 1 cannot store both.
    patterns = [[0, 0, 0], [1, 1, 1], [0, 1, 0]]
    assert find_storable_prefix_lengths(patterns, q=2).tolist() == [3, 2, 2]


@pytest.mark.parametrize("patterns", [[0, 1], [[0], [1]]])
def test_find_storable_prefix_lengths_raises_for_invalid_shape(patterns):
    with pytest.raises(InputError, match=r"patterns must have shape \(p, n\)"):
        find_storable_prefix_lengths(patterns, q=2)


def test_find_storable_prefix_lengths_raises_for_masked_patterns():
    patterns = np.ma.masked_equal([[0, 1], [1, 0]], 1)
    with pytest.raises(InputError, match="patterns has masked entries"):
        find_storable_prefix_lengths(patterns, q=2)
