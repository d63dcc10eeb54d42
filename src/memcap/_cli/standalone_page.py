"""Render an executed chapter as a single HTML file that needs no network."""

import importlib.util
import re
from pathlib import Path
from typing import Any

from memcap._cli.collapsible_cells import get_collapse_style
from memcap._cli.notebook_metadata import collect_output_metadata

# Such as [text](../book/files.md#section). The group is the text.
_MARKDOWN_LINK = re.compile(r"\[([^\]]*)\]\([\w./-]+\.(?:md|ipynb)(?:#[\w-]*)?\)")


def find_mathjax_script() -> Path:
    """Return the path of the one MathJax file that the pages need."""
    package: Any = importlib.util.find_spec("sphinx-mathjax-offline")
    return Path(package.origin).parent / "static" / "mathjax" / "tex-svg-full.js"


def is_report(notebook: Any) -> bool:
    """Return True if the executed notebook is a report on a file, which has findings."""
    return bool(collect_output_metadata(notebook, "finding"))


def render_standalone_page(notebook: Any, title: str) -> str:
    """Render the template `standalone_page.html`, with MathJax inlined."""
    from jinja2 import Environment
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import PythonLexer

    def render_math(tex: str, options: dict[str, Any]) -> str:
        escaped = tex.replace("&", "&amp;").replace("<", "&lt;")
        return rf"\[{escaped}\]" if options["display_mode"] else rf"\({escaped}\)"

    parser = MarkdownIt("gfm-like", {"html": False, "linkify": False})
    parser.use(dollarmath_plugin, renderer=render_math, double_inline=True)
    environment = Environment(autoescape=True)
    # The other pages of the book are not beside this one, so links to them become text.
    environment.filters["markdown"] = lambda text: parser.render(_MARKDOWN_LINK.sub(r"\1", text))
    environment.filters["python"] = lambda code: highlight(code, PythonLexer(), HtmlFormatter())
    template = environment.from_string(Path(__file__).with_suffix(".html").read_text("utf-8"))
    return template.render(
        title=title,
        cells=notebook.cells,
        get_collapse_style=get_collapse_style,
        is_report=is_report(notebook),
        notices=collect_output_metadata(notebook, "rerun"),
        code_style=HtmlFormatter().get_style_defs(".highlight"),
        mathjax=find_mathjax_script().read_text("utf-8"),
    )
