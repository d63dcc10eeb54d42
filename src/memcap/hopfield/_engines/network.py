"""One network with integer weights, in compressed sparse row (CSR) format."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from memcap._utils.type_aliases import BoolArray, IntArray

# The 1-norm of a neuron's weights and bias is at most about 2^60. The engines double such sums and
# add them to each other, which still fits in 64 bits.
FIELD_BITS = 60
# The index of any of 10,000 neurons fits in these 14 bits.
NEURON_MASK = 2**14 - 1


def are_neurons_stable(
    spins: NDArray[Any], fields: NDArray[Any], min_fields: Any, max_fields: Any
) -> BoolArray:
    """Return True where a spin agrees with its field. All arguments broadcast together.

    `fields` excludes the bias. `min_fields` and `max_fields` are as in `Network`.
    """
    is_stable_plus = fields >= np.asarray(min_fields, fields.dtype)
    is_stable_minus = fields <= np.asarray(max_fields, fields.dtype)
    return np.asarray((is_stable_plus & (spins > 0)) | (is_stable_minus & (spins < 0)))


class Network(NamedTuple):
    """The rows of a weight matrix, and the bounds on the field of each stable neuron.

    Attributes
    ----------
    row_starts : (n + 1,)
        Neuron i has the edges from `row_starts[i]` up to `row_starts[i + 1]`.
    neighbours, weights : (edge_count,)
        The neuron at the other end of each edge, and its weight in the field of this one. Each
        edge has a reverse edge, whose weight differs if the rows were scaled.
    min_fields, max_fields : (n,)
        Neuron i is stable at +1 if its edges give a field of at least `min_fields[i]`, and at -1
        if they give at most `max_fields[i]`. These bounds include the bias and the tie rule.
    neurons : (n,)
        The index of each neuron in the caller's matrix, of which this may be a component.
    """

    row_starts: IntArray
    neighbours: IntArray
    weights: IntArray
    min_fields: IntArray
    max_fields: IntArray
    neurons: IntArray

    @property
    def size(self) -> int:
        """The number of neurons."""
        return len(self.neurons)

    def is_spin_flip_symmetric(self) -> bool:
        """Return True if the inverse of each fixed point is one too, which halves the search."""
        return not (self.min_fields + self.max_fields).any()

    def are_fixed_points(self, states: NDArray[Any]) -> BoolArray:
        """Return True for each fixed point among `states`, of shape (k, n). Any dtype is exact."""
        spins = np.ascontiguousarray(states.T, np.int8)
        is_fixed = np.ones(len(states), bool)
        for i in range(self.size):
            edges = slice(self.row_starts[i], self.row_starts[i + 1])
            fields = self.weights[edges] @ spins[self.neighbours[edges]]
            is_fixed &= are_neurons_stable(spins[i], fields, self.min_fields[i], self.max_fields[i])
        return is_fixed

    def sum_edge_values_by_neuron(self, edge_values: NDArray[Any]) -> NDArray[Any]:
        """Return, for each neuron, the sum of `edge_values` over its edges."""
        # The cumulative sum may overflow, but its differences are still correct.
        cumulative_sums = np.concatenate([[0], edge_values]).cumsum()
        return np.diff(cumulative_sums[self.row_starts])

    def compute_max_margins(self) -> NDArray[Any]:
        """Return, for each neuron, the maximum of |field - `min_fields`| over all states."""
        return self.sum_edge_values_by_neuron(abs(self.weights)) + abs(self.min_fields)

    def transpose_weights(self) -> IntArray:
        """Return the weight of each edge's reverse edge. Each row's `neighbours` must be sorted."""
        return self.weights[np.argsort(self.neighbours, kind="stable")]

    def cast_to_int64(self) -> "Network":
        """Return this network with any Python integers as int64, in which they must fit."""
        return Network(*(np.asarray(array, np.int64) for array in self))

    def to_dense(self) -> IntArray:
        """Return the matrix whose row i gives the field of neuron i."""
        matrix = np.zeros((self.size, self.size), np.int64)
        rows = np.repeat(np.arange(self.size), np.diff(self.row_starts))
        matrix[rows, self.neighbours] = self.weights
        return matrix
