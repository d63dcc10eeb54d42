from nbformat.v4 import new_code_cell, new_notebook, new_output

from memcap._cli.normalization import normalize_notebook


def normalize_cell(**fields):
    cell = new_code_cell("pass", **fields)
    kernelspec = {"name": "python3", "display_name": "Python 3"}
    notebook = new_notebook(cells=[cell], metadata={"kernelspec": kernelspec, "papermill": {}})
    normalize_notebook(notebook)
    assert set(notebook.metadata) == {"inputs", "kernelspec", "language_info"}
    return notebook.cells[0]


def test_normalize_notebook_merges_only_adjacent_outputs_of_one_stream():
    chunks = [("stdout", "a"), ("stdout", "b"), ("stderr", "c"), ("stdout", "d")]
    cell = normalize_cell(outputs=[new_output("stream", name=n, text=text) for n, text in chunks])
    assert [output.text for output in cell.outputs] == ["ab", "c", "d"]


def test_normalize_notebook_removes_timings_and_keeps_blank_line_counts():
    cell = normalize_cell(metadata={"papermill": {}, "tags": [], "lines_to_next_cell": 0})
    assert (cell.id, cell.metadata) == ("cell-1", {"lines_to_next_cell": 0})


def test_normalize_notebook_collapses_a_solution_and_not_the_parameters():
    solution = normalize_cell(metadata={"tags": ["hide-input", "solution"]})
    assert solution.metadata.jupyter == {"source_hidden": True, "outputs_hidden": True}
    assert "jupyter" not in normalize_cell(metadata={"tags": ["parameters"]}).metadata
