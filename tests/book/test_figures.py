import numpy as np
import pytest

from memcap._utils.exceptions import InputError
from memcap.book import GREY, dots, draw_picture, draw_signs, new_figure, show
from memcap.stats import Estimate


@pytest.mark.parametrize("method", ["plot", "bar", "scatter", "fill_between"])
def test_show_text_changes_with_data_but_not_with_rounding(outputs, method):
    def get_plain_text(heights):
        figure, axes = new_figure(height=1, half=True)
        getattr(axes, method)([0, 1, 2], heights)
        show(figure, caption="caption", alt="alt")
        return outputs[-2].data["text/plain"]

    original = get_plain_text([1, 2, 3])
    assert get_plain_text([1, 2, 3 + 1e-12]) == original
    assert get_plain_text([1, 2, 3.1]) != original


def test_dots_draws_bars_of_one_standard_error():
    _, axes = new_figure()
    dots(axes, [7], Estimate(np.array([2]), np.array([0.5])), GREY)
    assert axes.collections[0].get_segments()[0].tolist() == [[7, 1.5], [7, 2.5]]


@pytest.mark.parametrize(
    "draw",
    [
        lambda axes, masked: dots(axes, masked, Estimate(np.ones(4), np.ones(4)), GREY),
        lambda axes, masked: draw_signs(axes, masked.reshape(2, 2)),
        lambda axes, masked: draw_picture(axes, masked, 2),
    ],
)
def test_drawing_functions_reject_masked_array(draw):
    _, axes = new_figure()
    with pytest.raises(InputError, match="masked"):
        draw(axes, np.ma.masked_equal([0, 1, 1, 1], 0))
