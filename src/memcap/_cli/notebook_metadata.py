"""Read the tags of a notebook's cells, and the metadata of its outputs."""

from typing import Any

from memcap.book.claims import Claim


def get_tags(cell: Any) -> list[str]:
    """Return the cell's tags."""
    return list(cell.metadata.get("tags", []))


def list_cell_outputs(notebook: Any) -> list[Any]:
    """Return the outputs of all cells, in order."""
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def collect_output_metadata(notebook: Any, key: str) -> list[Any]:
    """Return the value of `key` from each output whose metadata has it."""
    metadata = (output.get("metadata", {}) for output in list_cell_outputs(notebook))
    return [entries[key] for entries in metadata if key in entries]


def collect_claims(notebook: Any) -> list[Claim]:
    """Return the claims that an executed notebook recorded."""
    return [Claim(**record) for record in collect_output_metadata(notebook, "claim")]
