"""Make an executed notebook identical from run to run."""

from typing import Any

from memcap._cli.chapters import hash_cell_inputs
from memcap._cli.collapsible_cells import get_collapse_style

# JupyterLab rejects a jupytext pair unless the blank lines between its cells match too.
_KEPT_CELL_METADATA = ("tags", "lines_to_next_cell")


def normalize_notebook(notebook: Any) -> None:
    """Remove nondeterministic metadata in place, and mark collapsible cells as hidden."""
    for number, cell in enumerate(notebook.cells, 1):
        if "outputs" in cell:
            cell.outputs = _merge_adjacent_streams(cell.outputs)
        cell.id = f"cell-{number}"
        kept_keys = [key for key in _KEPT_CELL_METADATA if cell.metadata.get(key, []) != []]
        cell.metadata = {key: cell.metadata[key] for key in kept_keys}
        style = get_collapse_style(cell)
        if style and not style.is_open_in_jupyterlab:
            cell.metadata.jupyter = {"source_hidden": True, "outputs_hidden": style.hides_outputs}
    # pyproject.toml pairs the notebooks, so that a downloaded one is not paired.
    notebook.metadata = {
        "inputs": hash_cell_inputs(notebook),
        "kernelspec": notebook.metadata.kernelspec,
        "language_info": {"name": "python", "pygments_lexer": "ipython3"},
    }


def _merge_adjacent_streams(outputs: list[Any]) -> list[Any]:
    """Join printed text, which is split into outputs wherever the kernel happened to flush."""
    merged: list[Any] = []
    for output in outputs:
        if merged and output.output_type == "stream" and merged[-1].get("name") == output.name:
            merged[-1].text += output.text
        else:
            merged.append(output)
    return merged
