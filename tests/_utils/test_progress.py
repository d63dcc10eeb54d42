import nbclient
from nbformat.v4 import new_code_cell, new_notebook

from memcap._utils.progress import NO_PROGRESS_VARIABLE


def test_track_progress_writes_one_line_to_stdout_in_a_notebook(monkeypatch):
    """JupyterLab permanently highlights anything written to stderr."""
    monkeypatch.delenv(NO_PROGRESS_VARIABLE)
    code = (
        "from memcap._utils import progress\n"
        "progress._PROGRESS_DELAY_SECONDS = 0\n"
        "for _ in progress.track_progress(range(3), 3, 'Outer'):\n"
        "    list(progress.track_progress(range(3), 3, 'Inner'))"
    )
    (cell,) = nbclient.execute(new_notebook(cells=[new_code_cell(code)])).cells
    assert {output.name for output in cell.outputs} == {"stdout"}
    text = "".join(output.text for output in cell.outputs)
    assert "Inner" in text
    assert "\n" not in text
