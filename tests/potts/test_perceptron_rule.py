import numpy as np
import pytest
from hypothesis import given

from memcap._utils.exceptions import InputError
from memcap.potts import fields, learn, random_patterns
from tests.support import naive
from tests.support.potts import mask_first_entry
from tests.support.strategies import pattern_sets, seeds


@given(pattern_sets(), seeds)
def test_learn_matches_reference(case, seed):
    inputs, labels, q, q_out = case
    picks = np.random.default_rng(seed).integers(len(labels), size=30)
    for encoding, codes, scale in (None, q * np.eye(q) - 1, q), (np.tri(q), np.tri(q), 1):
        result = learn(inputs, labels, q=q, q_out=q_out, rng=seed, max_picks=30, encoding=encoding)
        couplings, steps = naive.learn(inputs, labels, q_out, codes.astype(int), picks)
        assert result.updates == steps
        np.testing.assert_array_equal(scale * result.couplings, couplings)
        field = couplings[np.arange(len(couplings)), :, inputs].sum(axis=1)
        winners = (field >= field[np.arange(len(labels)), labels, None]).sum(axis=1)
        assert result.converged == np.all(winners == 1)


def test_learn_at_a_low_load_stores_the_patterns_in_the_gauge():
    inputs, labels = random_patterns(120, 40, 3, 4, rng=0)
    result = learn(inputs, labels, q=3, q_out=4, rng=0)
    np.testing.assert_array_equal(fields(result.couplings, inputs).argmax(axis=1), labels)
    assert not result.couplings.sum(axis=1).any()
    assert not result.couplings.sum(axis=2).any()


@pytest.mark.parametrize("name", ["inputs", "labels"])
def test_learn_raises_for_a_masked_array(name):
    arrays = {"inputs": [[0], [1]], "labels": [0, 1]}
    arrays[name] = mask_first_entry(arrays[name])
    with pytest.raises(InputError, match=f"{name} has masked entries"):
        learn(**arrays, q=2, q_out=2, rng=0)


@pytest.mark.parametrize(
    "encoding", [mask_first_entry([[1], [-1]]), [[1]], [[1], [101]], [[1], [0.5]]]
)
def test_learn_raises_for_an_invalid_encoding(encoding):
    with pytest.raises(InputError, match="encoding"):
        learn([[0]], [0], q=2, q_out=2, rng=0, encoding=encoding)
