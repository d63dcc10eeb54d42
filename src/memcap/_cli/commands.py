"""The implementations of `memcap book`, `memcap run` and `memcap refresh`."""

import base64
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import nbformat

from memcap._cli import chapters
from memcap._cli.execution import execute_chapters
from memcap._cli.notebook_metadata import collect_claims, collect_output_metadata, list_cell_outputs
from memcap._cli.parameters import parse_parameter_overrides, read_parameters
from memcap._cli.standalone_page import is_report, render_standalone_page
from memcap._utils.exceptions import InputError
from memcap._utils.output_manifest import stage_outputs
from memcap.reports.export import OUTPUT_VARIABLE


def build_book(output_directory: Path) -> None:
    """Execute every chapter, and build the site in `output_directory / "html"`."""
    source_directory = chapters.find_source_directory()
    names = chapters.list_chapter_names(source_directory)
    page_paths = [path for path in (source_directory / "book").rglob("*.*") if path.is_file()]
    copied_files = ["_config.yml", "_toc.yml", *(f"notebooks/{name}.py" for name in names)]
    copied_files += [path.relative_to(source_directory).as_posix() for path in page_paths]
    built_files = ["html/index.html", *(f"notebooks/{name}.ipynb" for name in names)]
    with stage_outputs(output_directory, "book", copied_files + built_files) as staging_directory:
        for file in copied_files:
            (staging_directory / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source_directory / file, staging_directory / file)
        _execute_chapters_with_defaults(source_directory, names, staging_directory / "notebooks")
        print("Building the site", flush=True)
        build_site(staging_directory, staging_directory / "html")
    print(f"Open {output_directory / 'html' / 'index.html'}")


def refresh_stored_outputs(names: list[str]) -> None:
    """Rewrite the stored outputs of the chapters in `names`, or of all if it is empty."""
    checkout = chapters.find_checkout()
    if checkout is None:
        raise InputError("refresh rewrites the notebooks of a clone, so run it inside one")
    names = list(dict.fromkeys(names)) or chapters.list_chapter_names(checkout)
    notebook_directory = checkout / "notebooks"
    with tempfile.TemporaryDirectory(dir=notebook_directory, prefix=".refresh-") as staging:
        _execute_chapters_with_defaults(checkout, names, Path(staging))
        for name in names:
            chapters.read_chapter(checkout, name)  # Raises if it was edited during the run.
            notebook_path = notebook_directory / f"{name}.ipynb"
            Path(staging, notebook_path.name).replace(notebook_path)
            _update_readme_figures(notebook_path, checkout / "book" / "_static")


def _update_readme_figures(notebook_path: Path, static_directory: Path) -> None:
    """Rewrite the PNG copies of a notebook's figures, since the README has no substitutions."""
    for output in list_cell_outputs(nbformat.read(notebook_path, as_version=4)):
        figure_name = output.get("metadata", {}).get("quote_as")
        png_path = static_directory / f"{figure_name}.png"
        if figure_name and png_path.exists():
            png_path.write_bytes(base64.b64decode(output.data["image/png"]))


def run_chapter(name: str, arguments: list[tuple[str, str]], output_directory: Path) -> None:
    """Execute a chapter with the (key, text) `arguments`, and save it as a notebook and a page."""
    source_directory = chapters.find_source_directory()
    name = Path(name).stem
    parameters = parse_parameter_overrides(chapters.read_chapter(source_directory, name), arguments)
    input_path = _resolve_input_path(parameters.get("path"))
    notebook_name, page_name = f"{name}.ipynb", f"{name}.html"
    with stage_outputs(output_directory, name, [notebook_name, page_name]) as staging_directory:
        previous_input_path = _read_input_path_from_report(output_directory / notebook_name)
        environment = {OUTPUT_VARIABLE: str(staging_directory.resolve())}
        [(_, notebook, _)] = execute_chapters(source_directory, {name: parameters}, environment)
        notebook.metadata.input_path = input_path
        if is_report(notebook):  # A report opens with its result, so keep only the title above it.
            first_cell = notebook.cells[0]
            first_cell.source = first_cell.source.splitlines()[0]
        nbformat.write(notebook, staging_directory / notebook_name)
        (staging_directory / page_name).write_text(render_standalone_page(notebook, name), "utf-8")
    for finding in collect_output_metadata(notebook, "finding"):
        print(finding)
    for claim in collect_claims(notebook):
        print(f"{claim.id}: {claim.verdict}")
    if previous_input_path and _resolve_input_path(previous_input_path) != input_path:
        print(f"This replaces the report on {previous_input_path}. Use --out to keep both.")
    print(f"Open {output_directory / page_name}")


def _resolve_input_path(path: str | None) -> str | None:
    """Return a report's `path` parameter as a canonical absolute path, or None if it has none."""
    return os.path.realpath(path) if path else None


def _read_input_path_from_report(notebook_path: Path) -> str | None:
    """Return the input file of a saved report, or None if there is no report or no such file."""
    if not notebook_path.exists():
        return None
    notebook = nbformat.read(notebook_path, as_version=4)
    # Releases up to 0.3.0 stored only the parameter, which may be a relative path.
    path_parameter = read_parameters(notebook, "injected-parameters").get("path")
    return notebook.metadata.get("input_path", path_parameter)


def _execute_chapters_with_defaults(
    source_directory: Path, names: list[str], output_directory: Path
) -> None:
    """Execute chapters with their default parameters, save each, and print a line about it."""
    print(f"Executing {', '.join(names)}", flush=True)
    results = execute_chapters(source_directory, {name: {} for name in names}, environment={})
    with closing(results):  # An error or an interrupt in this loop kills the other kernels.
        for number, (name, notebook, seconds) in enumerate(results, 1):
            nbformat.write(notebook, output_directory / f"{name}.ipynb")
            summary = f"{name}: {len(collect_claims(notebook))} claims, {seconds:.0f} s"
            print(f"[{number}/{len(names)}] {summary}", flush=True)


def build_site(source_directory: Path, site_directory: Path) -> None:
    """Build the site from executed notebooks. A warning is an error."""
    with tempfile.TemporaryDirectory() as build_directory:
        # Importing memcap._cli first makes jupyter-book start sooner.
        program = "import memcap._cli; from jupyter_book.cli.main import main; main()"
        command = [sys.executable, "-c", program, "build", str(source_directory)]
        command += ["--path-output", build_directory]
        command += ["--warningiserror", "--nitpick", "--keep-going", "--quiet"]
        environment = os.environ | {"NO_COLOR": "1"}
        result = subprocess.run(command, capture_output=True, text=True, env=environment)
        if result.returncode:
            raise InputError(f"the site did not build:\n{result.stderr.strip()}")
        shutil.move(Path(build_directory, "_build", "html"), site_directory)
