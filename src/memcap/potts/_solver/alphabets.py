"""The states that occur at each site, so that no site is padded to the largest alphabet."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memcap._utils.jit import jit_kernel
from memcap._utils.type_aliases import IntArray
from memcap._utils.validation import check_memory_limit

# Maps an alphabet's size to a coding matrix of shape (size, size - 1), whose rows are by rank.
Coding = Callable[[int], NDArray[Any]]


class Alphabets:
    """The states of each site, ranked by decreasing frequency.

    Attributes
    ----------
    counts, ranks : (n, largest state + 1)
        The number of inputs with state s at site j, and the rank of that state.
    states : (n, largest state + 1)
        The state of site j that has rank r.
    sizes : (n,)
        The number of states that occur at each site.
    directions : int
        An upper bound on the affine dimension of the one-hot inputs: N(Q-1) if all states occur.
    """

    def __init__(self, inputs: IntArray) -> None:
        n = inputs.shape[1]
        max_state = int(inputs.max(initial=0))
        check_memory_limit(
            f"{n:,} sites with states up to {max_state:,}", 4 * 8 * n * (max_state + 1)
        )
        self.counts = _count_state_occurrences_by_site(inputs, max_state + 1)
        self.states = np.argsort(-self.counts, axis=1, kind="stable")
        self.ranks = np.argsort(self.states, axis=1)
        self.sizes = np.count_nonzero(self.counts, axis=1)
        self.dimension = int(self.sizes.sum()) - n

    def group_sites_by_size(self) -> Iterator[tuple[int, IntArray]]:
        """Yield each alphabet size above 1, and the sites that have it."""
        for size in sorted(set(self.sizes.tolist())):
            if size > 1:
                yield size, np.flatnonzero(self.sizes == size)

    def build_design_matrix(
        self, inputs: IntArray, coding: Coding, *, add_constant: bool
    ) -> NDArray[Any]:
        """Return the design matrix of `inputs` (p, n), optionally with a last column of ones.

        The sites are in the order of `group_sites_by_size`.
        """
        p = len(inputs)
        blocks = []
        for size, sites in self.group_sites_by_size():
            ranks = _look_up_state_ranks(sites, inputs, self.ranks)
            blocks.append(coding(size).take(ranks, axis=0).reshape(p, -1))
        blocks.append(np.ones((p, 1 if add_constant else 0), np.int8))
        return np.hstack(blocks)


def build_helmert_coding(size: int) -> NDArray[Any]:
    """Return Helmert's orthogonal zero-sum contrasts, in the smallest integer type, for speed.

    Column k - 1 has k ones and then -k, so its squared norm is k (k + 1).
    """
    columns = np.triu(np.ones((size, size - 1), np.min_scalar_type(-size)))
    k = np.arange(1, size)
    columns[k, k - 1] = -k
    return columns


def build_dummy_coding(size: int) -> NDArray[np.int8]:
    """Return indicators of all ranks but 0. With a constant, they span the one-hot encoding."""
    return np.eye(size, size - 1, k=-1, dtype=np.int8)


def build_effect_coding(size: int) -> NDArray[np.int8]:
    """Return the dummy coding with -1 for rank 0. It spans the gauge (8) with no constant."""
    columns = build_dummy_coding(size)
    columns[0] = -1
    return columns


@jit_kernel
def _count_state_occurrences_by_site(inputs: IntArray, q: int) -> IntArray:
    """Return an array whose entry (j, s) is the number of inputs with state s at site j."""
    p, n = inputs.shape
    counts = np.zeros((n, q), np.int64)
    for pattern in range(p):
        for site in range(n):
            counts[site, np.uint64(inputs[pattern, site])] += 1
    return counts


@jit_kernel
def _look_up_state_ranks(sites: IntArray, inputs: IntArray, ranks: IntArray) -> IntArray:
    """Return `ranks[sites, inputs[:, sites]]`, in one pass.

    Parameters
    ----------
    sites : (k,)
        Site indices.
    inputs : (p, n)
    ranks : (n, largest state + 1)
        As in `Alphabets`.
    """
    result = np.empty((len(inputs), len(sites)), np.int64)
    for pattern in range(len(inputs)):
        for k in range(len(sites)):
            site = np.uint64(sites[k])
            result[pattern, k] = ranks[site, np.uint64(inputs[pattern, site])]
    return result
