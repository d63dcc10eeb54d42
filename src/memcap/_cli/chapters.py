"""Locate the book's sources, and read its chapters."""

import hashlib
from pathlib import Path
from typing import Any

import jupytext
import nbformat
import yaml

from memcap._cli.notebook_metadata import get_tags
from memcap._utils.exceptions import InputError

_DEFAULT_KERNELSPEC = {"display_name": "Python 3", "language": "python", "name": "python3"}


def find_checkout() -> Path | None:
    """Return the clone that contains the working directory or this module, or else None."""
    for directory in (Path.cwd(), *Path.cwd().parents, Path(__file__).parents[3]):
        if (directory / "_toc.yml").is_file() and (directory / "src" / "memcap").is_dir():
            return directory
    return None


def find_source_directory() -> Path:
    """Return the directory of the book's sources: a clone, or else the copy inside the wheel."""
    return find_checkout() or Path(__file__).with_name("sources")


def read_toc_parts(source_directory: Path) -> list[Any]:
    """Return the `parts` of the table of contents."""
    return list(yaml.safe_load((source_directory / "_toc.yml").read_text("utf-8"))["parts"])


def list_chapter_names(source_directory: Path) -> list[str]:
    """Return the names of the notebooks, in the order of the table of contents."""
    parts = read_toc_parts(source_directory)
    pages = [Path(entry["file"]) for part in parts for entry in part["chapters"]]
    return [page.name for page in pages if page.parent.name == "notebooks"]


def hash_cell_inputs(notebook: Any) -> str:
    """Return a digest of each cell's type, source and tags. Outputs do not affect it."""
    cells = [(cell.cell_type, cell.source, get_tags(cell)) for cell in notebook.cells]
    return hashlib.sha256(repr(cells).encode()).hexdigest()[:16]


def read_chapter(source_directory: Path, name: str) -> Any:
    """Read a chapter from its .py file. Raise if that would ignore an edit to the paired .ipynb."""
    names = list_chapter_names(source_directory)
    if name not in names:
        raise InputError(f"there is no chapter {name!r}; the chapters are {', '.join(names)}")
    script_path = source_directory / "notebooks" / f"{name}.py"
    notebook_path = script_path.with_suffix(".ipynb")
    notebook = jupytext.read(script_path, fmt="py:percent")
    notebook.metadata.setdefault("kernelspec", nbformat.from_dict(_DEFAULT_KERNELSPEC))
    if notebook_path.exists():
        stored = nbformat.read(notebook_path, as_version=4)
        executed_digest = stored.metadata.get("inputs")
        if hash_cell_inputs(stored) not in (hash_cell_inputs(notebook), executed_digest):
            raise InputError(
                f"{notebook_path} has edits that {script_path.name} lacks; "
                "keep them with 'jupytext --to py:percent' on that file, or undo them"
            )
    return notebook
