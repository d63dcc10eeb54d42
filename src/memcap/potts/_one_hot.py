"""Multiply by the one-hot matrix of the inputs, without forming it.

Here a *feature* is a state that occurs at a site. A last one is in every pattern, and its weight is
the *bias*, which is minus the threshold.
A pattern's field is the sum of the weights of its features. To shorten those sums, neighbouring
sites form *groups*, as in the method of the Four Russians. First we add up the weights for each
*joint state* of a group. Then a pattern needs only one term for each group.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memcap._utils.jit import jit_kernel
from memcap._utils.type_aliases import FloatArray, IntArray
from memcap.potts._solver.alphabets import Alphabets

# A group's sums then stay in the fastest cache.
_MAX_JOINT_STATES = 512
# A joint state amortises its own sum only if about this many patterns have it.
_PATTERNS_PER_JOINT_STATE = 16


class _RaggedArray(NamedTuple):
    """Lists in CSR layout: list k is `indices[offsets[k] : offsets[k + 1]]`."""

    offsets: NDArray[np.uint64]
    indices: NDArray[np.uint32]


class OneHotMatrix:
    """The matrix X, which has a row for each pattern and a 1 in the column of each of its features.

    Attributes
    ----------
    sites, states, counts : (feature_count - 1,)
        The site, the state and the number of occurrences of each feature but the bias.
    site_offsets : (n + 1,)
        Site j has the features from `site_offsets[j]` up to `site_offsets[j + 1]`.
    """

    def __init__(self, inputs: IntArray, alphabets: Alphabets) -> None:
        sizes = alphabets.sizes
        self.sites, ranks = np.nonzero(np.arange(sizes.max()) < sizes[:, None])
        self.states = alphabets.states[self.sites, ranks]
        self.counts = alphabets.counts[self.sites, self.states]
        self.site_offsets = np.append(0, sizes.cumsum())
        max_joint_states = min(_MAX_JOINT_STATES, len(inputs) // _PATTERNS_PER_JOINT_STATE)
        group_offsets, joint_counts = _group_sites(sizes, max_joint_states)
        self._features = _RaggedArray(
            *_map_site_group_states_to_features(self.site_offsets, group_offsets, joint_counts)
        )
        self._joint_states = _RaggedArray(
            *_encode_patterns_by_site_group(
                inputs, alphabets.ranks, sizes, group_offsets, joint_counts
            )
        )
        self._joint_count = int(joint_counts.sum())

    def matvec(self, weights: FloatArray, fields: FloatArray) -> None:
        """Write `weights @ X.T` into `fields`. Their shapes are (k, feature_count) and (k, p)."""
        by_joint_state = np.empty((len(weights), self._joint_count))
        _gather_sums(*self._features, weights, by_joint_state)
        _gather_sums(*self._joint_states, by_joint_state, fields)

    def rmatvec(self, values: FloatArray) -> FloatArray:
        """Return `values @ X`, for `values` of shape (k, p)."""
        by_joint_state = _scatter_sums(*self._joint_states, values, self._joint_count)
        return np.asarray(_scatter_sums(*self._features, by_joint_state, len(self.sites) + 1))


@jit_kernel
def _gather_sums(
    offsets: NDArray[np.uint64], indices: NDArray[np.uint32], rows: FloatArray, sums: FloatArray
) -> None:
    """Set `sums[r, k]` to the sum of `rows[r]` over the indices in list k.

    Parameters
    ----------
    offsets, indices
        A `_RaggedArray`.
    rows : (row_count, column_count)
    sums : (row_count, list_count)
        The output.
    """
    for r in range(len(rows)):
        row = rows[r]
        for k in range(len(offsets) - 1):
            total = 0.0
            for position in range(offsets[k], offsets[k + 1]):
                total += row[indices[position]]
            sums[r, k] = total


@jit_kernel
def _scatter_sums(
    offsets: NDArray[np.uint64], indices: NDArray[np.uint32], rows: FloatArray, column_count: int
) -> FloatArray:
    """Return sums whose entry (r, i) totals `rows[r, k]` over the lists k that contain i.

    This is the transpose of `_gather_sums`.

    Parameters
    ----------
    offsets, indices
        A `_RaggedArray`.
    rows : (row_count, list_count)
    """
    sums = np.zeros((len(rows), column_count))
    for r in range(len(rows)):
        totals = sums[r]
        for k in range(len(offsets) - 1):
            value = rows[r, k]
            for position in range(offsets[k], offsets[k + 1]):
                totals[indices[position]] += value
    return sums


@jit_kernel
def _group_sites(sizes: IntArray, max_joint_states: int) -> tuple[IntArray, IntArray]:
    """Return the sites at which groups begin and end, and each group's number of joint states."""
    group_offsets = [0]
    joint_counts = [sizes[0]]
    for site in range(1, len(sizes)):
        if joint_counts[-1] * sizes[site] <= max_joint_states:
            joint_counts[-1] *= sizes[site]
        else:
            group_offsets.append(site)
            joint_counts.append(sizes[site])
    group_offsets.append(len(sizes))
    return np.array(group_offsets), np.array(joint_counts)


# Within its group, a joint state is a number whose digits are the ranks of its sites' states. The
# first site is the highest digit. The groups' joint states are then numbered one after another.


@jit_kernel
def _map_site_group_states_to_features(
    site_offsets: IntArray, group_offsets: IntArray, joint_counts: IntArray
) -> tuple[NDArray[np.uint64], NDArray[np.uint32]]:
    """Return a ragged array of each joint state's features. The first group's include the bias.

    Parameters
    ----------
    site_offsets : (n + 1,)
        As in `OneHotMatrix`.
    group_offsets, joint_counts : (group_count + 1,), (group_count,)
        From `_group_sites`.
    """
    bias = site_offsets[-1]
    offsets = [0]
    features = []
    for group, joint_count in enumerate(joint_counts):
        for joint_state in range(joint_count):
            digits = joint_state
            for site in range(group_offsets[group + 1] - 1, group_offsets[group] - 1, -1):
                digits, rank = divmod(digits, site_offsets[site + 1] - site_offsets[site])
                features.append(site_offsets[site] + rank)
            if group == 0:
                features.append(bias)
            offsets.append(len(features))
    return np.array(offsets, np.uint64), np.array(features, np.uint32)


@jit_kernel
def _encode_patterns_by_site_group(
    inputs: IntArray,
    ranks: IntArray,
    sizes: IntArray,
    group_offsets: IntArray,
    joint_counts: IntArray,
) -> tuple[NDArray[np.uint64], NDArray[np.uint32]]:
    """Return a ragged array of each pattern's joint states, one for each group.

    Parameters
    ----------
    inputs : (p, n)
    ranks, sizes : (n, largest state + 1), (n,)
        As in `Alphabets`.
    group_offsets, joint_counts : (group_count + 1,), (group_count,)
        From `_group_sites`.
    """
    p = len(inputs)
    joint_states = np.empty((p, len(joint_counts)), np.uint32)
    offsets = np.zeros(p + 1, np.uint64)
    for pattern in range(p):
        group_start = 0  # The number of joint states in the preceding groups.
        for group, joint_count in enumerate(joint_counts):
            digits = 0
            for site in range(np.uint64(group_offsets[group]), np.uint64(group_offsets[group + 1])):
                rank = ranks[site, np.uint64(inputs[pattern, site])]
                digits = digits * sizes[site] + rank
            joint_states[pattern, group] = group_start + digits
            group_start += joint_count
        offsets[pattern + 1] = (pattern + 1) * len(joint_counts)
    return offsets, joint_states.ravel()
