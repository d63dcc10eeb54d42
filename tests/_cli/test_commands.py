"""`memcap run`, `memcap book` and `memcap refresh`, on a book of one small chapter."""

import hashlib
import json
import re
import subprocess
import sys

import jupytext
import nbclient
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from memcap._cli.notebook_metadata import collect_output_metadata, list_cell_outputs

RERUN_NOTICE = "This is not the book's run."


def test_run_reports_the_verdict_for_other_parameters_and_escapes_text(cli):
    stdout = cli.expect_success("run", "tiny", "-p", "size", "3", "-p", "text", "<b>'\"</b>")
    assert "even: refuted" in stdout
    page = (cli.directory / "_runs" / "tiny.html").read_text("utf-8")
    assert "<p>&lt;b&gt;'&quot;&lt;/b&gt; 1</p>" in page
    assert page.count(RERUN_NOTICE) == 1
    above_title = page.partition("<h1>")[0]
    assert "<code>size</code> is 3, not 2" in above_title
    assert "<code>text</code> is &lt;b&gt;" in above_title
    notebook = nbformat.read(cli.directory / "_runs" / "tiny.ipynb", 4)
    nbformat.validate(notebook)
    assert RERUN_NOTICE in list_cell_outputs(notebook)[0].data["text/markdown"]


def test_chapter_with_edited_parameters_cell_shows_the_rerun_notice(cli):
    """As in JupyterLab, where neither memcap nor the .py file has the defaults any more."""
    cli.edit_chapter("size = 2", "size = 4")
    notebook = nbclient.execute(jupytext.read(cli.script_path))
    [notice] = collect_output_metadata(notebook, "rerun")
    assert notice.endswith("> - `size` is 4, not 2")
    assert "`text`" not in notice


def test_run_prints_the_replacement_notice_only_for_another_input_file(cli, monkeypatch):
    def run_from(subdirectory, path):
        monkeypatch.chdir(cli.directory / subdirectory)
        return cli.expect_success("run", "tiny", "-p", "path", path, "--out", "../out")

    cli.edit_chapter("size = 2", "size = 2\npath = None")
    for subdirectory in "AB":
        (cli.directory / subdirectory).mkdir()
        (cli.directory / subdirectory / "data.csv").touch()
    assert "replaces" not in run_from("A", "data.csv")
    assert f"replaces the report on {cli.directory / 'A' / 'data.csv'}." in run_from(
        "B", "data.csv"
    )
    assert "replaces" not in run_from("A", "../B/data.csv")


@pytest.mark.parametrize(("path", "expects_notice"), [("new.csv", True), ("./old.csv", False)])
def test_run_replaces_a_report_from_releases_up_to_0_3(cli, path, expects_notice):
    """Their notebooks hold the `path` parameter, and no `input_path`."""
    cli.edit_chapter("size = 2", "size = 2\npath = None")
    output_directory = cli.directory / "_runs"
    output_directory.mkdir()
    cell = new_code_cell('path = "old.csv"', metadata={"tags": ["injected-parameters"]})
    nbformat.write(new_notebook(cells=[cell]), output_directory / "tiny.ipynb")
    table_path = output_directory / "tiny-thresholds.csv"
    table_path.write_text("class,threshold")
    digests = {
        file.name: [hashlib.sha256(file.read_bytes()).hexdigest()]
        for file in output_directory.iterdir()
    }
    (output_directory / ".memcap.json").write_text(json.dumps({"tiny": digests}))
    table_path.write_text("my edit")
    assert re.fullmatch("memcap: .*has been edited.*", cli.expect_failure("run", "tiny"))
    table_path.write_text("class,threshold")
    stdout = cli.expect_success("run", "tiny", "-p", "path", path)
    assert ("replaces the report on old.csv" in stdout) == expects_notice
    assert not table_path.exists()


def test_book_replaces_only_its_own_files_and_only_on_success(cli):
    output_directory = cli.directory / "_build"
    site = output_directory / "html"
    # A plain build leaves a site in the same directory, which `memcap book` may replace.
    cli.expect_success("refresh")
    plain_build = "import memcap._cli; from jupyter_book.cli.main import main; main()"
    command = [sys.executable, "-c", plain_build, "build", "sources", "--path-output", "."]
    subprocess.run(command, check=True, capture_output=True)
    (site / "mine.txt").write_text("mine")
    cli.expect_success("book")
    assert json.loads((site / "claims.json").read_text())[0]["verdict"] == "reproduced"
    assert "A third paper" in (site / "book" / "home.html").read_text("utf-8")
    assert (site / "mine.txt").read_text() == "mine"

    previous_files = cli.read_files("_build")
    cli.edit_chapter("% 2 == 0", "% 2 == 1")
    assert re.search("even.* is .?refuted", cli.expect_failure("book"))
    cli.edit_chapter("# # Tiny", "# # Tiny\n# [broken](nowhere.md)")
    (cli.source_directory / "book" / "home.md").write_text("# Home\n\n{{ verdikts }}\n")
    message = cli.expect_failure("book")
    assert "nowhere" in message
    assert re.search("home.md.*no chapter quotes 'verdikts'; the names are .*verdicts", message)
    assert cli.read_files("_build") == previous_files

    (output_directory / "notebooks" / "tiny.py").write_text("my edit")
    assert "tiny.py has been edited" in cli.expect_failure("book")
    assert "was not written by memcap" in cli.expect_failure("book", "--out", "sources")


def test_refresh_is_idempotent_and_keeps_an_edited_notebook(cli):
    cli.edit_chapter("mark_rerun(", "# mark_rerun(")  # A chapter need not call it.
    notebook_path = cli.script_path.with_suffix(".ipynb")
    cli.expect_success("refresh")
    first_text = notebook_path.read_text("utf-8")
    cli.expect_success("refresh")
    assert notebook_path.read_text("utf-8") == first_text

    notebook_path.write_text(first_text.replace("# Tiny", "# My title"), "utf-8")
    assert "has edits that tiny.py lacks" in cli.expect_failure("refresh")
    assert "My title" in notebook_path.read_text("utf-8")


def test_refresh_executes_the_example_chapter_of_the_manual(repository_root, cli):
    manual = (repository_root / "book" / "contributing.md").read_text("utf-8")
    script_path = cli.script_path.with_name("coins.py")
    script_path.write_text(manual.split("```python\n")[1].split("```")[0], "utf-8")
    with (cli.source_directory / "_toc.yml").open("a") as toc:
        toc.write("  - file: notebooks/coins\n")
    cli.expect_success("refresh", "coins")
    assert "Reproduced" in script_path.with_suffix(".ipynb").read_text("utf-8")
