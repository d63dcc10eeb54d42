"""Analyse the fixed points of a user's network, and count those of comparable random networks."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from memcap._utils.exceptions import InputError
from memcap._utils.type_aliases import FloatArray, IntArray, Seed
from memcap._utils.validation import validate_array
from memcap.hopfield import (
    Basins,
    count_memories,
    fixed_points,
    measure_basins,
    random_matrices,
    tie_counts,
)
from memcap.hopfield.counting import count_inverse_fixed_point_pairs
from memcap.stats import Outcome

if TYPE_CHECKING:
    from memcap.files import NetworkFile

# A matrix has at most 10,000^2 entries, and their sum must fit in a double.
_MAX_ABSOLUTE_WEIGHT = 1e300 / 10_000**2
# Below this proportion of nonzero weights, a sparse product is faster than BLAS.
_MAX_SPARSE_DENSITY = 0.02
# About one second of random matrices: 10,000 of 20 neurons, and each further neuron costs a factor
# of 2^0.65, as measured. Fewer than 200 would make a poor histogram.
_SAMPLE_SIZE_AT_20_NEURONS = 10_000
_DOUBLINGS_PER_NEURON = 0.65
_MAX_SAMPLE_SIZE = 20_000
MIN_SAMPLE_SIZE = 200
MAX_COMPARABLE_NEURONS = 20 + int(
    math.log2(_SAMPLE_SIZE_AT_20_NEURONS / MIN_SAMPLE_SIZE) / _DOUBLINGS_PER_NEURON
)


@dataclass(frozen=True)
class NetworkAnalysis:
    """The result of `examine_network`.

    Attributes
    ----------
    ties : str
        The tie rule that was used.
    states, energies : arrays of shape (k, n) and (k,)
        Every fixed point, and its energy.
    pair_count : int
        The number of pairs of a state and its inverse that are both fixed.
    counts_by_rule : dict
        The number of fixed points under each tie rule, or None where `tie_counts` gave up.
    basins : Basins or None
        None if there are no fixed points.
    """

    ties: str
    states: IntArray
    energies: FloatArray
    pair_count: int
    counts_by_rule: dict[str, int | None]
    basins: Basins | None

    @property
    def energy_order(self) -> IntArray:
        """The indices of `states`, in order of increasing energy."""
        return np.argsort(self.energies, kind="stable")

    @property
    def does_tie_rule_matter(self) -> Outcome:
        """True if two rules' counts differ, False if all agree, and otherwise None."""
        counts = set(self.counts_by_rule.values())
        if len(counts - {None}) > 1:
            return True
        return None if None in counts else False


def examine_network(network: NetworkFile, *, ties: str, starts: int, rng: Seed) -> NetworkAnalysis:
    """List the fixed points, and measure their basins from `starts` random states."""
    matrix = validate_array("matrix", network.matrix)
    bias = validate_array("bias", network.bias)
    weights: Any = _convert_to_floats("matrix", matrix)
    offsets = _convert_to_floats("bias", bias)
    if np.count_nonzero(weights) < _MAX_SPARSE_DENSITY * weights.size:
        weights = csr_array(weights)

    states = fixed_points(matrix, bias, ties=ties)
    basins = None
    if len(states):
        basins = measure_basins(matrix, bias, ties, states, starts, rng=rng)
    return NetworkAnalysis(
        ties=ties,
        states=states,
        energies=-np.sum(states * (states @ weights / 2 + offsets), axis=1),
        pair_count=count_inverse_fixed_point_pairs(states),
        counts_by_rule=tie_counts(matrix, bias, ties, len(states)),
        basins=basins,
    )


def _convert_to_floats(name: str, values: NDArray[Any]) -> FloatArray:
    """Return `values` as doubles, or raise InputError if an energy could overflow."""
    # Python compares an integer of any size with a float, where NumPy would overflow.
    minimum, maximum = np.array([values.min(), values.max()], values.dtype).tolist()
    if max(-minimum, maximum) > _MAX_ABSOLUTE_WEIGHT:
        raise InputError(
            f"an entry of {name} exceeds {_MAX_ABSOLUTE_WEIGHT:.0e} in absolute value, so the "
            "energies would overflow; divide matrix and bias by one positive number, which "
            "changes no fixed point"
        )
    return values.astype(float, copy=False)


def random_counts(network: NetworkFile, *, ties: str, rng: Seed) -> dict[str, IntArray]:
    """Count the fixed points of two ensembles of random matrices of the size of `network`.

    The result is empty if there is a bias, `ties` is not "plus", or n > `MAX_COMPARABLE_NEURONS`.
    """
    matrix = validate_array("matrix", network.matrix)
    bias = validate_array("bias", network.bias)
    n = len(matrix)
    if n > MAX_COMPARABLE_NEURONS or ties != "plus" or bias.any():
        return {}
    affordable_size = int(_SAMPLE_SIZE_AT_20_NEURONS * 2 ** (_DOUBLINGS_PER_NEURON * (20 - n)))
    sample_size = min(affordable_size, _MAX_SAMPLE_SIZE)
    generator = np.random.default_rng(rng)
    rows, columns = np.triu_indices(n, 1)
    weights = matrix[rows, columns]
    if weights.dtype.kind in "biu":
        weights = _convert_to_signed(weights)
    permuted_weights = generator.permuted(np.tile(weights, (sample_size, 1)), axis=1)
    scrambled = np.zeros((sample_size, n, n), weights.dtype)
    scrambled[:, rows, columns] = permuted_weights
    scrambled[:, columns, rows] = permuted_weights
    scrambled *= random_matrices(sample_size, n, rng=generator).astype(weights.dtype)
    return {
        "weights of ±1": count_memories(random_matrices(sample_size, n, rng=generator), rule="all"),
        "your weights, scrambled": count_memories(scrambled, rule="all"),
    }


def _convert_to_signed(weights: NDArray[Any]) -> NDArray[Any]:
    """Return the same integers in a dtype that also holds their negatives."""
    integers = weights.tolist()
    max_magnitude = max(map(abs, integers), default=0)
    return np.array(integers, np.min_scalar_type(-max_magnitude - 1))
