import numpy as np
import pytest
from matplotlib.text import Text

from memcap._utils.exceptions import InputError
from memcap.book import draw_couplings

NAMES = ["$10k-$20k", r"$\(x\)$"]


def build_arguments(site_count):
    return {
        "votes": np.arange(4.0 * site_count).reshape(site_count, 2, 2),
        "inputs": np.repeat([[0], [1]], site_count, axis=1),
        "sites": [f"${site}$" for site in range(site_count)],
        "states": [NAMES] * site_count,
        "classes": NAMES,
    }


@pytest.mark.parametrize("site_count", [2, 7], ids=["list", "grid"])
def test_draw_couplings_does_not_typeset_names(site_count):
    figure, _ = draw_couplings(**build_arguments(site_count))
    figure.draw_without_rendering()
    labels = [
        text for text in figure.findobj(Text) if text.get_visible() and "$" in text.get_text()
    ]
    assert len(labels) > site_count
    assert not any(label.get_parse_math() for label in labels)


@pytest.mark.parametrize(
    ("site_count", "expected"),
    [
        (2, [[0, 2], [1, 3], [4, 6], [5, 7]]),
        (7, [list(range(2, 28, 4)), list(range(3, 28, 4))]),
    ],
    ids=["list", "grid"],
)
def test_draw_couplings_plots_each_vote_in_its_cell(site_count, expected):
    figure, _ = draw_couplings(**build_arguments(site_count))
    assert figure.axes[0].images[0].get_array().tolist() == expected


@pytest.mark.parametrize("name", ["votes", "inputs"])
def test_draw_couplings_rejects_masked_array(name):
    arguments = build_arguments(2)
    arguments[name] = np.ma.masked_equal(arguments[name], 0)
    with pytest.raises(InputError, match=f"{name} has masked"):
        draw_couplings(**arguments)
