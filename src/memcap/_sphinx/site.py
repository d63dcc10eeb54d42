"""The Sphinx extension that assembles the site from the executed notebooks."""

import json
import re
import shutil
from dataclasses import asdict
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.logging import getLogger

from memcap._cli.standalone_page import find_mathjax_script
from memcap._sphinx.myst_markup import add_notebook_markup
from memcap._sphinx.substitutions import (
    build_substitutions,
    collect_book_claims,
    read_stored_notebooks,
)

_LOGGER = getLogger(__name__)
_PLOTLY_SCRIPT_NAME = "plotly.min.js"
# {{ name }}, unless it is shown as code.
_PLACEHOLDER = re.compile(r"(?<!`)\{\{ *(?P<name>\w+) *\}\}")


def setup(app: Sphinx) -> dict[str, Any]:
    """Register the extension's event handlers."""
    app.connect("env-get-outdated", _list_markdown_pages)
    app.connect("source-read", _add_markup_or_substitutions)
    app.connect("doctree-read", _preserve_equation_tags)
    app.connect("html-page-context", _add_plotly_scripts)
    app.connect("html-page-context", _remove_thebe_scripts, priority=900)
    app.connect("build-finished", _write_scripts_claims_and_sources, priority=900)
    return {"parallel_read_safe": True}


@cache
def _load_substitutions(source_directory: Path) -> dict[str, str]:
    return build_substitutions(read_stored_notebooks(source_directory))


def _apply_substitutions(app: Sphinx, docname: str, text: str) -> str:
    """Replace each `{{ name }}` in `text`, and log a warning for an unknown name."""
    substitutions = _load_substitutions(Path(app.srcdir))
    for name in _PLACEHOLDER.findall(text):
        if name not in substitutions:
            names = ", ".join(sorted(substitutions))
            message = f"no chapter quotes {name!r}; the names are {names}"
            _LOGGER.warning(message, location=docname, once=True)
    return _PLACEHOLDER.sub(lambda match: substitutions.get(match["name"], match["name"]), text)


def _list_markdown_pages(app: Sphinx, env: Any, *_: Any) -> list[str]:
    """Return the Markdown pages. They are always outdated, as their substitutions may change."""
    return [docname for docname in env.found_docs if Path(env.doc2path(docname)).suffix == ".md"]


def _add_markup_or_substitutions(app: Sphinx, docname: str, source: list[str]) -> None:
    """Add markup to a notebook, or substitutions to a Markdown page, by replacing `source[0]`."""
    if Path(app.env.doc2path(docname)).suffix == ".ipynb":
        notebook = nbformat.reads(source[0], as_version=4)
        add_notebook_markup(notebook, docname, for_pdf=app.builder.format == "latex")
        source[0] = nbformat.writes(notebook)
    else:
        source[0] = _apply_substitutions(app, docname, source[0])


def _preserve_equation_tags(app: Sphinx, doctree: Any) -> None:
    # Sphinx would wrap these in a `split`, where \tag is an error.
    for equation in doctree.findall(nodes.math_block):
        tex = equation.astext()
        if r"\tag" in tex:
            equation["nowrap"] = True
            equation[:] = [nodes.Text(rf"\begin{{equation*}}{tex}\end{{equation*}}")]


def _add_plotly_scripts(
    app: Sphinx, docname: str, template: str, context: Any, doctree: Any
) -> None:
    if 'class="interactive-figure"' in context.get("body", ""):
        for script in (_PLOTLY_SCRIPT_NAME, "interactive.js"):
            app.add_js_file(script, loading_method="defer")


def _remove_thebe_scripts(
    app: Sphinx, docname: str, template: str, context: Any, doctree: Any
) -> None:
    # Thebe is off, yet its scripts are added twice and then throw on every page.
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename} {script.attributes.get('body', '')}".lower()
    ]


def _write_scripts_claims_and_sources(app: Sphinx, error: Exception | None) -> None:
    """Write the third-party scripts, `claims.json` and the downloadable sources."""
    if error or app.builder.format != "html":
        return
    site_directory = Path(app.outdir)
    shutil.copyfile(find_mathjax_script(), site_directory / "_static" / app.config.mathjax_path)
    plotly_script = resources.files("plotly") / "package_data" / _PLOTLY_SCRIPT_NAME
    shutil.copyfile(str(plotly_script), site_directory / "_static" / _PLOTLY_SCRIPT_NAME)
    records = [
        asdict(claim) | {"evidence": f"notebooks/{name}.html#claim-{claim.id}"}
        for name, claim in collect_book_claims(read_stored_notebooks(Path(app.srcdir)))
    ]
    (site_directory / "claims.json").write_text(json.dumps(records, indent=1) + "\n", "utf-8")
    for docname in _list_markdown_pages(app, app.env):
        text = Path(app.env.doc2path(docname)).read_text("utf-8")
        text = _apply_substitutions(app, docname, text)
        (site_directory / "_sources" / f"{docname}.md").write_text(text, "utf-8")
    for docname in app.env.found_docs:
        _wrap_source_in_download_script(
            site_directory / "_sources" / app.env.doc2path(docname, base=False)
        )
    (site_directory / ".buildinfo").touch()  # output_manifest.py reads this as the end time.


def _wrap_source_in_download_script(source: Path) -> None:
    """Wrap `source` in a script for `download.js`, since a file:// page can load nothing else."""
    name = json.dumps(source.name)
    text = json.dumps(source.read_text("utf-8"))
    Path(f"{source}.js").write_text(f"downloadFile({name}, {text});\n", "utf-8")
