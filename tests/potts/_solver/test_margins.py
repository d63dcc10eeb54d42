import numpy as np

from memcap.potts._solver.margins import compute_min_margins


def test_compute_min_margins_subtracts_the_largest_other_field():
    net_fields = np.array([[5.0, 1, 3], [5, 1, 3], [-2, -2, -7]])
    assert compute_min_margins(net_fields, np.array([0, 1, 1])).tolist() == [2, -4, 0]
