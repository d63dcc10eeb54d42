"""Checks on the stored notebooks, for the faults that nbval does not detect."""

import ast
import asyncio
import base64
import inspect
import os
import re
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import jupytext
import nbformat
import pytest

from memcap import hopfield, potts
from memcap._cli.chapters import (
    find_source_directory,
    hash_cell_inputs,
    list_chapter_names,
    read_chapter,
)
from memcap._cli.notebook_metadata import (
    collect_claims,
    collect_output_metadata,
    get_tags,
    list_cell_outputs,
)
from memcap._cli.parameters import read_parameter_ranges, read_parameters
from memcap._sphinx.substitutions import build_substitutions, read_stored_notebooks

CHAPTER_NAMES = list_chapter_names(find_source_directory())


@pytest.fixture(params=CHAPTER_NAMES)
def name(request):
    return request.param


@pytest.fixture
def stored(repository_root, name):
    return nbformat.read(repository_root / "notebooks" / f"{name}.ipynb", as_version=4)


def list_all_tags(notebook):
    return [tag for cell in notebook.cells for tag in cell.metadata.get("tags", [])]


def test_every_notebook_is_paired_and_in_the_toc(repository_root):
    for suffix in ("py", "ipynb"):
        assert {path.stem for path in (repository_root / "notebooks").glob(f"*.{suffix}")} == set(
            CHAPTER_NAMES
        )


def test_script_and_notebook_have_the_same_inputs(repository_root, name, stored):
    script = jupytext.read(repository_root / "notebooks" / f"{name}.py")
    assert [cell.source for cell in stored.cells] == [cell.source for cell in script.cells]
    assert hash_cell_inputs(stored) == hash_cell_inputs(script) == stored.metadata.inputs


def test_every_cell_ran_in_order_without_errors_or_stderr(stored):
    counts = [cell.execution_count for cell in stored.cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))
    for output in list_cell_outputs(stored):
        assert output.output_type != "error"
        assert output.get("name") != "stderr"


def test_no_output_is_truncated_or_exempt_from_nbval(stored):
    # An image's base64 can contain any substring.
    text = re.sub(r'"image/png": "[^"]*"', "", nbformat.writes(stored))
    assert not re.search("nbval|raises-exception", text, re.IGNORECASE)
    for output in list_cell_outputs(stored):
        assert "..." not in output.get("text", "") + output.get("data", {}).get("text/plain", "")


def test_verdicts_are_enforced(stored):
    for claim in collect_claims(stored):
        assert claim.enforced
        assert claim.verdict == claim.expected


def test_chapter_has_question_answer_solutions_and_parameter_ranges(name, stored):
    assert "**Question.**" in stored.cells[0].source
    assert "**Answer.**" in stored.cells[0].source
    assert list_all_tags(stored).count("parameters") == 1
    assert name.startswith("your-") or list_all_tags(stored).count("solution") >= 2
    numbers = {
        key for key, value in read_parameters(stored).items() if isinstance(value, int | float)
    }
    assert set(read_parameter_ranges(stored)) == numbers - {"seed"}


def select_code_cells(notebook, hidden):
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        tags = set(cell.metadata.get("tags", []))
        if "setup" not in tags and hidden == bool(tags & {"hide-input", "remove-cell"}):
            yield cell


def find_bound_names(node):
    """Return the global names that this code binds."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return {node.id}
    is_scope = isinstance(node, ast.comprehension | ast.Lambda)
    return set() if is_scope else set().union(*map(find_bound_names, ast.iter_child_nodes(node)))


def test_hidden_cells_run_no_simulation_and_rebind_no_visible_name(name):
    script = jupytext.read(find_source_directory() / "notebooks" / f"{name}.py")
    hidden, visible = (
        ast.parse("\n".join(cell.source for cell in select_code_cells(script, is_hidden)))
        for is_hidden in (True, False)
    )
    assert not find_bound_names(hidden) & find_bound_names(visible) - {"_"}
    simulators = {"rng", "sweep", *potts.__all__, *hopfield.__all__} - {
        "capacity_with_shares",
        "exact_capacity",
        "published_capacity",
        "teacher_error",
        "training_error",
    }
    assert not simulators & {node.id for node in ast.walk(hidden) if isinstance(node, ast.Name)}


def test_every_visible_cell_has_an_output(stored):
    for cell in select_code_cells(stored, hidden=False):
        assert cell.outputs or "parameters" in cell.metadata.get("tags", []), cell.source


def test_visible_code_fits_the_pdf_line_width(stored):
    for cell in select_code_cells(stored, hidden=False):
        assert max(map(len, cell.source.splitlines())) <= 100, cell.source


def find_hardcoded_numbers(text, computed):
    """Return the numbers that are not part of a computed phrase, a reference or a formula's 1."""
    text = " ".join(re.sub(r"```.*?```|\]\(.*?\)|\*", "", text, flags=re.DOTALL).split())
    for phrase in sorted(computed, key=len, reverse=True):
        text = re.sub(rf"(?<![\d.,/]){re.escape(phrase)}(?![\d/]|[.,]\d)", "", text)
    references = (
        r"\(\d+\)|(?:[Cc]hapters?|Figures?) \d+(?:(?: and | to |–)\d+)?"
        r"|(?:-|pm |[Ww]eight )1\b|\| \d+–\d+ \|"
    )
    return re.findall(r"\d[\d.,/]*", re.sub(references, "", text))


def test_every_number_in_an_answer_is_computed(stored):
    computed = [
        text for record in collect_output_metadata(stored, "quotes") for text in record.values()
    ]
    assert not find_hardcoded_numbers(stored.cells[0].source.partition("**Answer.**")[2], computed)


def test_every_result_in_the_readme_and_the_summaries_is_computed(repository_root):
    computed = build_substitutions(read_stored_notebooks(repository_root))
    readme = (repository_root / "README.md").read_text("utf-8")
    assert not find_hardcoded_numbers(
        readme.split("## What it finds")[1].split("##")[0], computed.values()
    )
    for page in ("introduction", "conclusion"):
        text = (repository_root / "book" / f"{page}.md").read_text("utf-8")
        assert not find_hardcoded_numbers(re.sub(r"\{\{.*?\}\}|`\w+`", "", text), [])
    png = (repository_root / "book" / "_static" / "capacity_figure.png").read_bytes()
    assert base64.b64encode(png).decode() in computed["capacity_figure"]


def test_jupyterlab_opens_a_refreshed_pair_and_a_second_download(
    repository_root, name, stored, tmp_path
):
    def call_contents_manager(directory, method, *arguments):
        manager = jupytext.TextFileContentsManager(root_dir=str(directory))
        result = getattr(manager, method)(*arguments)
        return asyncio.run(result) if inspect.isawaitable(result) else result

    (clone := tmp_path / "clone" / "notebooks").mkdir(parents=True)
    shutil.copy(repository_root / "pyproject.toml", clone.parent)
    for suffix in ("py", "ipynb"):
        shutil.copy(repository_root / "notebooks" / f"{name}.{suffix}", clone)
    os.utime(clone / f"{name}.py", (1, 1))
    assert call_contents_manager(clone.parent, "get", f"notebooks/{name}.ipynb")["content"].cells

    (downloads := tmp_path / "downloads").mkdir()
    call_contents_manager(downloads, "save", {"type": "notebook", "content": stored}, "a.ipynb")
    assert [file.name for file in downloads.glob("a.*")] == ["a.ipynb"]


def test_figures_have_alt_text_a_checksum_and_a_caption(stored):
    for output, following in pairwise([*list_cell_outputs(stored), None]):
        if "image/png" in output.get("data", {}):
            assert output.metadata["image/png"]["alt"]
            assert "checksum" in output.data["text/plain"]
            assert following.metadata.caption


def test_markdown_has_no_myst_syntax_that_jupyterlab_shows_raw(stored):
    texts = [cell.source for cell in stored.cells if cell.cell_type == "markdown"]
    texts += [
        output.get("data", {}).get("text/markdown", "") for output in list_cell_outputs(stored)
    ]
    for text in texts:
        assert not re.search(r"\{[\w:]+\}`|```\{|:::|^\(.*\)=$|\]\{\.|\{\{ ", text, re.MULTILINE)


def test_mark_rerun_receives_each_chapters_defaults(repository_root):
    """Otherwise a rerun would go unmarked, or the book's own run would be marked as one."""
    for name in list_chapter_names(repository_root):
        if name.startswith("your-"):
            continue  # A report's typed text is true of any file.
        chapter = read_chapter(repository_root, name)
        setup = "\n".join(cell.source for cell in chapter.cells if "setup" in get_tags(cell))
        calls = [node for node in ast.walk(ast.parse(setup)) if isinstance(node, ast.Call)]
        marks = [call for call in calls if ast.unparse(call.func) == "mark_rerun"]
        assert len(marks) == 1, f"{name} must call mark_rerun in its setup cell"
        marked_defaults = {
            keyword.arg: ast.literal_eval(keyword.value) for keyword in marks[0].keywords
        }
        assert marked_defaults == read_parameters(chapter), name


def test_handout_command_strips_the_solutions_and_nothing_else(repository_root, tmp_path):
    manual = (repository_root / "book" / "teaching.md").read_text("utf-8")
    command = manual.split("```bash\n")[1].split("```")[0]
    shutil.copytree(repository_root / "notebooks", tmp_path / "notebooks")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    subprocess.run(command, shell=True, cwd=tmp_path, env=os.environ | {"PATH": path}, check=True)
    for name, notebook in read_stored_notebooks(repository_root).items():
        handout = nbformat.read(tmp_path / "handout" / f"{name}.ipynb", 4)
        assert handout.cells == [
            cell for cell in notebook.cells if "solution" not in get_tags(cell)
        ]
    # No cell that is left may use a name that only a solution defined.
    undefined_names = [sys.executable, "-m", "ruff", "check", "--select", "F821", "handout"]
    subprocess.run(undefined_names, cwd=tmp_path, check=True)
    assert re.findall(r"notebooks/([\w-]+)\.ipynb", manual) == list_chapter_names(repository_root)
