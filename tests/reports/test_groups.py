import numpy as np
from hypothesis import given

from memcap.reports.groups import (
    count_groups,
    group_by_name,
    group_equal_rows,
    merge_overlapping_row_groups,
)
from tests.support.strategies import seeds


def test_group_by_name_keeps_empty_names_apart():
    groups = group_by_name(["b", "", "a", "b", "", "a"])
    assert groups.tolist() == [0, 1, 2, 0, 3, 2]
    assert count_groups(groups) == 4


def test_group_equal_rows_numbers_groups_by_first_occurrence():
    inputs = np.array([[5, 1], [0, 0], [5, 1], [5, 1]])
    assert group_equal_rows(inputs).tolist() == [0, 1, 0, 0]
    assert group_equal_rows(inputs, np.array([0, 0, 1, 0])).tolist() == [0, 1, 2, 0]


@given(seeds)
def test_merge_groups_matches_the_transitive_closure(seed):
    first, second = map(group_equal_rows, np.random.default_rng(seed).integers(12, size=(2, 12)))
    is_adjacent = (first[:, None] == first) | (second[:, None] == second)
    merged = merge_overlapping_row_groups(first, second)
    np.testing.assert_array_equal(
        merged[:, None] == merged, np.linalg.matrix_power(is_adjacent, 12)
    )
    np.testing.assert_array_equal(merged, group_equal_rows(merged))
