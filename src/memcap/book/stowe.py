"""Stowe's matrix, for the chapters after the one that recovers it."""

from __future__ import annotations

import numpy as np

from memcap._utils.type_aliases import IntArray

# The rows above the diagonal. The chapter random-matrices checks them against its search.
_UPPER_TRIANGLE = "+++-++--+ -++--+++ -+-++++ +-+++- ++--+ -+-+ --- -- +"


def stowe_matrix() -> IntArray:
    """Return the matrix of Stowe's eq. (2), as recovered from his printed memories."""
    upper = np.zeros((10, 10), np.int64)
    signs = _UPPER_TRIANGLE.replace(" ", "")
    upper[np.triu_indices(10, 1)] = [1 if sign == "+" else -1 for sign in signs]
    return upper + upper.T
