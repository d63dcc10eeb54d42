import numpy as np

from memcap.hopfield import fixed_points
from tests.support import naive


def test_fixed_points_is_exact_for_a_list_of_integers_just_past_int64():
    a = 2**63
    matrix = [[0, a, a + 1], [a, 0, 1 - a], [a + 1, 1 - a, 0]]
    expected = naive.fixed_points(np.array(matrix, object), ties="weak")
    assert fixed_points(matrix, ties="weak").tolist() == expected
