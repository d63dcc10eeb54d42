import numpy as np
import pytest

from memcap._utils.exceptions import ConvergenceError, TooLargeError
from memcap.potts import Fit
from memcap.reports import fitting
from tests.support.report_helpers import make_pattern_set


def test_break_ties_prefers_the_lowest_class_despite_rounding():
    patterns = make_pattern_set([[0], [1], [1]], [0, 1, 2])
    model = Fit(np.zeros((1, 3, 2)), np.array([1, 1e-9, -1e-9]))
    scores = fitting.compute_scores(fitting.add_tie_breaking_offsets(model), patterns)
    assert scores.argmax(axis=1).tolist() == [1, 1, 1]


@pytest.mark.parametrize("error", [ConvergenceError, TooLargeError])
def test_try_separate_returns_none_if_the_solver_raises(error, monkeypatch):
    def raise_error(*_, **__):
        raise error

    monkeypatch.setattr(fitting, "separate", raise_error)
    assert fitting.try_separate(make_pattern_set([[0], [1]], [0, 1])) is None
