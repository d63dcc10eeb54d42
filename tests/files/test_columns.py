"""Spellings, identifiers, continuous columns and bins."""

import numpy as np
import pandas as pd
import pytest

from memcap.files import FileError, read_patterns
from tests.support.file_samples import follow_advice


def build_table(**columns):
    frame = pd.DataFrame(columns)
    return frame.assign(y=np.arange(len(frame)) % 2)


@pytest.mark.parametrize(
    ("first", "second"), [("A", "a"), ("1", "1.0"), ("a b", "a  b"), ("no", "no."), ("fi", "ﬁ")]
)
def test_spellings_are_merged_or_kept(first, second):
    frame = build_table(a=[first, second, "z"])
    with pytest.raises(FileError, match=f"row 2 has '{second}' where row 1 has '{first}'"):
        read_patterns(frame, "y")
    data, settings = follow_advice(read_patterns, frame, "y")
    assert (settings, data.states) == ({"spellings": "merge"}, [[first, "z"]])
    assert len(read_patterns(frame, "y", spellings="keep").states[0]) == 3


def test_codes_and_many_classes_are_not_continuous():
    rows = np.arange(480)
    frame = pd.DataFrame({"code": rows % 21, "y": [f"taxon_{k % 60}" for k in rows]})
    assert read_patterns(frame, "y").sizes == {"q": 21, "q_out": 60}


def test_short_table_of_letters_has_no_identifier():
    letters = list("ACDEFGHI")
    assert read_patterns(build_table(a=letters, b=letters[::-1]), "y").sites == ["a", "b"]


@pytest.mark.parametrize("bins", ["ask", "no", 5])
@pytest.mark.parametrize(
    "identifiers",
    [
        [f"m{k}" for k in range(7)],
        [k * 7 % 29 for k in range(30)],
        [1000 + k * 7 % 60 for k in range(60)],
        [310_000 + k * k for k in range(60)],
        [310_000 - k * k for k in range(60)],
        [3_234_900_000 + k**3 % 9973 for k in range(60)],
    ],
)
def test_identifier_is_never_a_site(identifiers, bins):
    frame = build_table(key=identifiers, a="A")
    data, settings = follow_advice(read_patterns, frame, "y", bins=bins)
    assert (settings, data.sites) == ({"name_column": "key"}, ["a"])


def test_distinct_measurements_are_a_site_only_if_binned():
    frame = build_table(mass=np.random.default_rng(0).choice(9000, 40, replace=False), a="A")
    assert len(read_patterns(frame, "y", bins=4).states[0]) == 4
    with pytest.raises(FileError, match="40 values in 40 rows"):
        read_patterns(frame, "y", bins="no")


def test_one_message_names_all_offending_columns():
    measured = {f"m{k}": np.arange(60) % 20 + 0.5 for k in range(12)}
    named = {f"t{k}": [f"text {row}" for row in range(60)] for k in range(3)}
    with pytest.raises(FileError) as caught:
        read_patterns(build_table(**measured, **named, old="A"), "y", ignore_columns="old")
    assert all(title in str(caught.value) for title in [*measured, *named])
    assert "set name_column to t0 and set ignore_columns to t1,t2,old" in str(caught.value)


@pytest.mark.parametrize(
    "template", ["{}.5", "{},5", "{}00", "{} mm", "{},000.5", "{}%", "${}", "{} 000", "{},5 €"]
)
def test_advice_to_bin_works_for_displayed_numbers(template):
    frame = build_table(size=[template.format(k % 12 + 1) for k in range(48)])
    with pytest.raises(FileError, match=r"column 1 \(size\) looks like a measurement"):
        read_patterns(frame, "y")
    data, settings = follow_advice(read_patterns, frame, "y")
    assert settings == {"bins": "5"}
    assert data.inputs[:12, 0].tolist() == [0, 0, 1, 1, 1, 2, 2, 3, 3, 3, 4, 4]
    assert len(read_patterns(frame, "y", bins="no").states[0]) == 12


def test_mixed_units_are_not_binned():
    frame = build_table(size=[f"{k % 12} {'mm' if k else 'cm'}" for k in range(48)], a="A")
    data, settings = follow_advice(read_patterns, frame, "y")
    assert (settings, data.sites) == ({"bins": "5", "ignore_columns": "size"}, ["a"])


def test_bins_are_equally_filled_and_ordered(write_file):
    lines = [f"{k},5;{k % 3};{'pq'[k % 2]}" for k in [*range(20, 0, -1), *range(1, 21)]]
    path = write_file("\n".join(["len;dose;y", *lines, ";0;p", "NA;0;q"]))
    data = read_patterns(path, "y", bins=4)
    levels = ["1.5 to 5.5", "6.5 to 10.5", "11.5 to 15.5", "16.5 to 20.5"]
    assert data.states == [["", "NA", *levels], ["0", "1", "2"]]
    assert np.bincount(data.inputs[:, 0]).tolist() == [1, 1, 10, 10, 10, 10]
    assert (data.inputs[0, 0], data.columns["binned"]) == (5, ["len"])
    assert len(set(data.unbinned[:, 0])) == 22


def test_equal_numbers_share_a_bin():
    data = read_patterns(build_table(a=[0.0] * 30 + [-k - 0.5 for k in range(12)]), "y", bins=4)
    assert data.states == [["-11.5 to -2.5", "-1.5 to -0.5", "0"]]


def test_decimal_resolves_a_point_that_may_mark_thousands(write_file):
    text = "x\ty\n" + "".join(f"{k}.125\t{k % 2}\n" for k in range(1, 13))
    assert read_patterns(write_file(text), "y", bins=2).inputs[:, 0].tolist() == [0] * 6 + [1] * 6
    path = write_file(text + "500\t0\n")
    data, settings = follow_advice(read_patterns, path, "y", bins=2)
    assert (settings, data.inputs[-1, 0]) == ({"decimal": "comma"}, 0)
    assert read_patterns(path, "y", bins=2, decimal="point").inputs[-1, 0] == 1


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize("smallest", ["500", "1.500"])
def test_decimal_comma_makes_points_thousands_marks(write_file, separator, smallest):
    cells = [smallest, *(f"{k}.020" for k in range(2, 12)), "1.041.500"]
    lines = [f"{cell}{separator}{k % 2}" for k, cell in enumerate(cells * 2)]
    path = write_file("\n".join([f"x{separator}y", *lines]))
    assert read_patterns(path, "y", bins=2, decimal="comma").states[0][1] == "7020 to 1041500"


def test_nearly_consecutive_ages_can_be_binned():
    ages = np.random.default_rng(0).permutation([*range(20, 29), 30, *range(32, 45), 33, 40])
    assert len(read_patterns(build_table(age=ages), "y", bins=3).states[0]) == 3


def test_label_is_binned_or_confirmed():
    frame = pd.DataFrame({"a": [0, 1] * 30, "price": np.arange(60) + 0.5})
    with pytest.raises(FileError, match="60 classes in 60 rows, and looks like a measurement"):
        read_patterns(frame, "price")
    assert read_patterns(frame, "price", bins=2).classes == ["0.5 to 29.5", "30.5 to 59.5"]
    data, settings = follow_advice(read_patterns, frame.astype(str).radd("m"), "price")
    assert (settings, len(data.classes)) == ({"bins": "no"}, 60)
