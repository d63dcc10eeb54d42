"""Networks and helpers for the tests of `memcap.hopfield`."""

import itertools

import numpy as np
import pytest
from scipy.sparse import diags_array

from memcap.hopfield import fixed_points
from memcap.hopfield._engines import dispatch

ENGINES = ("search", "mitm")


def enumerate_with_engine(engine, *arguments, **keywords):
    """Call `fixed_points`, forcing every component of three or more neurons to use `engine`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dispatch, "_MIN_MITM_SIZE", 3)
        patch.setattr(
            dispatch,
            "_estimate_meet_in_the_middle_cost",
            lambda *_: 0 if engine == "mitm" else 1e15,
        )
        return fixed_points(*arguments, **keywords)


def list_all_states(n):
    return np.array(list(itertools.product([-1, 1], repeat=n)))


def make_chain(weights):
    return diags_array([weights, weights], offsets=[1, -1], dtype=None)
