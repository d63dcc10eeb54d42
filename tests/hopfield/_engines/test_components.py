import numpy as np
from scipy.sparse import block_diag

from memcap.hopfield import fixed_points, random_matrices


def test_fixed_points_of_shuffled_components_are_their_cartesian_product():
    components = [*random_matrices(2, 18, 2, rng=0), np.eye(40, k=1) + np.eye(40, k=-1)]
    permutation = np.random.default_rng(0).permutation(76)
    states = fixed_points(
        block_diag(components).toarray()[permutation][:, permutation], ties="strict"
    )
    first, second = (
        fixed_points(component, ties="strict").tolist() for component in components[:2]
    )
    expected = [a + b + [sign] * 40 for a in first for b in second for sign in (-1, 1)]
    assert expected
    assert states.tolist() == sorted(np.array(expected)[:, permutation].tolist())
