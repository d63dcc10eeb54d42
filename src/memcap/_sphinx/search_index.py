"""The Sphinx extension that lets `search.js` find phrases and numbers, even from disk.

Sphinx's own search splits "2.320" and "Table I" into words, and needs a server for its snippets.
"""

import json
import re
import shutil
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from sphinx.application import Sphinx

_ARTICLE_PATTERN = re.compile(r'<article class="bd-article">.*</article>', re.DOTALL)
# Highlighted code is most of a chapter's HTML, so it is removed before the slow parser runs.
_CODE_BLOCK_PATTERN = re.compile(r"<pre\b.*?</pre>", re.DOTALL)
_NON_PROSE_SELECTOR = "script, summary, .headerlink, .toctree-wrapper, #run-this-chapter"


def setup(app: Sphinx) -> dict[str, Any]:
    """Register the extension's event handlers."""
    app.connect("build-finished", _write_search_index, priority=800)
    return {"parallel_read_safe": True}


def _write_search_index(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    site_directory = Path(app.outdir)
    static_directory = site_directory / "_static"
    search_page = site_directory / "search.html"
    pages = [_index_page(site_directory, f"{name}.html") for name in sorted(app.env.found_docs)]
    script = f"showSearchResults({json.dumps(pages)});\n"
    (site_directory / "search-pages.js").write_text(script, "utf-8")
    # Replace the script and the index that Sphinx's search page loads.
    shutil.copyfile(static_directory / "search.js", static_directory / "searchtools.js")
    page = search_page.read_text("utf-8").replace("searchindex.js", "search-pages.js")
    search_page.write_text(page, "utf-8")


def _index_page(site_directory: Path, url: str) -> dict[str, Any]:
    """Return a page's index entry: each passage with its anchor, and each API definition."""
    [html] = _ARTICLE_PATTERN.findall((site_directory / url).read_text("utf-8"))
    article: Any = BeautifulSoup(_CODE_BLOCK_PATTERN.sub("", html), "html.parser")
    for element in article.select(_NON_PROSE_SELECTOR):
        element.extract()
    for formula in article.select(".math"):
        tex = formula.get_text()
        convert = _convert_math_to_text if formula.name == "span" else _extract_equation_numbers
        formula.string = convert(tex)

    passages = []
    for block in article.select("h2, h3, p, tr, dt, div.math"):
        if block.find_parent("tr"):
            continue  # A row of a table is one passage.
        text = _extract_text(block)
        if text:
            passages.append((_find_anchor(block), text))
    definitions = [
        (term["id"], _extract_docstring_summary(term)) for term in article.select("dt.sig[id]")
    ]
    return {
        "url": url,
        "title": article.h1.get_text(),
        "passages": passages,
        "definitions": definitions,
    }


def _extract_text(block: Any) -> str:
    separator = " " if block.name == "tr" else ""
    return " ".join(block.get_text(separator).split())


def _find_anchor(block: Any) -> str:
    """Return the id of the enclosing API definition, or else of the claim or section."""
    definition = block.find_parent("dl", class_="py")
    target = definition.dt if definition else block.find_parent(id=True)
    return str(target["id"])


def _extract_docstring_summary(term: Any) -> str:
    """Return the first paragraph of a definition's docstring."""
    paragraph = term.find_next_sibling("dd").p
    return _extract_text(paragraph) if paragraph else ""


def _convert_math_to_text(tex: str) -> str:
    """Return a simple formula as plain text, and any other as an ellipsis."""
    plain = tex.strip().removeprefix(r"\(").removesuffix(r"\)")
    for command, symbol in {r"\alpha": "α", r"\kappa": "κ", r"\pm": "±"}.items():
        plain = plain.replace(command, symbol)
    has_markup = re.search(r"[\\{^_]", plain)
    return "…" if has_markup else plain


def _extract_equation_numbers(tex: str) -> str:
    """Return the numbers of a displayed formula, which are all that is indexed of it."""
    tags = re.findall(r"\\tag\{(.*?)\}", tex)
    return " ".join(f"Equation ({tag})." for tag in tags)
