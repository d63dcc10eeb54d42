"""The tags that collapse a cell: on the site, on a standalone page, and in JupyterLab."""

from typing import Any, NamedTuple

from memcap._cli.notebook_metadata import get_tags


class CollapseStyle(NamedTuple):
    """How a collapsible cell is displayed."""

    title: str  # The label of its toggle. With no title, the cell is omitted from the page.
    is_preamble: bool = False  # The site moves it to the end of the chapter.
    is_open_in_jupyterlab: bool = False
    hides_outputs: bool = False


SOLUTION = CollapseStyle("Solution", hides_outputs=True)
HIDDEN_CODE = CollapseStyle("Show the code")
PARAMETERS = CollapseStyle("Parameters", is_preamble=True, is_open_in_jupyterlab=True)
# If a cell has several of these tags, the first one here takes precedence.
_STYLE_BY_TAG = {
    "remove-cell": CollapseStyle("", hides_outputs=True),
    "solution": SOLUTION,
    "hide-input": HIDDEN_CODE,
    "parameters": PARAMETERS,
    "injected-parameters": PARAMETERS._replace(title="Your parameters"),
    "setup": CollapseStyle("Imports and set-up", is_preamble=True),
}


def get_collapse_style(cell: Any) -> CollapseStyle | None:
    """Return the style that the cell's tags select, or None if it is not collapsible."""
    return next((style for tag, style in _STYLE_BY_TAG.items() if tag in get_tags(cell)), None)
