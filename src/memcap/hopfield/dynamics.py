"""Run the asynchronous dynamics of a network until it reaches a fixed point."""

from __future__ import annotations

import heapq
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from memcap._utils.exceptions import TooLargeError
from memcap._utils.jit import jit_kernel
from memcap._utils.progress import track_progress
from memcap._utils.type_aliases import BoolArray, IntArray, Seed
from memcap.hopfield._engines.network import NEURON_MASK, Network
from memcap.hopfield._engines.subroutine import jit_subroutine
from memcap.hopfield.integer_weights import build_network
from memcap.hopfield.validation import validate_spins

# A state costs about n^2 additions. This many take 50 ms, after which KeyboardInterrupt is handled.
# Below 32 neurons the cost is that of drawing the permutations, and hardly decreases with n.
_WORK_PER_BLOCK = 2**26
_MIN_WORK_PER_STATE = 32**2
# A chain may need about n sweeps, in each of which few neurons flip. Above this size, and below
# this density, it is faster to visit only the unstable neurons than to permute them all.
_MAX_SIZE_ALWAYS_DENSE = 256
_MAX_SPARSE_DENSITY = 1 / 32
# An update time has the sweep number in its high bits, then a random key, then the neuron index.
_SWEEP_DURATION = 2**36


def settle(
    matrix: ArrayLike,
    states: ArrayLike,
    *,
    rng: Seed,
    bias: ArrayLike | None = None,
    ties: str = "plus",
) -> IntArray:
    r"""Update one neuron at a time, in a new random order at each sweep, until none changes.

    It always terminates, since each flip lowers the energy :math:`-x^\top T x / 2 - b^\top x` or,
    at a tie, sets a neuron to +1.

    Parameters
    ----------
    matrix : array or SciPy sparse matrix, of shape (n, n)
        As in `fixed_points`, with integer fields below :math:`2^{63}`.
    states : array of ±1, of shape (..., n)
        The initial states.
    rng : seed or numpy.random.Generator
    bias, ties
        As in `fixed_points`. Under "strict" a neuron with a zero field stays as it is, so a state
        may converge to one that this rule does not list as a fixed point.

    Returns
    -------
    array of the shape of `states`
        The fixed point that each state reached.

    Examples
    --------
    >>> from memcap.hopfield import settle
    >>> settle([[0, 1, 1], [1, 0, 1], [1, 1, 0]], [1, 1, -1], rng=0).tolist()
    [1, 1, 1]
    """
    network = build_network(matrix, bias, "weak" if ties == "strict" else ties)
    n = network.size
    initial_states = validate_spins("states", states, n)
    max_margin = int(network.compute_max_margins().max())
    if max_margin >= 2**63:
        raise TooLargeError(
            f"matrix and bias overflow int64: the maximum absolute field has "
            f"{max_margin.bit_length()} bits, and the limit is 2**63 - 1"
        )
    network = network.cast_to_int64()
    generator = np.random.default_rng(rng)
    settle_block: Callable[[IntArray], None]
    if n > _MAX_SIZE_ALWAYS_DENSE and len(network.weights) < _MAX_SPARSE_DENSITY * n**2:
        settle_block = partial(_settle_sparse, network, network.transpose_weights(), generator)
    else:
        columns = np.ascontiguousarray(network.to_dense().T)
        settle_block = partial(_settle_dense, network, columns, generator)

    final_states = initial_states.astype(np.int64, order="C").reshape(-1, n)
    block_size = max(1, _WORK_PER_BLOCK // max(n**2, _MIN_WORK_PER_STATE))
    offsets = range(0, len(final_states), block_size)
    for offset in track_progress(offsets, len(offsets), "Settling"):
        settle_block(final_states[offset : offset + block_size])
    return final_states.reshape(initial_states.shape)


def _settle_dense(
    network: Network, columns: IntArray, generator: np.random.Generator, states: IntArray
) -> None:
    """Settle `states` in place, by full sweeps. The arrays are as in `_run_sweep`."""
    fields = _compute_fields(columns, states)
    active_rows = np.arange(len(states))
    while active_rows.size:
        orders = np.tile(np.arange(network.size), (active_rows.size, 1))
        orders = generator.permuted(orders, axis=1)
        has_changed = _run_sweep(
            columns, network.min_fields, network.max_fields, states, fields, active_rows, orders
        )
        active_rows = active_rows[has_changed]


def _settle_sparse(
    network: Network, outgoing_weights: IntArray, generator: np.random.Generator, states: IntArray
) -> None:
    """Settle `states`, of shape (count, n), in place. See `_run_event_driven_dynamics`."""
    for state in states:
        fields = network.sum_edge_values_by_neuron(network.weights * state[network.neighbours])
        seed = int(generator.integers(2**63))
        _run_event_driven_dynamics(network, outgoing_weights, state, fields, seed)


@jit_kernel
def _compute_fields(columns: IntArray, states: IntArray) -> IntArray:
    """Return `states @ columns`. NumPy has no fast integer matrix product."""
    count, n = states.shape
    fields = np.zeros((count, n), np.int64)
    for j in range(n):
        for k in range(count):
            spin = states[k, j]
            for i in range(n):
                fields[k, i] += spin * columns[j, i]
    return fields


@jit_kernel
def _run_sweep(
    columns: IntArray,
    min_fields: IntArray,
    max_fields: IntArray,
    states: IntArray,
    fields: IntArray,
    active_rows: IntArray,
    orders: IntArray,
) -> BoolArray:
    """Update each neuron of each active state once, and return which of those states changed.

    Parameters
    ----------
    columns : (n, n)
        `columns[j, i]` is the weight of neuron j in the field of neuron i.
    min_fields, max_fields : (n,)
        As in `Network`.
    states, fields : (count, n)
        Both are updated in place.
    active_rows : (m,)
        The rows of `states` that have not converged.
    orders : (m, n)
        For each of them, the update order of the neurons.
    """
    has_changed = np.zeros(len(active_rows), np.bool_)
    for row, k in enumerate(active_rows):
        for j in orders[row]:
            spin = states[k, j]
            if _is_stable(spin, fields[k, j], min_fields[j], max_fields[j]):
                continue
            states[k, j] = -spin
            has_changed[row] = True
            for i in range(len(columns)):
                fields[k, i] -= 2 * spin * columns[j, i]
    return has_changed


@jit_kernel
def _run_event_driven_dynamics(
    network: Network, outgoing_weights: IntArray, state: IntArray, fields: IntArray, seed: int
) -> None:
    """Settle one state by an event-driven simulation of the sweeps.

    Giving each neuron a random time within each sweep is the same as permuting the neurons.
    Updating a stable neuron does nothing, so only the unstable ones enter the priority queue.

    Parameters
    ----------
    outgoing_weights : (edge_count,)
        From `Network.transpose_weights`.
    state, fields : (n,)
        Both are updated in place.
    """
    row_starts, neighbours, _, min_fields, max_fields, _ = network
    is_queued = np.ones(len(state), np.bool_)
    queue = [_compute_neuron_update_time(seed, np.int64(0), i) for i in range(len(state))]
    heapq.heapify(queue)
    while queue:
        time = heapq.heappop(queue)
        j = time & NEURON_MASK
        is_queued[j] = False
        if _is_stable(state[j], fields[j], min_fields[j], max_fields[j]):
            continue
        state[j] = -state[j]
        sweep = time // _SWEEP_DURATION
        for edge in range(row_starts[j], row_starts[j + 1]):
            i = neighbours[edge]
            fields[i] += 2 * state[j] * outgoing_weights[edge]
            if is_queued[i] or _is_stable(state[i], fields[i], min_fields[i], max_fields[i]):
                continue
            update_time = _compute_neuron_update_time(seed, sweep, i)
            if update_time < time:
                update_time = _compute_neuron_update_time(seed, sweep + 1, i)
            heapq.heappush(queue, update_time)
            is_queued[i] = True


@jit_subroutine
def _is_stable(spin: int, field: int, min_field: int, max_field: int) -> bool:
    return field >= min_field if spin > 0 else field <= max_field


@jit_subroutine
def _compute_neuron_update_time(seed: int, sweep: int, neuron: int) -> int:
    """Return the time at which `neuron` is updated in `sweep`.

    Its random key comes from SplitMix64, a generator whose k-th output needs no earlier one.
    """
    counter = sweep * _SWEEP_DURATION + neuron
    bits = np.uint64(seed) + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return counter + (np.int64(bits) & (_SWEEP_DURATION - 1 - NEURON_MASK))  # type: ignore[return-value]
