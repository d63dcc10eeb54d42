"""Export a report's tables and its summary. It needs the extra `memcap[book]`."""

from __future__ import annotations

import csv
import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from memcap._utils.output_manifest import stage_outputs

# `memcap run` sets this environment variable to its staging directory.
OUTPUT_VARIABLE = "MEMCAP_OUTPUT"
_JUPYTER_OUTPUT_DIRECTORY = Path("_runs", "from-jupyter")
# The first character of a formula or of escaped text, unless the cell is only a signed number.
_FORMULA_PREFIX = re.compile(r"(?![+-]\d+(\.\d+)?$)[=+\-@\t\r']")


def save_tables(
    report: str, tables: dict[str, Iterable[Iterable[Any]]], *, example: bool, summary: Any = None
) -> str:
    """Write each table, header first, as `<report>-<name>.csv`, and `summary` as JSON.

    Return Markdown that links to the files. If `example` is true, they are written only under
    `memcap run`.
    """
    files: dict[str, Any] = {f"{report}-{name}.csv": rows for name, rows in tables.items()}
    if summary:
        files[f"{report}-summary.json"] = summary
    output_directory = os.environ.get(OUTPUT_VARIABLE)
    if output_directory:
        _write_json_and_csv_files(Path(output_directory), files)
        links = [f"[{name}]({name})" for name in files]
    elif example:
        names = [f"`{name}`" for name in files]
        return f"For your own file it would save {', '.join(names)}."
    else:
        with stage_outputs(_JUPYTER_OUTPUT_DIRECTORY, report, files) as staging_directory:
            _write_json_and_csv_files(staging_directory, files)
        links = [f"[{name}]({_JUPYTER_OUTPUT_DIRECTORY.as_posix()}/{name})" for name in files]
    return f"Saved {', '.join(links)}."


def _write_json_and_csv_files(directory: Path, files: dict[str, Any]) -> None:
    """Write each value of `files` as JSON or CSV, according to the suffix of its key."""
    for name, content in files.items():
        with (directory / name).open("w", encoding="utf-8", newline="") as file:
            if name.endswith(".json"):
                json.dump(content, file, indent=1)
                continue
            writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
            writer.writerows(map(_escape_formula, row) for row in content)


def _escape_formula(cell: Any) -> Any:
    """Prefix an apostrophe to text that a spreadsheet would evaluate as a formula."""
    if isinstance(cell, str) and _FORMULA_PREFIX.match(cell):
        return f"'{cell}"
    return cell
