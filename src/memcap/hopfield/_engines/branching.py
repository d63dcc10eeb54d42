"""The kernels of the search: the root node, the branching heuristic and the depth-first descent.

It branches on the unassigned neuron of highest *activity*. That is Chaff's heuristic (VSIDS): a
neuron gains activity in each conflict, and recent conflicts count the most. An array of activities
has one for each neuron, and then the increment for the next conflict.

A *stack* holds the nodes that are still to be explored, oldest first, one in each row.
`propagation` describes a node.
"""

from typing import Any

import numpy as np

from memcap._utils.jit import jit_kernel
from memcap._utils.type_aliases import BoolArray, FloatArray, IntArray
from memcap.hopfield._engines.network import NEURON_MASK, Network
from memcap.hopfield._engines.packed_states import PackedStates, set_neuron_bit
from memcap.hopfield._engines.propagation import (
    NO_CONFLICT,
    UNASSIGNED,
    Constraints,
    IndexArray,
    allocate_workspace,
    are_all_neurons_assigned,
    build_propagation_constraints,
    is_assigned_plus,
    is_unassigned,
    propagate_literal,
)
from memcap.hopfield._engines.subroutine import jit_subroutine

# Each conflict counts this much more than the last. It is MiniSat's value. Without it, large sparse
# networks take up to five times as long.
_INCREMENT_GROWTH = 1.05
# Before activities can overflow, they are all divided by this, as in MiniSat.
_MAX_INCREMENT = 1e100
_MIN_ACTIVITY = 1e-200


def initialise_search(network: Network) -> tuple[Constraints, IntArray, FloatArray]:
    """Return the constraints, the initial stack and the initial activities.

    The stack holds the root, or nothing if that already has a conflict.
    """
    n = network.size
    constraints, root = build_propagation_constraints(network)
    activity = np.ones(n + 1)
    _initialise_branching_scores(constraints, activity, np.zeros(n), np.zeros(n))

    # The bias alone may leave a literal with negative slack, which implies its negation.
    decisions = ((root[: 2 * n] < 0).nonzero()[0] ^ 1).tolist()
    if network.is_spin_flip_symmetric():
        # Of each state and its inverse, find the one that has this neuron at +1.
        decisions.append(2 * int(activity[:n].argmax()))
    workspace = allocate_workspace(n)
    stack = root[None]
    for literal in decisions:
        if root[2 * n + literal // 2] != UNASSIGNED:
            continue
        conflict, _ = propagate_literal(constraints, root, literal, workspace)
        if conflict != NO_CONFLICT:
            return constraints, stack[:0], activity
    return constraints, stack, activity


@jit_kernel(_nrt=False, error_model="numpy")
def _initialise_branching_scores(
    constraints: Constraints, activity: FloatArray, totals: FloatArray, scores: FloatArray
) -> None:
    """Rank next the neuron most strongly coupled to those before it, to reduce slack early.

    Parameters
    ----------
    activity : (n + 1,)
        Receives the activities, in descending order of rank.
    totals, scores : (n,)
        Zeroed buffers, for each neuron's total coefficient and its coupling to ranked neurons.
    """
    row_starts, terms, term_coefficients, affected_literals, affected_coefficients = constraints
    n = len(scores)
    for edge in range(len(affected_literals)):
        totals[affected_literals[edge] >> 1] += affected_coefficients[edge]
    for i in range(n):
        totals[i] = totals[i] or 1.0

    # The strength of an edge is its proportion of the total coefficient, at either end.
    for j in range(n):
        for edge in range(row_starts[j], row_starts[j + 1]):
            # A neuron's influence on the others selects the first, and later only breaks near ties.
            scores[j] += 0.01 * affected_coefficients[edge] / totals[affected_literals[edge] >> 1]

    for rank in range(n):
        j = 0
        max_score = -np.inf
        for i in range(n):
            if scores[i] > max_score:
                j = i
                max_score = scores[i]
        activity[j] = 1 - rank / n
        scores[j] = -np.inf
        for edge in range(np.int64(row_starts[j]), np.int64(row_starts[j + 1])):
            scores[terms[edge + j] >> 1] += term_coefficients[edge + j] / totals[j]
            i = affected_literals[edge] >> 1
            scores[i] += affected_coefficients[edge] / totals[i]


@jit_subroutine
def _select_branching_neuron(node: IntArray, activity: FloatArray) -> int:
    """Return `argmax(where(is_unassigned, activity, 0))`, in a form that is vectorised.

    A running maximum of integers is, and an argmax is not. Positive floats sort as their bits do,
    so each key is an activity's bits, with the last 14 replaced by 2^14 - 1 - neuron.
    """
    max_key: Any = 0
    for neuron in range(len(activity) - 1):
        bits = np.float64(activity[neuron]).view(np.int64)
        key = (bits | NEURON_MASK) - neuron if is_unassigned(node, neuron) else 0
        max_key = key if key > max_key else max_key
    return NEURON_MASK - (max_key & NEURON_MASK)


@jit_subroutine
def _copy_search_node(source: IntArray, target: IntArray) -> None:
    """Do `target[:] = source`, for which numba's own code is several times slower."""
    for k in range(len(source)):
        target[k] = source[k]


@jit_kernel(inline="always")
def _expand_node(
    constraints: Constraints, stack: IntArray, top: int, activity: FloatArray, workspace: IndexArray
) -> tuple[int, int]:
    """Try both signs of one neuron in `stack[top]`. The arrays are as in `search_depth_first`.

    The children that have no conflict replace it, from row `top` on. Return their number, and the
    work done.
    """
    n = len(activity) - 1
    plus = stack[top]
    minus = stack[top + 1]
    neuron = _select_branching_neuron(plus, activity)
    _copy_search_node(plus, minus)
    plus_conflict, plus_work = propagate_literal(constraints, plus, 2 * neuron, workspace)
    minus_conflict, minus_work = propagate_literal(constraints, minus, 2 * neuron + 1, workspace)
    work = n + plus_work + minus_work

    if plus_conflict == NO_CONFLICT:
        return 2 if minus_conflict == NO_CONFLICT else 1, work
    if minus_conflict == NO_CONFLICT:
        _copy_search_node(minus, plus)
        return 1, work
    activity[neuron] += activity[n]
    activity[plus_conflict] += activity[n]
    activity[minus_conflict] += activity[n]
    activity[n] *= _INCREMENT_GROWTH
    if activity[n] > _MAX_INCREMENT:
        for i in range(n + 1):
            activity[i] = activity[i] / _MAX_INCREMENT + _MIN_ACTIVITY  # They must stay positive.
    return 0, work


@jit_kernel(_nrt=False)
def search_depth_first(
    constraints: Constraints,
    neurons: IntArray,
    stack: IntArray,
    height: int,
    activity: FloatArray,
    solutions: PackedStates,
    max_work: int,
    workspace: IndexArray,
) -> tuple[int, int, int]:
    """Search depth first, until the stack is empty, `max_work` is reached, or an array is full.

    Return the new height, the number of fixed points found, and the work done.

    Parameters
    ----------
    neurons : (n,)
        As in `Network`.
    stack : (capacity, 3n + 1)
        Its first `height` rows are nodes, and the rest are free. It is updated in place.
    activity : (n + 1,)
        Updated in place.
    solutions : (capacity, word_count)
        Receives the fixed points.
    workspace
        From `allocate_workspace`.
    """
    count = 0
    work = 0
    while 0 < height < len(stack) and work < max_work and count < len(solutions):
        height -= 1
        node = stack[height]
        if are_all_neurons_assigned(node):
            for word in range(solutions.shape[1]):
                solutions[count, word] = 0
            for i in range(len(neurons)):
                set_neuron_bit(solutions, count, neurons[i], is_assigned_plus(node, i))
            count += 1
        else:
            child_count, node_work = _expand_node(constraints, stack, height, activity, workspace)
            height += child_count
            work += node_work
    return height, count, work


@jit_kernel(_nrt=False)
def estimate_subtree_cost(
    constraints: Constraints,
    stack: IntArray,
    activity: FloatArray,
    budget: int,
    random_bits: BoolArray,
    path: IntArray,
    workspace: IndexArray,
) -> float:
    """Return Knuth's estimate of the work that remains in `stack`, at a cost of about `budget`.

    From each node it follows one random path to a leaf. After k nodes with two children, the path
    represents 2^k paths, so its work is weighted by that.

    Parameters
    ----------
    stack : (height, 3n + 1)
    activity : (n + 1,)
        Overwritten.
    random_bits : (count,)
        Each selects one of two children. They are reused cyclically.
    path : (2, 3n + 1)
        A buffer for the current node and its sibling.
    workspace
        From `allocate_workspace`.
    """
    total = 0.0
    pass_count = 0
    work = 0
    bit_index = 0
    while work <= budget:
        pass_count += 1
        work += 1  # So that the loop terminates even if every node is complete.
        for node in stack:
            _copy_search_node(node, path[0])
            multiplicity = 1.0
            child_count = 1
            while child_count > 0 and not are_all_neurons_assigned(path[0]):
                child_count, node_work = _expand_node(constraints, path, 0, activity, workspace)
                total += multiplicity * node_work
                work += node_work
                if child_count == 2:
                    multiplicity *= 2
                    bit_index += 1
                    if random_bits[bit_index % len(random_bits)]:
                        _copy_search_node(path[1], path[0])
            # The oldest nodes hold most of the work, so a first pass over budget may stop early.
            if pass_count == 1 and work > 4 * budget:
                break
    return total / pass_count
