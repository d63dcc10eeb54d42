import numpy as np
import pytest
from hypothesis import given

from memcap._utils.exceptions import InputError
from memcap.potts import fields
from tests.support import naive
from tests.support.potts import mask_first_entry
from tests.support.strategies import pattern_sets, seeds


@given(pattern_sets(), seeds)
def test_fields_matches_reference(case, seed):
    inputs, _, q, q_out = case
    couplings = np.random.default_rng(seed).normal(size=(inputs.shape[1], q_out, q))
    np.testing.assert_allclose(
        fields(couplings, inputs), naive.fields(couplings, inputs), atol=1e-12
    )


@pytest.mark.parametrize("name", ["couplings", "inputs"])
def test_fields_raises_for_a_masked_array(name):
    arrays = {"couplings": np.ones((1, 2, 2)), "inputs": [[0], [1]]}
    arrays[name] = mask_first_entry(arrays[name])
    with pytest.raises(InputError, match=f"{name} has masked entries"):
        fields(**arrays)
