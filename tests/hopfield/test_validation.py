import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine

from memcap._utils.exceptions import InputError
from memcap.hopfield import (
    count_memories,
    fixed_points,
    hebb,
    is_fixed,
    measure_basins,
    settle,
    tie_counts,
)
from tests.support import naive


def test_fixed_points_accepts_asymmetry_from_rounding():
    matrix = np.corrcoef(np.random.default_rng(0).normal(size=(9, 30)))
    np.fill_diagonal(matrix, 0)
    assert (matrix != matrix.T).any()
    assert fixed_points(matrix).tolist() == naive.fixed_points(matrix)


@pytest.mark.parametrize("load", [load_wine, load_breast_cancer, load_diabetes])
def test_fixed_points_accepts_an_inverted_covariance_matrix(load):
    matrix = -np.linalg.inv(np.cov(load().data[:, :20].T))
    np.fill_diagonal(matrix, 0)
    np.testing.assert_array_equal(fixed_points(matrix), fixed_points(matrix + matrix.T))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"bias": [1, 2, 3]}, r"shape \(2,\)"),
        ({"bias": [0, np.nan]}, r"bias\[1\] = nan"),
        ({"ties": "zero"}, "'strict', not 'zero'"),
        ({"matrix": csr_array([[0, 1], [0, 0]])}, r"matrix\[0, 1\] = 1 and matrix\[1, 0\] = 0"),
        ({"matrix": csr_array([[1, 0], [0, 0]])}, "diagonal"),
        ({"matrix": [[0, np.inf], [np.inf, 0]]}, "finite"),
        ({"matrix": [[0, 1], [1.0001, 0]]}, "symmetric"),
    ],
)
def test_fixed_points_names_the_invalid_argument(arguments, message):
    with pytest.raises(ValueError, match=message):
        fixed_points(**{"matrix": [[0, 1], [1, 0]]} | arguments)


def test_fixed_points_names_both_asymmetric_entries():
    with pytest.raises(ValueError, match=r"matrix\[0, 1\] = 1 and matrix\[1, 0\] = 2"):
        fixed_points(np.array([[0, 1], [2, 0]]))


MATRIX = [[0, 1], [1, 0]]
STATES = [[1, 1], [-1, -1]]
NETWORK = {"matrix": MATRIX, "bias": [0, 0]}
CALLS = [
    (hebb, {"patterns": STATES}, {}),
    (count_memories, {"matrices": [MATRIX]}, {}),
    (fixed_points, NETWORK, {}),
    (tie_counts, NETWORK, {"ties": "plus", "count": 2}),
    (is_fixed, NETWORK | {"states": STATES}, {}),
    (settle, NETWORK | {"states": STATES}, {"rng": 0}),
    (measure_basins, NETWORK | {"states": STATES}, {"starts": 10, "rng": 0}),
]


@pytest.mark.parametrize("container", [np.ma.asarray, list])
@pytest.mark.parametrize(("function", "arrays", "options"), CALLS)
def test_public_functions_reject_each_masked_argument(function, arrays, options, container):
    for name, values in arrays.items():
        masked = np.ma.array(values)
        masked[(0,) * masked.ndim] = np.ma.masked
        with pytest.raises(InputError, match=f"{name} has masked entries"):
            function(**arrays | {name: container(masked)}, **options)
