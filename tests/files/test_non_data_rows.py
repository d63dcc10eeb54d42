"""Rows that may not be data stop the run, and `skip_rows` lifts the stop either way."""

import numpy as np
import pandas as pd
import pytest

from memcap.files import FileError, read_patterns
from tests.support.file_samples import BODY, follow_advice

SURVEY_HEADER = 'Do you cycle?,Do you swim?,Again?\n"{""id"":1}","{""id"":2}","{""id"":3}"\n'


@pytest.mark.parametrize(
    ("above", "below", "skip_rows"),
    [
        ("Answer,Answer,Answer\n", "", "2"),
        ("-,mm,-\n", "", "2"),
        (SURVEY_HEADER, "", "2-3"),
        ("", "green,long,rare\n", "26"),
        ("", ",,Total\n", "26"),
        ("", "Count,24,-\nMode,12,-\n", "26-27"),
        ("", "Total,24,12\nMean,0.5,0.4\nMax,u,yes\n", "26-28"),
        ("", "a,b,y\n" + BODY[:7], "26"),
        ("", "#p,u,no\n", "26"),
        (SURVEY_HEADER, "p,#N/A,no\nTotal,24,12\n", "2-3,28-29"),
        ("Total,u,no\n", "Total,v,no\n", "2,27"),
        ("", "# 4,u,yes\n#,v,no\n", "26-27"),
        (SURVEY_HEADER, "Total,24,12\n", "2-3,28"),
        *[("", f"p,u,{error}\n", "26") for error in ["#N/A", "#NV", "#WERT!", "#¿NOMBRE?", "#Н/Д"]],
    ],
)
def test_one_message_names_all_suspect_rows(write_file, above, below, skip_rows):
    text = "a,b,y\n" + above + BODY + below
    path = write_file(text)
    with pytest.raises(FileError, match=f"set skip_rows to {skip_rows} to leave .* or to none"):
        read_patterns(path, "y")
    data = read_patterns(path, "y", skip_rows=skip_rows)
    assert (data.states, data.classes) == ([["p", "q"], ["u", "v", "w"]], ["no", "yes"])
    assert len(read_patterns(path, "y", skip_rows="none").rows) == text.count("\n") - 1


def test_advice_keeps_the_rows_already_skipped(write_file):
    path = write_file("a,b,y\n" + SURVEY_HEADER + BODY + "green,long,rare\n")
    with pytest.raises(FileError, match=r"skip_rows to 2,3,28 to .* or to 2,3,none to keep"):
        read_patterns(path, "y", skip_rows=[2, 3])
    assert read_patterns(path, "y", skip_rows="2,3,none").classes == ["no", "rare", "yes"]


def test_survey_export_with_metadata_columns_is_read_by_following_advice(tmp_path):
    rng = np.random.default_rng(0)
    answers = {
        "StartDate": pd.date_range("2026-01-01", periods=60, freq="97min").astype(str),
        "Duration": rng.integers(30, 4000, 60),
        "ResponseId": [f"R_{k:x}z" for k in rng.choice(10**6, 60, replace=False)],
        "Q1": rng.choice(["Agree", "Neither agree nor disagree"], 60),
        "Q2": [f"remark {k}, really" if k % 2 else "" for k in range(60)],
        "Q3": rng.choice(["Yes", "No"], 60),
    }
    headers = [[f"What is\n{title}?" for title in answers], [f'{{"id":"{x}"}}' for x in answers]]
    frame = pd.concat([pd.DataFrame(headers, columns=list(answers)), pd.DataFrame(answers)])
    frame.to_csv(tmp_path / "survey.csv", index=False)
    for source, skip_rows in ((tmp_path / "survey.csv", "2,9"), (frame, "1-2")):
        data, settings = follow_advice(read_patterns, source, "Q3")
        assert settings == {
            "skip_rows": skip_rows,
            "name_column": "StartDate",
            "ignore_columns": "ResponseId,Q2",
            "bins": "5",
        }
        assert (data.sites, data.classes, len(data.rows)) == (["Duration", "Q1"], ["No", "Yes"], 60)


@pytest.mark.parametrize("last_label", ["Total", "Mean", "21"])
def test_totals_under_measurements_are_noticed(last_label):
    frame = pd.DataFrame({"y": ["p", "q"] * 15 + [last_label], "size": [*np.arange(30) + 0.5, 450]})
    with pytest.raises(FileError, match="skip_rows to 31 "):
        read_patterns(frame, "y", bins=3)


@pytest.mark.parametrize("row_count", [12, 30, 200])
def test_random_tables_seldom_stop(row_count):
    rng = np.random.default_rng(0)
    stop_count = 0
    for _ in range(100):
        frame = pd.DataFrame(rng.choice(list("abcd"), (row_count, 5), p=[0.5, 0.3, 0.15, 0.05]))
        try:
            read_patterns(frame.add_prefix("x").sort_values("x0"), "x0")
        except FileError:
            stop_count += 1
    assert stop_count <= 1


@pytest.mark.parametrize(
    ("content", "label"),
    [
        ("0,1,2,3\n0,0,1,0\n1,1,0,0\n0,0,0,1\n", 1),
        ("x1,x2,y\na,a,y\nb,a,n\na,b,y\nb,b,n\n", 3),
        ("0,1,2\n" + "2,0,0\n0,1,2\n1,2,1\n" * 9, 3),
        ("0,1,y\n" + "1,0,a\n0,1,b\n" * 9, 3),
        ("2019,y\n" + "".join(f"{k}.5,{k % 2}\n" for k in range(30)), 2),
        ("size,y\n1.5,a\n2.5,b\n3.5,a\n", 2),
    ],
)
def test_possible_header_stops_when_columns_are_numbered(write_file, content, label):
    with pytest.raises(FileError, match=r"row 1 .* a header; set header to yes or no"):
        read_patterns(write_file(content), label)


def test_first_row_that_only_begins_by_counting_is_data(tmp_path):
    np.savetxt(tmp_path / "table.csv", np.arange(180).reshape(-1, 6) % 5, "%d", ",")
    assert len(read_patterns(tmp_path / "table.csv", 1).labels) == 30


@pytest.mark.parametrize("skip_rows", ["0", "2-", "3-2", "two", "99", -1, 1.5])
def test_invalid_skip_rows_is_refused(write_file, skip_rows):
    with pytest.raises(FileError, match=r"skip_rows (must be|has)"):
        read_patterns(write_file("a,b,y\n" + BODY), "y", skip_rows=skip_rows)
