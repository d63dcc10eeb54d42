"""The Sphinx extension that gives the PDF the parts, numbers and colours of the website."""

from pathlib import Path
from typing import Any

import matplotlib as mpl
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from memcap._cli.chapters import read_toc_parts

# The lexer names of a cell's text output.
_TEXT_OUTPUT_LEXERS = ("myst-ansi", "text")


def setup(app: Sphinx) -> dict[str, Any]:
    """Register the extension's event handlers."""
    app.connect("builder-inited", _configure_latex_build)
    return {"parallel_read_safe": True}


def _configure_latex_build(app: Sphinx) -> None:
    if app.builder.format != "latex":
        return
    # Use the monospace font that matplotlib ships, so that no font has to be installed.
    fonts = Path(mpl.get_data_path(), "fonts", "ttf").glob("DejaVuSansMono*.ttf")
    style = Path(__file__).with_suffix(".sty")
    app.config.latex_additional_files = [str(path) for path in (style, *fonts)]
    app.connect("doctree-resolved", _insert_part_headings)
    app.connect("doctree-resolved", _wrap_outputs_in_latex)


def _build_raw_latex_node(text: str) -> Any:
    return nodes.raw("", text, format="latex")


def _wrap_node_in_latex(node: Any, before: str, after: str) -> None:
    index = node.parent.index(node)
    node.parent.insert(index + 1, _build_raw_latex_node(after))
    node.parent.insert(index, _build_raw_latex_node(before))


def _wrap_outputs_in_latex(app: Sphinx, doctree: Any, docname: str) -> None:
    """Wrap verdicts, text outputs and figures in the environments of `pdf_style.sty`."""
    for node in list(doctree.findall(nodes.Element)):
        verdict_classes = [name for name in node["classes"] if name.startswith("verdict-")]
        if verdict_classes and isinstance(node, nodes.admonition):
            _wrap_node_in_latex(node, rf"\begin{{claim}}{{{verdict_classes[0]}}}", r"\end{claim}")
        elif verdict_classes:
            _wrap_node_in_latex(node, rf"\textcolor{{{verdict_classes[0]}}}{{", "}")
        elif isinstance(node, nodes.literal_block) and node.get("language") in _TEXT_OUTPUT_LEXERS:
            _wrap_node_in_latex(node, r"\begin{celloutput}", r"\end{celloutput}")
        elif isinstance(node, nodes.image):
            node.attributes.setdefault("width", "55%")  # The front page's images have no width.
            _wrap_node_in_latex(node, r"\begin{figurebox}", r"\end{figurebox}")


def _insert_part_headings(app: Sphinx, doctree: Any, docname: str) -> None:
    """Insert the front page's title, and start each part of the table of contents."""
    # Sphinx drops the front page's title, which its first sentence refers to.
    title = doctree.next_node(nodes.title)
    heading = rf"\chapter*{{{title.astext()}}}\markboth{{}}{{}}"
    title.parent.insert(1, _build_raw_latex_node(heading))
    parts = read_toc_parts(Path(app.srcdir))
    part_by_first_page = {part["chapters"][0]["file"]: part for part in parts}
    for start in doctree.findall(addnodes.start_of_file):
        part = part_by_first_page.get(start["docname"])
        if part:
            # -1 leaves a chapter without a number, and 0 numbers chapters but not sections.
            depth = 0 if part.get("numbered") else -1
            latex = rf"\setcounter{{secnumdepth}}{{{depth}}}\bookpart{{{part['caption']}}}"
            start.insert(0, _build_raw_latex_node(latex))
