import numpy as np
from hypothesis import given

from memcap.potts._solver.alphabets import Alphabets, build_dummy_coding
from tests.support.strategies import any_sets


@given(any_sets)
def test_alphabets_counts_and_dummy_encoding_match_reference(problem):
    inputs = problem[0]
    alphabets = Alphabets(inputs)
    one_hot = inputs[:, :, None] == np.arange(inputs.max() + 1)
    np.testing.assert_array_equal(alphabets.counts, one_hot.sum(axis=0))
    columns = []
    for site in np.argsort(alphabets.sizes, kind="stable"):
        states, counts = np.unique(inputs[:, site], return_counts=True)
        by_frequency = states[np.argsort(-counts, kind="stable")]
        columns += [inputs[:, site] == state for state in by_frequency[1:]]
    assert alphabets.dimension == len(columns)
    design = alphabets.build_design_matrix(inputs, build_dummy_coding, add_constant=True)
    np.testing.assert_array_equal(design, np.column_stack([*columns, np.ones(len(inputs))]))
