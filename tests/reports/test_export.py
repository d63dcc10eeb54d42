import csv
import json
import subprocess
import sys

import pytest

from memcap.book import save_tables
from memcap.reports.export import OUTPUT_VARIABLE


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *[(text, f"'{text}") for text in ("=1+1", "@x", "+a", "-1+1", "\t=1", "\r=1", "'a", "-")],
        *[(text, text) for text in ("-1", "+2.5", "NA", "a=b", "")],
        (-1e-20, "-1e-20"),
    ],
)
def test_save_tables_escapes_only_formulas(cell, expected, monkeypatch, tmp_path):
    monkeypatch.setenv(OUTPUT_VARIABLE, str(tmp_path))
    assert save_tables("r", {"t": [[cell]]}, example=True) == "Saved [r-t.csv](r-t.csv)."
    with (tmp_path / "r-t.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [[expected]]


def test_save_tables_in_jupyter_writes_nothing_for_the_example(monkeypatch, tmp_path):
    monkeypatch.delenv(OUTPUT_VARIABLE, raising=False)
    monkeypatch.chdir(tmp_path)
    assert "would save `r-t.csv`" in save_tables("r", {"t": [["a"]]}, example=True)
    assert not list(tmp_path.iterdir())

    links = save_tables("r", {}, example=False, summary={"p_value": None})
    path = "_runs/from-jupyter/r-summary.json"
    assert links == f"Saved [r-summary.json]({path})."
    assert json.loads((tmp_path / path).read_text()) == {"p_value": None}


def test_importing_reports_loads_nothing_from_the_book_extra():
    code = "import sys, memcap.reports, memcap.estimator; print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "memcap.reports.pattern_text" in modules
    assert not modules & {"filelock", "matplotlib", "IPython", "memcap.book"}
