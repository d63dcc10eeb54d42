"""The files of the site, built from the stored outputs with warnings fatal."""

import dataclasses
import importlib
import json
import re
from collections import Counter
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup


@pytest.fixture(scope="module")
def pages(site):
    paths = [path for path in site.rglob("*.html") if "_static" not in path.parts]
    # No test here looks at highlighted code, which would take most of the time to parse.
    code = re.compile(r"<pre\b.*?</pre>", re.DOTALL)
    texts = {path: code.sub("", path.read_text("utf-8")) for path in paths}
    return {path: BeautifulSoup(text, "html.parser") for path, text in texts.items()}


def test_nothing_loads_from_another_host(site, pages):
    for page in pages.values():
        for element in page.select("[src], link[href]"):
            assert not urlsplit(element.get("src") or element["href"]).netloc
    for sheet in site.rglob("*.css"):
        assert not re.search(r"(url\(|@import )['\"]?(https?:)?//", sheet.read_text("utf-8"))


def test_internal_links_and_images_resolve(pages):
    anchors = {path: {tag["id"] for tag in page.select("[id]")} for path, page in pages.items()}
    for path, page in pages.items():
        for element in page.select("[src], [href]"):
            link = urlsplit(element.get("src") or element["href"])
            if not link.scheme:
                target = (path.parent / unquote(link.path)).resolve() if link.path else path
                assert target.exists(), f"{path.name}: {link.path}"
                assert not link.fragment or link.fragment in anchors[target], f"{path.name}: {link}"


def test_every_image_has_alt_text(pages):
    images = [image for page in pages.values() for image in page.select("article img")]
    assert images
    assert all(len(image["alt"].split()) > 5 for image in images)


def test_every_claim_has_a_row_that_links_to_its_evidence(site, pages):
    claims = json.loads((site / "claims.json").read_text("utf-8"))
    rows = {
        row.a["href"].removeprefix("../"): row.select_one(".verdict").text.lower()
        for row in pages[site / "book" / "verdicts.html"].select("tbody tr:has(a):has(.verdict)")
    }
    assert len(rows) == len(claims) > 0
    for claim in claims:
        is_check = claim["source"] == "This book"
        assert rows[claim["evidence"]].endswith("passed" if is_check else claim["verdict"])

    header, *lines = (
        [cell.text for cell in row.select("th, td")]
        for row in pages[site / "book" / "verdicts.html"].table.select("tr")
    )
    tally = {
        (paper, line[0].partition(" ")[2].lower()): int(count)
        for line in lines
        for paper, count in zip(header[1:], line[1:], strict=True)
    }
    assert +Counter(tally) == Counter((c["source"], c["verdict"]) for c in claims if c["where"])


def test_downloadable_markdown_has_its_substitutions_applied(site, pages):
    text = (site / "_sources" / "book" / "verdicts.md").read_text("utf-8")
    assert "{{" not in text
    assert "Refuted" in text
    assert pages[site / "book" / "verdicts.html"].select("article a[href$='claims.json']")


def test_front_page_findings_link_to_anchors(site, pages):
    links = pages[site / "book" / "introduction.html"].select(".findings a")
    assert links
    assert all(urlsplit(link["href"]).fragment for link in links)


@pytest.mark.parametrize("module", ["potts", "hopfield", "files", "book"])
def test_every_public_name_is_in_the_reference(site, pages, module):
    page = pages[site / "book" / "api" / f"{module}.html"]
    for name in importlib.import_module(f"memcap.{module}").__all__:
        assert page.find(id=f"memcap.{module}.{name}") or page.find(string=name), name


def test_every_attribute_of_a_class_is_in_the_reference(pages):
    terms = [term for page in pages.values() for term in page.select("dl.py.class > dt")]
    assert "memcap.files.PatternFile" in [term["id"] for term in terms]
    for term in terms:
        module, _, name = term["id"].rpartition(".")
        cls = getattr(importlib.import_module(module), name)
        if dataclasses.is_dataclass(cls):
            attributes = [field.name for field in dataclasses.fields(cls)]
        elif hasattr(cls, "fit"):
            fitted = vars(cls().fit([["a"], ["b"]], [0, 1]))
            attributes = set(fitted) - {"n_features_in_"}  # scikit-learn documents its own.
        else:
            attributes = getattr(cls, "_fields", [])
        listed = {entry.text for entry in term.parent.select(".field-list p > strong:first-child")}
        assert {name for name in attributes if not name.startswith("_")} <= listed, term["id"]


def test_downloadable_notebooks_equal_the_stored_ones(repository_root, site):
    for notebook in (repository_root / "notebooks").glob("*.ipynb"):
        assert (
            site / "_sources" / "notebooks" / notebook.name
        ).read_bytes() == notebook.read_bytes()


def test_plotly_loads_only_where_it_is_needed(pages):
    assert sum(len(page.select(".interactive-figure")) for page in pages.values()) == 4
    for page in pages.values():
        assert bool(page.select("script[src*=plotly]")) == bool(page.select(".interactive-figure"))
