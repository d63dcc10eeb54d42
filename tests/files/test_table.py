"""Titles, comments, headers, and the references to columns."""

import numpy as np
import pandas as pd
import pytest

from memcap.files import FileError, read_patterns
from tests.support.file_samples import BODY, PATTERNS, assert_is_sample, follow_advice


def test_tables_from_pandas_r_and_numpy_are_read(write_file, tmp_path):
    frame = pd.read_csv(write_file(PATTERNS), keep_default_na=False)
    path = tmp_path / "data.csv.gz"
    frame.set_index("id").rename_axis(None).to_csv(path)
    assert_is_sample(read_patterns(path, "kind"))
    assert_is_sample(read_patterns(write_file(PATTERNS[3:].replace(",", " ")), "kind"))
    for separator in " ,":
        header = "kind of thing\n" + separator.join(frame)
        np.savetxt(path, frame.to_numpy(), "%s", separator, header=header)
        assert_is_sample(read_patterns(path, "kind", "id"))
        assert_is_sample(read_patterns(path, 2, 1))


def test_header_argument_overrides_detection(write_file):
    path = write_file("0,1,2,3\n0,0,1,0\n1,1,0,0\n0,0,0,1\n")
    assert len(read_patterns(path, 4, header="yes").rows) == 3
    assert len(read_patterns(path, 4, header="no").rows) == 4
    assert_is_sample(read_patterns(write_file("1,2,3,4\n" + PATTERNS), "kind", "id", header=2))


def test_omitted_rows_are_listed(write_file):
    text = "Title\na,b,y\nyes,,p\n# a note\n,no,q\nno,no,\nno,no,p\n#note,,\n# so, what\n"
    data = read_patterns(write_file(text), "y", skip_rows=7)
    assert (data.rows, data.skipped, data.unlabelled) == ([3, 5], [1, 4, 7, 8, 9], [6])
    assert data.states == [["", "yes"], ["", "no"]]


def test_short_rows_are_padded_if_every_row_is_data(write_file):
    path = write_file("y,a,note\n" + "p,u\nq,v\nq,u,late\n" * 4)
    with pytest.raises(FileError, match="or to none to keep"):
        read_patterns(path, "y")
    data = read_patterns(path, "y", skip_rows="none")
    assert (len(data.rows), data.states[1]) == (12, ["", "late"])


@pytest.mark.parametrize(
    ("preamble", "ignored"),
    [
        ("# columns: a,b,y\na,b,y\n", "a"),
        ("My data\nQ 1,b,y\n", "Q 1"),
        ("# of kids,b,y\n", "# of kids"),
    ],
)
def test_header_is_found_among_comments_and_titles(write_file, preamble, ignored):
    path = write_file(preamble + BODY.replace("no", "not yet").replace("yes", "of course"))
    data = read_patterns(path, "y", ignore_columns=ignored)
    assert (data.sites, len(data.rows)) == (["b"], 24)


def test_number_in_the_header_is_a_name_if_no_column_has_that_number(write_file):
    data = read_patterns(write_file("a,b,2024\n" + BODY), 2024)
    assert (data.columns["label"], len(data.rows)) == (["2024"], 24)
    with pytest.raises(FileError, match="numbered 1 to 3"):
        read_patterns(write_file("5,1,0\n0,5,1\n1,1,0\n"), 5)


def test_untitled_and_equally_titled_columns_are_told_apart(write_file):
    data = read_patterns(write_file("soil,y,\n" + "sand,yes,b1\nclay,no,b2\n" * 2), "y")
    assert (data.classes, data.sites) == (["no", "yes"], ["soil", "column 3"])
    data = read_patterns(write_file("a,a,y\n0,1,p\n1,0,q\n"), "y")
    assert data.sites == ["a (column 1)", "a (column 2)"]
    assert read_patterns(write_file(",b,y\n" + BODY), "y").sites == ["column 1", "b"]


@pytest.mark.parametrize(
    ("content", "label", "expected_settings"),
    [
        ("a,b,y\n" + BODY + "p,u\nq,v,no,9\n", "y", {"skip_rows": "26-27"}),
        ("2024\n" + BODY, 3, {"skip_rows": "1"}),
        ("2024\na,b,y\n" + BODY, "y", {"header": "2"}),
        ("Study,by,me\na,b,y\n" + BODY, "y", {"header": "2"}),
        ("a,b,y\n" + BODY, 3, {"header": "yes"}),
        ("# a,b,y\n" + BODY, 3, {}),
        ("a,y\n" + BODY, 3, {"skip_rows": "1"}),
        ("y,b,y\n" + BODY, "y", {"label_column": "1", "header": "yes"}),
    ],
)
def test_advice_on_structure_leads_to_the_data(write_file, content, label, expected_settings):
    data, settings = follow_advice(read_patterns, write_file(content), label_column=label)
    assert (settings, data.inputs.shape) == (expected_settings, (24, 2))


@pytest.mark.parametrize(
    ("content", "parameters", "message"),
    [
        (PATTERNS + "e,N,A\n", {}, "row 6, column 4 is empty or missing"),
        (PATTERNS + "e,N,A,red,9\n", {}, "row 6 has 5 columns"),
        ("a,kind,\n" + "p,no,\nq,yes,\n" * 2 + "p,q,no,\n", {}, "row 6 has 3 columns, not 2"),
        ("id,a,kind\n1,p,yes,x\n2,q,no,z\n", {}, "header in row 1 has 3 cells, but the rows"),
        ("a b kind\np p yes x\np q no z\n", {}, "header in row 1 has 3 cells, but the rows"),
        ("kind,x\n", {}, "no rows"),
        (PATTERNS, {"label_column": "NA"}, "'NA' is not in the header"),
        ("a,b,c\nu,kind,\nv,p,w\nu,q,w\n", {}, "'kind' is not in the header, row 1"),
        (PATTERNS, {"label_column": "class"}, "'class' is not in the header, which has 'id'"),
        (PATTERNS, {"label_column": 5}, "numbered 1 to 4"),
        (PATTERNS, {"label_column": 0}, "numbered 1 to 4"),
        (PATTERNS, {"name_column": "kind"}, "must be different columns"),
        (PATTERNS, {"ignore_columns": "z"}, "ignore_columns 'z'"),
        (PATTERNS, {"header": 99}, "header is 99, but the last row is 5"),
        ("# a b y\n0 1 1\n1 0 0\n", {"label_column": 3, "header": "yes"}, "header to 1 or 2"),
    ],
)
def test_invalid_table_names_the_cause(write_file, content, parameters, message):
    with pytest.raises(FileError, match=message):
        read_patterns(write_file(content), **({"label_column": "kind"} | parameters))
