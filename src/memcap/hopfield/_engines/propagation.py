"""Assign one neuron, and propagate every implied sign, as a pseudo-Boolean solver does.

A *literal* is a neuron with a sign: 2i says that neuron i is +1, and 2i + 1 that it is -1. So
`literal >> 1` is its neuron, and `literal ^ 1` its negation.

Each literal has a *constraint*, that the field agrees with it. The *terms* of that constraint are
the neighbours' literals that support it. A term's *coefficient* is twice its absolute weight. The
*slack* is the total coefficient of further terms that may be false. Two rules follow:

- a literal with negative slack is false;
- if a literal is true, so is each of its terms whose coefficient exceeds its slack.

A *node* of the search is one row of 3n + 1 integers, so that it can be copied at once:

    slack    2n   For each literal. A true one's is stored less the coefficient of its watched
                  term, so that either rule applies exactly when the entry is negative.
    watched   n   For an assigned neuron, its largest term that it has not implied. Otherwise
                  `UNASSIGNED`.
    count     1   The number of assigned neurons.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memcap._utils.jit import jit_kernel
from memcap._utils.type_aliases import IntArray
from memcap.hopfield._engines.network import Network
from memcap.hopfield._engines.subroutine import jit_subroutine

IndexArray = NDArray[np.uint32]

UNASSIGNED = -1
NO_CONFLICT = -1
# The slack of a false literal, whose constraint no longer applies. It exceeds any coefficient sum.
_INFINITE_SLACK = 2**62
# Dequeuing a literal takes about as long as visiting this many edges.
_WORK_PER_LITERAL = 8


class Constraints(NamedTuple):
    """The terms of each neuron's literal +1, and the constraints whose slack that literal reduces.

    For a neuron's literal -1, every literal in both lists is negated.

    Attributes
    ----------
    row_starts : (n + 1,)
        As in `Network`.
    terms, term_coefficients : (edge_count + n,)
        Those of neuron i begin at `row_starts[i] + i`, largest first, and end with a sentinel 0.
    affected_literals, affected_coefficients : (edge_count,)
        From `row_starts[j]` on, the literals that lose slack when neuron j is +1, and how much.
    """

    row_starts: IndexArray
    terms: IndexArray
    term_coefficients: IntArray
    affected_literals: IndexArray
    affected_coefficients: IntArray


def build_propagation_constraints(network: Network) -> tuple[Constraints, IntArray]:
    """Return the constraints, and the root node, in which every neuron is unassigned."""
    n = network.size
    edge_count = len(network.weights)
    # Allocation is left to NumPy, since numba is slow to compile it.
    constraints = Constraints(
        row_starts=network.row_starts.astype(np.uint32),
        terms=np.zeros(edge_count + n, np.uint32),
        term_coefficients=np.zeros(edge_count + n, np.int64),
        affected_literals=np.empty(edge_count, np.uint32),
        affected_coefficients=np.empty(edge_count, np.int64),
    )
    root = np.zeros(3 * n + 1, np.int64)
    _fill_propagation_constraints(network, network.row_starts.copy(), constraints, root)
    return constraints, root


def allocate_workspace(n: int) -> IndexArray:
    """Return the two buffers of literals that `propagate_literal` needs."""
    return np.empty((2, n + 2), np.uint32)


@jit_kernel(_nrt=False)
def _fill_propagation_constraints(
    network: Network,
    next_slots: IntArray,
    constraints: Constraints,
    root: IntArray,
) -> None:
    """Write `constraints` and `root`, whose terms and count are zero on entry.

    Parameters
    ----------
    next_slots : (n + 1,)
        A copy of `row_starts`, used as each neuron's write position in `affected_literals`.
    """
    n = len(network.neurons)
    for i in range(n):
        row_norm = 0
        start = network.row_starts[i]
        stop = network.row_starts[i + 1]
        for edge in range(start, stop):
            j = network.neighbours[edge]
            weight = network.weights[edge]
            row_norm += abs(weight)
            # Across a positive weight, j at +1 supports i at +1 and opposes i at -1.
            constraints.terms[edge + i] = 2 * j + (weight < 0)
            constraints.term_coefficients[edge + i] = 2 * abs(weight)
            constraints.affected_literals[next_slots[j]] = 2 * i + (weight > 0)
            constraints.affected_coefficients[next_slots[j]] = 2 * abs(weight)
            next_slots[j] += 1
        _sort_terms_descending(constraints, start + i, stop + i)
        root[2 * i] = row_norm - network.min_fields[i]
        root[2 * i + 1] = row_norm + network.max_fields[i]
        root[2 * n + i] = UNASSIGNED


@jit_subroutine
def _sort_terms_descending(constraints: Constraints, start: int, stop: int) -> None:
    """Shellsort the terms from `start` up to `stop` by coefficient.

    numba takes seconds to compile `np.argsort`, and `np.lexsort` outside is slower for short rows.
    """
    terms = constraints.terms
    coefficients = constraints.term_coefficients
    gap = stop - start
    while gap > 1:
        gap = gap // 4 + 1
        for index in range(start + gap, stop):
            term = terms[index]
            coefficient = coefficients[index]
            slot = index
            while slot - gap >= start and coefficients[slot - gap] < coefficient:
                terms[slot] = terms[slot - gap]
                coefficients[slot] = coefficients[slot - gap]
                slot -= gap
            terms[slot] = term
            coefficients[slot] = coefficient


@jit_kernel(_nrt=False)
def propagate_literal(
    constraints: Constraints, node: IntArray, decision: int, workspace: IndexArray
) -> tuple[int, int]:
    """Make the unassigned literal `decision` true in `node`, with all that the two rules imply.

    Return a neuron whose constraint is violated, or `NO_CONFLICT`, and the work done.
    """
    row_starts, terms, term_coefficients, affected_literals, affected_coefficients = constraints
    n = len(row_starts) - 1
    slack = node[: 2 * n]
    watched = node[2 * n : 3 * n]
    queue = workspace[0]  # True literals that are still to be propagated.
    pending = workspace[1]  # Literals whose entry in `slack` may be negative.

    _assign_literal(constraints, slack, watched, decision)
    queue[0] = decision
    head = 0
    tail = 1
    work = 0
    while head < tail:
        literal = np.int64(queue[head])
        head += 1
        neuron = literal >> 1
        is_minus = literal & 1  # If so, `^ is_minus` negates a literal of `constraints`.
        work += np.int64(row_starts[neuron + 1]) - row_starts[neuron] + _WORK_PER_LITERAL

        pending[0] = literal  # It may imply some of its terms at once.
        pending_count = 1
        for edge in range(row_starts[neuron], row_starts[neuron + 1]):
            affected = np.int64(affected_literals[edge]) ^ is_minus
            slack[affected] -= affected_coefficients[edge]
            # This is `if slack[affected] < 0: append(affected)`, with no branch to mispredict.
            pending[np.uint64(pending_count)] = affected
            pending_count += slack[affected] < 0

        for k in range(pending_count):
            affected = np.int64(pending[k])
            term = watched[affected >> 1]
            if term == UNASSIGNED:  # The first rule.
                _assign_literal(constraints, slack, watched, affected ^ 1)
                queue[tail] = affected ^ 1
                tail += 1
            elif slack[affected] < 0:  # The second.
                true_slack = slack[affected] + term_coefficients[np.uint64(term)]
                if true_slack < 0:
                    return affected >> 1, work  # type: ignore[return-value]
                while term_coefficients[np.uint64(term)] > true_slack:
                    implied = np.int64(terms[np.uint64(term)]) ^ (affected & 1)
                    term += 1
                    if watched[implied >> 1] == UNASSIGNED:
                        _assign_literal(constraints, slack, watched, implied)
                        queue[tail] = implied
                        tail += 1
                watched[affected >> 1] = term
                slack[affected] = true_slack - term_coefficients[np.uint64(term)]
    node[3 * n] += tail
    return NO_CONFLICT, work


@jit_subroutine
def _assign_literal(
    constraints: Constraints, slack: IntArray, watched: IntArray, literal: int
) -> None:
    """Record `literal` as true in a node's `slack` and `watched`, and watch its largest term."""
    neuron = literal >> 1
    largest_term = constraints.row_starts[neuron] + neuron
    watched[neuron] = largest_term
    slack[literal] -= constraints.term_coefficients[largest_term]
    slack[literal ^ 1] = _INFINITE_SLACK


@jit_subroutine
def are_all_neurons_assigned(node: IntArray) -> bool:
    """Return True if every neuron is assigned. With no conflict, the node is then a fixed point."""
    n = len(node) // 3
    return node[3 * n] == n


@jit_subroutine
def is_unassigned(node: IntArray, neuron: int) -> bool:
    n = len(node) // 3
    return node[np.uint64(2 * n + neuron)] == UNASSIGNED


@jit_subroutine
def is_assigned_plus(node: IntArray, neuron: int) -> bool:
    """Return True if the assigned `neuron` is at +1. Its false literal has infinite slack."""
    return node[2 * neuron] < node[2 * neuron + 1]
