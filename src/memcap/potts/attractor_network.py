"""The storage limit of a fully connected network, in which each neuron is a Potts perceptron."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from memcap._utils.exceptions import InputError
from memcap._utils.type_aliases import IntArray
from memcap._utils.validation import validate_array
from memcap.potts.separability import longest_separable_prefix


def find_storable_prefix_lengths(patterns: ArrayLike, *, q: int) -> IntArray:
    """Return, for each i, the length of the longest prefix that neurons 0 to i can all store.

    Each neuron is a perceptron without thresholds. Its inputs are the states of all the other
    neurons, and its label is its own state. The last entry is the limit of the whole network.

    Parameters
    ----------
    patterns : array of shape (p, n)
        The state of each of n neurons in each pattern, from 0 to q - 1.
    q : int
        The number of states of a neuron.

    Returns
    -------
    array of shape (n,), which never increases
    """
    prefix = validate_array("patterns", patterns)
    if prefix.ndim != 2 or prefix.shape[1] < 2:
        raise InputError(f"patterns must have shape (p, n) with n >= 2, not {prefix.shape}")
    lengths = []
    for neuron in range(prefix.shape[1]):
        inputs = np.delete(prefix, neuron, axis=1)
        labels = prefix[:, neuron]
        length = longest_separable_prefix(inputs, labels, q=q, q_out=q)
        lengths.append(length)
        prefix = prefix[:length]  # Later neurons need only try the patterns that remain.
    return np.array(lengths)
