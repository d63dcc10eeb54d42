import numpy as np
import plotly.graph_objects as go
import pytest

from memcap._utils.exceptions import InputError
from memcap.book import Frame, with_slider


def build_slider(y):
    frames = [Frame("label", "sentence", [([1, 2], y)])]
    return with_slider("name", frames, 0, [go.Scatter()], [go.Scatter(x=[0], y=[1])])


def test_with_slider_rounds_frames_and_indexes_moving_traces():
    slider = build_slider([1.23456, -1e-12])
    assert slider["moving"] == [1]
    assert slider["positions"] == [
        {"value": "label", "reading": "sentence", "x": [[1, 2]], "y": [[1.235, 0]]}
    ]


def test_with_slider_rejects_masked_array():
    with pytest.raises(InputError, match="masked"):
        build_slider(np.ma.masked_equal([0, 1], 0))
