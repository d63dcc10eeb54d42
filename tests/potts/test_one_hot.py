import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from memcap.potts._one_hot import OneHotMatrix
from memcap.potts._solver.alphabets import Alphabets
from tests.support.strategies import any_sets, seeds


@given(any_sets, seeds, st.sampled_from([1, 300]))
def test_products_match_the_dense_one_hot_matrix(problem, seed, repeats):
    inputs = np.tile(problem[0], (repeats, 1))  # With more rows, more sites relative_load a group.
    one_hot = OneHotMatrix(inputs, Alphabets(inputs))
    matrix = np.column_stack([inputs[:, one_hot.sites] == one_hot.states, np.ones(len(inputs))])
    assert np.all(matrix.sum(axis=1) == inputs.shape[1] + 1)
    weights = np.random.default_rng(seed).normal(size=(3, matrix.shape[1]))
    products = np.empty((3, len(inputs)))
    one_hot.matvec(weights, products)
    np.testing.assert_allclose(products, weights @ matrix.T, atol=1e-12)
    np.testing.assert_allclose(one_hot.rmatvec(products), products @ matrix, atol=1e-8)
