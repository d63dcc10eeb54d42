"""Find duplicate rows in an integer array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from memcap._utils.type_aliases import BoolArray, IntArray


def find_first_occurrences(rows: NDArray[Any], seed: int = 0) -> IntArray:
    """Return, for each row of integers, the index of the first row that equals it.

    Sorting whole rows would take longer than the rest of `separate` on a long table, so this sorts
    a random linear hash of each. The result does not depend on the `seed` of the hash.
    """
    indices = np.arange(len(rows))
    multipliers = np.random.default_rng(seed).integers(2**63, size=rows.shape[1])
    hashes, buckets = np.unique(rows @ multipliers, return_inverse=True)
    first_in_bucket = np.full(len(hashes), len(rows))
    np.minimum.at(first_in_bucket, buckets, indices)
    first_indices = first_in_bucket[buckets]

    # About one pair of different rows in 2^63 collides. If one does, rehash with another seed.
    duplicates = np.flatnonzero(first_indices != indices)
    originals = first_indices[duplicates]
    if not np.array_equal(rows.take(duplicates, axis=0), rows.take(originals, axis=0)):
        return find_first_occurrences(rows, seed + 1)
    return first_indices


def is_first_occurrence(rows: NDArray[Any]) -> BoolArray:
    """Return True for each row that differs from all earlier rows."""
    return np.asarray(find_first_occurrences(rows) == np.arange(len(rows)))
