"""Number the rows, states and classes of a table by its structure alone.

Permutations, folds and ties are then independent of the order of the rows and of the names of the
categories. The algorithm is colour refinement, as used to test graph isomorphism. Each state starts
with the colour of its column. In each iteration, a row's colour is a hash of its states' colours,
and a state's new colour is a hash of its rows' colours. Finally the states are sorted by colour.
"""

import numpy as np
from numpy.typing import NDArray

from memcap._utils.type_aliases import IntArray

Colours = NDArray[np.uint64]

# The iterations may read this many cells in total, which takes about half a second. States that
# still share a colour then are almost surely interchangeable.
_MAX_CELLS_READ = 3e7
# The fixed cost of an iteration, in cells.
_OVERHEAD_CELLS = 1e4
_MIN_ITERATIONS = 4


def find_canonical_form(table: IntArray) -> tuple[IntArray, list[IntArray]]:
    """Return the order of the rows, and for each column the new code of each of its states."""
    state_counts = table.max(axis=0) + 1
    offsets = np.cumsum(state_counts) - state_counts
    # The states of all columns share one array, which `state_indices` indexes.
    state_indices = table + offsets
    state_columns = np.repeat(np.arange(len(state_counts)), state_counts)
    colours = _run_colour_refinement(state_indices, _hash_integers(state_columns))

    new_codes = []
    for column_colours in np.split(colours, offsets[1:]):
        order = np.argsort(column_colours, kind="stable")
        new_codes.append(np.argsort(order))
    recoded = np.concatenate(new_codes)[state_indices]
    # The primary key of lexsort is its last.
    return np.lexsort(recoded.T[::-1]), new_codes


def _run_colour_refinement(state_indices: IntArray, colours: Colours) -> Colours:
    """Refine `colours` until all differ, or until `_MAX_CELLS_READ` is exhausted.

    Parameters
    ----------
    state_indices : array of shape (rows, columns)
        The index in `colours` of each cell's state.
    colours : array of shape (states,)
        The initial colour of each state.
    """
    affordable_iterations = int(_MAX_CELLS_READ / (state_indices.size + _OVERHEAD_CELLS))
    previous_colour_count = 0
    for _ in range(max(_MIN_ITERATIONS, affordable_iterations)):
        row_colours = _hash_integers(colours[state_indices].sum(axis=1))
        row_colour_sums = np.zeros_like(colours)
        np.add.at(row_colour_sums, state_indices, row_colours[:, None])
        colours = _hash_integers(colours + _hash_integers(row_colour_sums))

        _, first_indices, counts = np.unique(colours, return_index=True, return_counts=True)
        if counts.max() == 1:
            break
        if len(counts) == previous_colour_count:
            # The colouring is stable, so individualise any one state of the most frequent colour.
            colours[first_indices[counts.argmax()]] += np.uint64(1)
        previous_colour_count = len(counts)
    return colours


def _hash_integers(values: NDArray[np.integer]) -> Colours:
    """Return SplitMix64 hashes. Their sums wrap around, so are independent of their order."""
    mixed = values.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))
