"""Presolve: fix the variables whose sign is forced, and split the rest into connected components.

NumPy allocates the kernels' arrays, since numba is slow to compile an allocation.
"""

import math
from itertools import pairwise

import numpy as np

from memcap._utils.jit import jit_kernel
from memcap._utils.type_aliases import BoolArray, IntArray
from memcap.hopfield._engines.network import Network


def split_into_components(network: Network) -> tuple[IntArray, list[Network]]:
    """Return each neuron's forced sign or 0, and the components of the others, smallest first."""
    n = network.size
    signs = np.zeros(n, np.int64)
    reduced = network._replace(min_fields=np.empty(n, np.int64), max_fields=np.empty(n, np.int64))
    _fix_forced_signs(
        network, signs, reduced.min_fields, reduced.max_fields, np.arange(n), np.ones(n, bool)
    )
    order = np.empty(n, np.int64)
    boundaries = np.zeros(n + 1, np.int64)
    count = _find_components(network.row_starts, network.neighbours, signs != 0, order, boundaries)

    local_indices = np.full(n, -1)
    # Each component takes the next slice of these two buffers.
    neighbours = np.empty_like(network.neighbours)
    weights = np.empty_like(network.weights)
    components = []
    for start, stop in pairwise(boundaries[: count + 1].tolist()):
        neurons = order[start:stop]
        row_starts = np.zeros(len(neurons) + 1, np.int64)
        bounds = np.empty((2, len(neurons)), np.int64)
        _extract_component(reduced, neurons, local_indices, row_starts, neighbours, weights, bounds)
        edge_count = row_starts[-1]
        components.append(
            Network(
                row_starts,
                neighbours[:edge_count],
                weights[:edge_count],
                bounds[0],
                bounds[1],
                neurons,
            )
        )
        neighbours = neighbours[edge_count:]
        weights = weights[edge_count:]
    return signs, sorted(components, key=lambda component: component.size)


@jit_kernel(_nrt=False)
def _fix_forced_signs(
    network: Network,
    signs: IntArray,
    min_fields: IntArray,
    max_fields: IntArray,
    queue: IntArray,
    is_queued: BoolArray,
) -> None:
    """Fix each neuron that has the same sign for every state of the unfixed ones.

    Parameters
    ----------
    signs : (n,)
        Zero on entry. Receives the sign of each fixed neuron.
    min_fields, max_fields : (n,)
        Receive the bounds on the part of each field that comes from unfixed neurons.
    queue, is_queued : (n,)
        A circular queue of the neurons to examine, which holds them all on entry. None is in it
        twice, so n slots are enough.
    """
    row_starts = network.row_starts
    neighbours = network.neighbours
    n = len(signs)
    head = 0
    tail = n
    while head < tail:
        i = queue[head % n]
        head += 1
        is_queued[i] = False

        # The field is within `max_free_field` of `fixed_field`.
        fixed_field = 0
        max_free_field = 0
        for edge in range(row_starts[i], row_starts[i + 1]):
            sign = signs[neighbours[edge]]
            fixed_field += sign * network.weights[edge]
            max_free_field += 0 if sign else abs(network.weights[edge])
        min_field = min_fields[i] = network.min_fields[i] - fixed_field
        max_field = max_fields[i] = network.max_fields[i] - fixed_field

        # One sign must always be stable, and the other never.
        if -max_free_field >= min_field and -max_free_field > max_field:
            signs[i] = 1
        elif max_free_field <= max_field and max_free_field < min_field:
            signs[i] = -1
        else:
            continue
        for edge in range(row_starts[i], row_starts[i + 1]):
            j = neighbours[edge]
            if signs[j] == 0 and not is_queued[j]:
                queue[tail % n] = j
                tail += 1
                is_queued[j] = True


@jit_kernel(_nrt=False)
def _find_components(
    row_starts: IntArray,
    neighbours: IntArray,
    is_visited: BoolArray,
    order: IntArray,
    boundaries: IntArray,
) -> int:
    """Find the connected components by breadth-first search, and return their number.

    `scipy.sparse.csgraph` takes 50 µs, up to a fifth of the whole enumeration of a small network,
    and that is before the fixed neurons are removed and the others grouped by label.

    Parameters
    ----------
    row_starts, neighbours
        As in `Network`.
    is_visited : (n,)
        On entry, True for the neurons to leave out.
    order, boundaries : (n,) and (n + 1,)
        Component c is written to `order[boundaries[c] : boundaries[c + 1]]`.
    """
    component_count = 0
    tail = 0
    for root in range(len(order)):
        if is_visited[root]:
            continue
        # `order[head:tail]` is the queue.
        head = tail
        order[tail] = root
        is_visited[root] = True
        tail += 1
        while head < tail:
            i = order[head]
            head += 1
            for edge in range(row_starts[i], row_starts[i + 1]):
                j = neighbours[edge]
                if not is_visited[j]:
                    order[tail] = j
                    is_visited[j] = True
                    tail += 1
        component_count += 1
        boundaries[component_count] = tail
    return component_count


@jit_kernel(_nrt=False)
def _extract_component(
    network: Network,
    neurons: IntArray,
    local_indices: IntArray,
    row_starts: IntArray,
    neighbours: IntArray,
    weights: IntArray,
    bounds: IntArray,
) -> None:
    """Write the arrays of one component. The bounds of `network` must exclude fixed neurons.

    Parameters
    ----------
    neurons : (size,)
        The component's neurons.
    local_indices : (n,)
        Is -1 for each fixed neuron. Receives the index in `neurons` of each of those.
    row_starts, neighbours, weights : (size + 1,), (capacity,) and (capacity,)
        Receive the edges, as in `Network`.
    bounds : (2, size)
        Receives `min_fields` and `max_fields`.
    """
    for k in range(len(neurons)):
        local_indices[neurons[k]] = k
    edge_count = 0
    for k in range(len(neurons)):
        i = neurons[k]
        row_norm = 0
        divisor = 0
        for edge in range(network.row_starts[i], network.row_starts[i + 1]):
            neighbour = local_indices[network.neighbours[edge]]
            weight = network.weights[edge]
            if neighbour >= 0:
                neighbours[edge_count] = neighbour
                weights[edge_count] = weight
                edge_count += 1
                row_norm += abs(weight)
                if divisor != 1:
                    divisor = math.gcd(divisor, abs(weight))
        row_starts[k + 1] = edge_count
        # A field is `row_norm` minus a multiple of `step`. Tighten the bounds to such values. Where
        # no tie can occur, that shows the component to be spin-flip symmetric.
        step = 2 * (divisor or 1)
        bounds[0, k] = network.min_fields[i] + (row_norm - network.min_fields[i]) % step
        bounds[1, k] = network.max_fields[i] - (network.max_fields[i] - row_norm) % step
