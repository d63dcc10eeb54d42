"""Partition the rows of a table into groups that are assumed to be mutually independent.

A partition is an array of shape (p,) that gives each row's group, numbered from 0 without gaps.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from memcap._utils.duplicates import find_first_occurrences
from memcap._utils.type_aliases import IntArray

# A standard error from fewer samples cannot decide anything, as in `memcap.stats`.
MIN_GROUP_COUNT = 5


def group_equal_rows(*columns: IntArray) -> IntArray:
    """Group the rows that are equal in all `columns`, numbered in order of first occurrence.

    Each of `columns` has shape (p,) or (p, k).
    """
    first_indices = find_first_occurrences(np.column_stack(columns))
    return np.unique(first_indices, return_inverse=True)[1]


def group_by_name(names: Sequence[str]) -> IntArray:
    """Group the rows that share a name. A row with an empty name is a group of its own."""
    first_indices: dict[str, int] = {}
    keys = [
        row if name == "" else first_indices.setdefault(name, row) for row, name in enumerate(names)
    ]
    return group_equal_rows(np.array(keys))


def merge_overlapping_row_groups(first: IntArray, second: IntArray) -> IntArray:
    """Return the connected components of rows that share a group in `first` or in `second`."""
    # In this bipartite graph the groups are the vertices, and each row is an edge.
    vertex_count = 2 * len(first)
    edges = (first, len(first) + second)
    graph = coo_array((np.ones(len(first)), edges), shape=(vertex_count, vertex_count))
    _, components = connected_components(graph, directed=False)
    return group_equal_rows(components[first].astype(np.int64))


def count_groups(groups: IntArray) -> int:
    """Return the number of groups in a partition."""
    return int(groups.max()) + 1
