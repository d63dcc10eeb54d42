"""The roles of columns, sequences, and DataFrames."""

import numpy as np
import pandas as pd
import pytest

from memcap.files import FileError, read_patterns
from tests.support.file_samples import PATTERNS, assert_is_sample, follow_advice


@pytest.mark.parametrize("ignored", ["id, X", "1,3", ["id", 3], '"id","x"'])
def test_ignore_columns_takes_names_and_numbers(write_file, ignored):
    data = read_patterns(write_file(PATTERNS), "kind", ignore_columns=ignored)
    assert (data.sites, data.columns["unused"]) == (["y"], ["id", "x"])


def test_sequence_column_leaves_other_columns_unused(write_file):
    path = write_file("id,seq,y,notes\na,C C,y,\nb,GA,x,redo\nc,GG,x,\n")
    data = read_patterns(path, "y", sequence_column="seq")
    assert (data.states, data.inputs.tolist()) == (
        [["C", "G"], list("ACG")],
        [[0, 1], [1, 0], [1, 2]],
    )
    assert (data.sites, data.columns["unused"]) == (["1", "2"], ["id", "notes"])


def test_sequences_of_another_length_are_named(write_file):
    path = write_file("a,ACG\nb,AC\na,ACT\nb,\nb,CCT\n")
    with pytest.raises(FileError, match="row 2, column 2 has 2 letters, not 3"):
        read_patterns(path, 1, sequence_column=2)
    data, settings = follow_advice(read_patterns, path, 1, sequence_column=2)
    assert (settings, data.rows) == ({"skip_rows": "2,4"}, [1, 3, 5])


def test_padded_headerless_sequences_are_read(write_file):
    letters = np.random.default_rng(0).choice(list("ACGT"), (40, 12))
    letters[-1] = letters[-2]
    lines = [f"{'EN'[k % 2]},   g{k // 39 + k % 39},   {''.join(letters[k])}" for k in range(40)]
    data = read_patterns(write_file("\n".join(lines)), 1, 2, 3)
    assert (data.inputs.shape, data.classes) == ((40, 12), ["E", "N"])


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_dataframe_gives_the_same_result_as_its_file(write_file, dtype):
    frame = pd.read_csv(write_file(PATTERNS), keep_default_na=False).astype(dtype)
    assert_is_sample(read_patterns(frame, "kind", "id"))


@pytest.mark.parametrize(
    ("column", "states"),
    [
        (pd.Series([True, False]), ["False", "True"]),
        (pd.Series([0.1, np.nan], dtype="float32"), ["", "0.1"]),
        (pd.Series([2**60 + 1, None], dtype="Int64"), ["", str(2**60 + 1)]),
        (pd.Series([[1], " a "]), ["[1]", "a"]),
        (pd.to_datetime(pd.Series(["2026-01-01", None])), ["", "2026-01-01"]),
    ],
)
def test_dataframe_columns_of_any_dtype_become_states(column, states):
    assert read_patterns(pd.DataFrame({"a": column, "y": [0, 1]}), "y").states == [states]


def test_dataframe_omissions_are_listed():
    frame = pd.DataFrame(
        {"k": list("uvwx"), "a": ["p", None, "q", "r"], "y": ["0", None, "1", "2"]}
    )
    data = read_patterns(frame.set_index("k"), "y", skip_rows=4)
    assert (data.rows, data.unlabelled, data.skipped) == ([1, 3], [2], [4])
    assert data.columns["unused"] == ["k (the index)"]
    frame.columns = pd.MultiIndex.from_product([["top"], frame.columns])
    with pytest.raises(FileError, match="header has 2 levels"):
        read_patterns(frame, 3)
    with pytest.raises(FileError, match=r"^path must be .* not ndarray"):
        read_patterns(frame.to_numpy(), 3)


@pytest.mark.parametrize(
    ("content", "parameters", "message"),
    [
        (PATTERNS, {"label_column": ""}, "set label_column"),
        (PATTERNS, {"label_column": None}, "set label_column"),
        (PATTERNS, {"bins": 1}, "bins must be"),
        (PATTERNS, {"header": "maybe"}, "header must be"),
        (PATTERNS, {"spellings": "yes"}, "spellings must be"),
        (PATTERNS, {"decimal": "."}, "decimal must be"),
        (PATTERNS, {"ignore_columns": "id,x,y"}, "no column is left"),
        (PATTERNS.replace("NA", "N"), {}, "every row has the label 'N'"),
        ("a,kind\nu,\nv,\n", {}, "no rows of data with a label"),
        ("a,b,kind\n,u,p\n,v,q\n", {"sequence_column": "a"}, "has 0 letters"),
    ],
)
def test_invalid_parameters_name_the_cause(write_file, content, parameters, message):
    with pytest.raises(FileError, match=message):
        read_patterns(write_file(content), **({"label_column": "kind"} | parameters))
