"""Add the MyST markup that the notebooks omit, because JupyterLab would show it raw."""

import json
from itertools import groupby
from pathlib import PurePosixPath
from typing import Any

from nbformat.v4 import new_markdown_cell, new_output

from memcap._cli.collapsible_cells import (
    HIDDEN_CODE,
    PARAMETERS,
    SOLUTION,
    CollapseStyle,
    get_collapse_style,
)
from memcap._cli.notebook_metadata import get_tags
from memcap._sphinx.provenance import format_launch_links
from memcap.book.claims import THIS_BOOK, Claim
from memcap.book.interactive import PLOTLY_MIME_TYPE

# At this scale a figure's labels are as large as the text.
_PDF_LINE_WIDTH_PIXELS = 800

# The style and the source of each cell that moves to the end of the chapter.
Preamble = list[tuple[CollapseStyle, str]]


def get_verdict_css_class(verdict: str) -> str:
    """Return the CSS class of a verdict, which is named after its last word."""
    return "verdict-" + verdict.split()[-1]


def add_notebook_markup(notebook: Any, docname: str, *, for_pdf: bool) -> None:
    """Rewrite the cells in place for Sphinx. The PDF omits hidden code and the setup cell."""
    first_cell, *cells = notebook.cells
    title, _, summary = first_cell.source.partition("\n")
    notebook.cells = [new_markdown_cell(f"{title}\n\n:::{{div}} chapter-summary\n{summary}\n:::")]
    preamble: Preamble = []
    for style, group in groupby(cells, key=get_collapse_style):
        if style is SOLUTION:
            notebook.cells.append(_build_solution_cell(list(group), for_pdf))
            continue
        for cell in group:
            if style and style.is_preamble:
                preamble.append((style, cell.source))
                # Only the code moves. The notice of a rerun stays at the top.
                notebook.cells += map(new_markdown_cell, _convert_outputs_to_markdown(cell))
                continue
            if cell.cell_type == "code":
                _add_code_cell_markup(cell, for_pdf)
            notebook.cells.append(cell)
    if for_pdf:
        notebook.cells.append(_build_parameter_listing_cell(preamble))
    else:
        notebook.cells.append(_build_run_instructions_cell(docname, preamble))


def _format_code_block(source: str) -> str:
    return f"```python\n{source}\n```"


def _format_code_dropdown(title: str, source: str) -> str:
    return f":::{{dropdown}} {title}\n{_format_code_block(source)}\n:::"


def _convert_outputs_to_markdown(cell: Any) -> list[str]:
    bundles = [output.get("data") or {"text/plain": output.text} for output in cell.outputs]
    return [
        bundle.get("text/markdown") or f"```text\n{bundle['text/plain'].rstrip()}\n```"
        for bundle in bundles
    ]


def _build_solution_cell(cells: list[Any], for_pdf: bool) -> Any:
    """Merge a solution's text, code and outputs into one Markdown cell: a dropdown on the site."""
    parts = []
    for cell in cells:
        if cell.cell_type != "code":
            parts.append(cell.source)
            continue
        if "hide-input" not in get_tags(cell):
            parts.append(_format_code_block(cell.source))
        elif not for_pdf:
            parts.append(_format_code_dropdown(HIDDEN_CODE.title, cell.source))
        parts += _convert_outputs_to_markdown(cell)
    text = "\n\n".join(parts)
    dropdown = f"::::{{dropdown}} {SOLUTION.title}\n{text.removeprefix('*Solution.*')}\n::::"
    return new_markdown_cell(text if for_pdf else dropdown)


def _build_parameter_listing_cell(preamble: Preamble) -> Any:
    """List the parameters' values for the PDF, since the visible code uses them."""
    blocks = [_format_code_block(source) for style, source in preamble if style is PARAMETERS]
    return new_markdown_cell("\n\n".join([f"**{PARAMETERS.title}.**", *blocks]))


def _build_run_instructions_cell(docname: str, preamble: Preamble) -> Any:
    name = PurePosixPath(docname).name
    download_link = f'<a href="../_sources/{docname}.ipynb" download>Download the notebook</a>'
    paragraphs = [
        "## Run this chapter",
        f"{download_link}, or change a parameter with `memcap run {name} -p KEY VALUE`. "
        + format_launch_links(docname),
        *(_format_code_dropdown(style.title, source) for style, source in preamble),
    ]
    return new_markdown_cell("\n\n".join(paragraphs))


def _add_code_cell_markup(cell: Any, for_pdf: bool) -> None:
    """Add markup in place to a code cell's figures, captions and claims."""
    if for_pdf:
        cell.metadata.tags = [tag.replace("hide-", "remove-") for tag in get_tags(cell)]
    cell.metadata.mystnb = {
        "code_prompt_show": HIDDEN_CODE.title,
        "code_prompt_hide": "Hide the code",
    }
    outputs = []
    for output in cell.outputs:
        metadata = output.get("metadata", {})
        if "alt" in metadata.get("image/png", {}):
            _move_image_options_to_cell(metadata["image/png"], cell, for_pdf)
            interactive_figure = output.data.pop(PLOTLY_MIME_TYPE, None)
            if interactive_figure and not for_pdf:
                outputs.append(_build_interactive_output(interactive_figure))
        elif "caption" in metadata:
            caption = output.data["text/markdown"]
            output.data["text/markdown"] = f":::{{div}} figure-caption\n{caption}\n:::"
        elif "claim" in metadata:
            output.data["text/markdown"] = _format_claim_admonition(Claim(**metadata.claim))
        outputs.append(output)
    cell.outputs = outputs


def _move_image_options_to_cell(png_metadata: Any, cell: Any, for_pdf: bool) -> None:
    """Move the alt text, and for the PDF the width, to the cell metadata that MyST-NB reads."""
    if "image" in cell.metadata.mystnb:
        raise ValueError(f"a cell can show only one figure, and this shows more:\n{cell.source}")
    cell.metadata.mystnb.image = {"alt": png_metadata.pop("alt")}
    if for_pdf:
        relative_width = png_metadata.pop("width") / _PDF_LINE_WIDTH_PIXELS
        cell.metadata.mystnb.image["width"] = f"{relative_width:.0%}"


def _build_interactive_output(figure: dict[str, Any]) -> Any:
    """Return an HTML output that holds `figure` as JSON, for `interactive.js` to draw."""
    data = json.dumps(figure).replace("<", "\\u003c")  # So that no text can close the script.
    html = f'<div class="interactive-figure"><script type="application/json">{data}</script></div>'
    return new_output("display_data", {"text/html": html})


def _format_claim_admonition(claim: Claim) -> str:
    css_classes = "claim check" if claim.source == THIS_BOOK else "claim"
    return (
        f"(claim-{claim.id})=\n"
        f":::{{admonition}} {claim.format_heading()} "
        f"[· {claim.format_citation()}]{{.claim-citation}}\n"
        f":class: {css_classes} {get_verdict_css_class(claim.verdict)}\n\n"
        f"{claim.format_body()}\n:::"
    )
