import numpy as np
import pytest

from memcap._utils.exceptions import InputError
from memcap.book import NameKey, new_figure


def test_name_key_numbers_each_truncated_name_once():
    key = NameKey()
    labels = [key.label(name) for name in ["a" * 20, "a" * 21, "名前", "a" * 21, ""]]
    assert labels == ["a" * 20, "a" * 15 + "… [1]", "[2]", "a" * 15 + "… [1]", "(empty)"]
    assert key.sentences() == [f"[1] is {'a' * 21}.", "[2] is 名前."]


def test_set_ticks_rejects_masked_array():
    _, axes = new_figure()
    with pytest.raises(InputError, match="masked"):
        NameKey().set_ticks(axes.xaxis, np.ma.masked_equal([0, 1], 0), ["a", "b"])
