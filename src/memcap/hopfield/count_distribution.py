"""The exact distribution of the memory count over all matrices of +-1.

Flipping a neuron's sign or relabelling the neurons preserves the count. Flips make the last row all
+1, and relabelling reduces a core of n - 3 neurons to one graph of each isomorphism class.
Swapping the other two neurons nearly halves what is left, which is small enough to count in full:
at n = 10, 17 million matrices represent all 2^45.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memcap._utils.exceptions import InputError, TooLargeError
from memcap._utils.threads import parallel_map
from memcap._utils.type_aliases import IntArray
from memcap._utils.validation import validate_integer
from memcap.hopfield.counting import count_memories_by_counting_rule

# Twelve neurons would need 2^36 core bitmasks, and half a million completions of each class.
_MAX_SIZE = 10

# An edge is a pair (i, j) with j < i. Bit k of a graph's bitmask is set if it has edge k of a list.
_Edges = list[tuple[int, int]]


def memory_law(n: int) -> dict[int, Fraction]:
    """Return the exact probability of each number of pairs, for a random matrix of weight 1.

    n must be even, so that no field is zero, and at most 10. Impossible counts are left out.

    Examples
    --------
    >>> from memcap.hopfield import memory_law
    >>> memory_law(4)
    {1: Fraction(7, 8), 3: Fraction(1, 8)}
    """
    distribution: dict[int, Fraction] = defaultdict(Fraction)
    for histogram, probability in _count_memories_by_isomorphism_class(
        n, lambda matrices, counts: np.bincount(counts)
    ):
        for pairs in np.flatnonzero(histogram).tolist():
            distribution[pairs] += int(histogram[pairs]) * probability
    return dict(sorted(distribution.items()))


def matrices_holding(
    n: int, pairs: int, *, limit: int = 10_000
) -> list[tuple[NDArray[np.int8], Fraction]]:
    """Return representatives of all n x n matrices of weight 1 that hold exactly `pairs` pairs.

    Every such matrix is one of these, after sign flips and relabelling, though some of these are
    equivalent in that way too. Each comes with the probability that it represents. More than
    `limit` of them is an error.

    Examples
    --------
    >>> from memcap.hopfield import matrices_holding
    >>> [(matrix[0].tolist(), str(mass)) for matrix, mass in matrices_holding(4, 3)]
    [([0, -1, -1, 1], '1/8')]
    """
    representatives: list[tuple[NDArray[np.int8], Fraction]] = []
    for matching, probability in _count_memories_by_isomorphism_class(
        n, lambda matrices, counts: matrices[counts == pairs]
    ):
        representatives += [(matrix, probability) for matrix in matching]
        if len(representatives) > limit:
            raise TooLargeError(f"more than limit = {limit:,} representatives hold {pairs} pairs")
    return representatives


def _count_memories_by_isomorphism_class(
    n: int, summarise: Callable[[Any, Any], Any]
) -> Iterable[tuple[Any, Fraction]]:
    """Enumerate every isomorphism class of the core, and every completion of it to a matrix.

    For each batch, yield `summarise(matrices, counts of pairs)`, and the probability that each of
    those matrices represents.
    """
    n = validate_integer("n", n, 2, _MAX_SIZE)
    if n % 2:
        raise InputError(
            f"n must be even, not {n}: with odd n, ties break the symmetry of sign flips"
        )
    core_size = max(n - 3, 0)
    free_edges = [(i, j) for i in range(n - 1) for j in range(i)]
    core_edges = [(i, j) for i, j in free_edges if i < core_size]
    other_edges = [(i, j) for i, j in free_edges if i >= core_size]
    bitmasks = np.arange(2 ** len(other_edges))
    completions = _build_sign_matrices_from_bitmasks(bitmasks, other_edges, n)
    completions[:, -1, :-1] = 1
    completions[:, :-1, -1] = 1

    # The low bits of a bitmask connect one neuron to the core, and the next bits the other.
    first_edges = bitmasks % 2**core_size
    second_edges = (bitmasks >> core_size) % 2**core_size
    # Where those differ, swapping the two gives another completion, so one represents both.
    batches = [(completions[first_edges == second_edges], 1)]
    if core_size > 0:
        batches.append((completions[first_edges < second_edges], 2))

    def count_memories_of_completed_graphs(
        graph_class: tuple[int, int],
    ) -> list[tuple[Any, Fraction]]:
        bitmask, labelling_count = graph_class
        core_matrix = _build_sign_matrices_from_bitmasks(np.array([bitmask]), core_edges, n)
        results = []
        for batch, multiplicity in batches:
            matrices = batch + core_matrix
            counts = count_memories_by_counting_rule(matrices)["pairs"]
            probability = Fraction(multiplicity * labelling_count, 2 ** len(free_edges))
            results.append((summarise(matrices, counts), probability))
        return results

    graph_classes = _enumerate_unlabelled_graphs(core_size, core_edges)
    return itertools.chain.from_iterable(
        parallel_map(count_memories_of_completed_graphs, graph_classes, "Counting every matrix")
    )


def _build_sign_matrices_from_bitmasks(
    bitmasks: IntArray, edges: _Edges, n: int
) -> NDArray[np.int8]:
    """Return a matrix for each bitmask, with +1 on the `edges` that it has and -1 on the others."""
    matrices = np.zeros((len(bitmasks), n, n), np.int8)
    for bit, (i, j) in enumerate(edges):
        has_edge = (bitmasks >> bit) & 1
        matrices[:, i, j] = matrices[:, j, i] = 2 * has_edge - 1
    return matrices


def _enumerate_unlabelled_graphs(vertex_count: int, edges: _Edges) -> list[tuple[int, int]]:
    """Return one bitmask for each isomorphism class, and its number of labelled graphs."""
    edge_bits = np.zeros((vertex_count, vertex_count), np.int64)
    for bit, (i, j) in enumerate(edges):
        edge_bits[i, j] = edge_bits[j, i] = 2**bit
    permutations = np.array(list(itertools.permutations(range(vertex_count))))
    # Entry (k, m) is the bit of edge k, once the vertices are relabelled by permutation m.
    relabelled = np.array(
        [edge_bits[permutations[:, i], permutations[:, j]] for i, j in edges], np.int64
    )

    graph_classes = []
    is_unvisited = np.ones(2 ** len(edges), bool)
    bitmask = 0
    while is_unvisited[bitmask]:
        has_edge = ((bitmask >> np.arange(len(edges))) & 1) == 1
        orbit = np.unique(relabelled[has_edge].sum(axis=0))
        graph_classes.append((bitmask, len(orbit)))
        is_unvisited[orbit] = False
        bitmask += int(is_unvisited[bitmask:].argmax())  # The next unvisited one, if any.
    return graph_classes
