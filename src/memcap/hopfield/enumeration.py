"""Enumerate the fixed points of one network."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from memcap._utils.exceptions import TooLargeError
from memcap._utils.type_aliases import IntArray
from memcap._utils.validation import validate_choice
from memcap.hopfield._engines.dispatch import WORK_PER_SECOND, enumerate_by_component
from memcap.hopfield._engines.network import Network
from memcap.hopfield._engines.packed_states import PackedStates, unpack_states
from memcap.hopfield.integer_weights import TIES, approximate_network_in_int64, build_network

_MAX_RESULT_BYTES = 4 * 2**30
# A count that only supplements another result gets a far smaller budget.
_MAX_SUPPLEMENTARY_BYTES = 2**29
_MAX_SUPPLEMENTARY_WORK = 2 * WORK_PER_SECOND


def fixed_points(
    matrix: ArrayLike, bias: ArrayLike | None = None, *, ties: str = "plus"
) -> IntArray:
    r"""List every state with :math:`x = \mathrm{sgn}(Tx + b)`.

    The limit is on the work, and not on n. A connected component of up to 52 neurons is always
    enumerated, if the result fits in memory. A larger one is, if sparse or heterogeneous weights
    or a strong bias keep the search short.

    Parameters
    ----------
    matrix : array or SciPy sparse matrix, of shape (n, n)
        Symmetric, with a zero diagonal and at most 10,000 rows. Integers are treated exactly.
        Weights that are all multiples of one unit but for rounding error, such as tenths or a Hebb
        matrix summed in steps of 1/n, are treated as those multiples. That allows for the error of
        float32 if the values are those of float32, even after `tolist` or a text file. With any
        other weights, a field counts as zero if it is within
        :math:`m \epsilon (|b_i| + \sum_j |T_{ij}|)` of zero, where m is n, up to 64, and
        :math:`\epsilon` is that of float64.
    bias : number, or array of shape (n,), optional
        The external field b.
    ties : {"plus", "weak", "strict"}
        A zero field gives +1 (Stowe's rule), leaves the neuron as it is, or rules the state out.
        So "weak" lists the states in which no single flip lowers the energy, and "strict" those in
        which every flip raises it.

    Returns
    -------
    array of shape (k, n)
        The fixed points, as rows of ±1 in lexicographic order.

    Raises
    ------
    ValueError
        For an invalid entry, which it names.
    TooLargeError
        If the result would take more than 4 GiB, or, with an estimate, if a component of more than
        52 neurons would take more than an hour.

    Examples
    --------
    >>> from memcap.hopfield import fixed_points
    >>> fixed_points([[0, -1], [-1, 0]]).tolist()
    [[-1, 1], [1, -1]]
    >>> fixed_points([[0, -1], [-1, 0]], bias=[1, 0], ties="strict").tolist()
    [[1, -1]]
    """
    network = build_network(matrix, bias, ties)
    return unpack_states(enumerate_packed_fixed_points(network), network.size)


def tie_counts(
    matrix: ArrayLike, bias: ArrayLike | None, ties: str, count: int
) -> dict[str, int | None]:
    """Return the number of fixed points under each tie rule, given `count` under `ties`.

    It is None for a rule whose enumeration would take more than a few seconds, or 512 MiB.
    `matrix`, `bias` and `ties` are as in `fixed_points`.

    Examples
    --------
    >>> from memcap.hopfield import tie_counts
    >>> tie_counts([[0, -1, -1], [-1, 0, -1], [-1, -1, 0]], None, "plus", 3)
    {'plus': 3, 'weak': 6, 'strict': 0}
    """
    validate_choice("ties", ties, TIES)
    counts: dict[str, int | None] = dict.fromkeys(TIES, count)
    weak_network = build_network(matrix, bias, "weak")
    if _has_only_odd_fields(weak_network):
        return counts
    max_states = _MAX_SUPPLEMENTARY_BYTES // (8 * weak_network.size)
    for rule in TIES:
        if rule != ties:
            counts[rule] = count_fixed_points_within_budget(
                build_network(matrix, bias, rule), max_states
            )
    return counts


def count_fixed_points_within_budget(network: Network, max_states: int) -> int | None:
    """Return the count, or None if it exceeds `max_states` or `_MAX_SUPPLEMENTARY_WORK`."""
    try:
        return len(enumerate_packed_fixed_points(network, max_states, _MAX_SUPPLEMENTARY_WORK))
    except TooLargeError:
        return None


def enumerate_packed_fixed_points(
    network: Network, max_states: int | None = None, max_work: float = math.inf
) -> PackedStates:
    """Return the fixed points, or raise TooLargeError if there are more than `max_states`.

    By default that is as many rows of int64 as fit in `_MAX_RESULT_BYTES`.
    """
    max_states = max_states or _MAX_RESULT_BYTES // (8 * network.size)
    if network.weights.dtype != object:
        return enumerate_by_component(network, max_states, max_work)
    candidates = enumerate_by_component(approximate_network_in_int64(network), max_states, max_work)
    return candidates[network.are_fixed_points(unpack_states(candidates, network.size))]


def _has_only_odd_fields(weak_network: Network) -> bool:
    """Return True if every field is odd, so that no tie occurs."""
    # Under the weak rule both bounds are -bias, unless there is a tolerance.
    if np.any(weak_network.min_fields != weak_network.max_fields):
        return False
    # A flip changes a field by an even number, so it is enough to test one state.
    fields = weak_network.sum_edge_values_by_neuron(weak_network.weights) - weak_network.min_fields
    return bool(np.all(fields % 2 == 1))
