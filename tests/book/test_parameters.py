import pytest

from memcap._utils.exceptions import InputError
from memcap.book import check_ranges, mark_rerun

RANGES = {"n": (2, 9), "x": (0.5, 2.0)}


@pytest.mark.parametrize(
    ("name", "value"), [("n", 1), ("n", 10), ("n", 2.5), ("x", "1"), ("x", 2.1), ("seed", -1)]
)
def test_check_ranges_names_only_the_invalid_parameter(name, value):
    with pytest.raises(InputError, match=f"{name} must be .* from .* not {value!r}"):
        check_ranges(RANGES, {"n": 9, "x": 1, "seed": 0} | {name: value})


def test_check_ranges_distinguishes_integers_from_numbers():
    with pytest.raises(InputError, match="n must be an integer from 2 to 9"):
        check_ranges(RANGES, {"n": 3.0})
    with pytest.raises(InputError, match=r"x must be a number from 0\.5 to 2\.0"):
        check_ranges(RANGES, {"x": 3})


def test_mark_rerun_displays_nothing_for_default_values(outputs):
    mark_rerun({"n": 3, "other": 1}, n=3)
    assert outputs == []


def test_mark_rerun_lists_only_changed_parameters(outputs):
    mark_rerun({"n": 4, "seed": 0}, n=3, seed=0)
    assert outputs[0].metadata["rerun"].endswith(">\n> - `n` is 4, not 3")
