import numpy as np
from hypothesis import given

from memcap._utils.duplicates import find_first_occurrences
from tests.support.strategies import any_sets


@given(any_sets)
def test_find_first_occurrences_matches_reference(problem):
    rows = problem[0].tolist()
    assert find_first_occurrences(np.array(rows)).tolist() == [rows.index(row) for row in rows]


def test_find_first_occurrences_distinguishes_rows_whose_hashes_collide():
    first, second = np.random.default_rng(0).integers(2**63, size=2)
    rows = np.array([[second, 0], [0, first], [second, 0]])
    assert find_first_occurrences(rows).tolist() == [0, 1, 0]
