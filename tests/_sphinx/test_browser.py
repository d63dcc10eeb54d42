"""The site in Chromium, driven as a user would."""

import io
import os
import re
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlencode

import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect, sync_playwright

from memcap._cli.chapters import find_source_directory
from memcap.hopfield import settle
from memcap.potts import separate

PAGES = re.findall(
    r"(?:root|file): (\S+)", (find_source_directory() / "_toc.yml").read_text("utf-8")
)
FIGURES = ".cell_output img, .findings img, .interactive-figure .plot"


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        abort = pytest.fail if os.environ.get("MEMCAP_REQUIRE_BROWSER") else pytest.skip
        abort("the browser tests need chromium or google-chrome on the PATH")
    # A page can reach no other host, and no time is spent on emulating a GPU.
    options = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=options)


@pytest.fixture(scope="module")
def base_url(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def tab(browser):
    """One tab for all the tests, since a new one is slow to open."""
    permissions = ["clipboard-read", "clipboard-write"]
    return browser.new_page(permissions=permissions, reduced_motion="reduce")


@pytest.fixture
def open_page(tab, base_url, site):
    """Open a page, by default at a phone's width. An error or external request fails the test."""

    def navigate_to(name, width=390, *, from_disk=False):
        tab.set_viewport_size({"width": width, "height": 720})
        tab.goto(f"{site.as_uri()}/{name}" if from_disk else base_url + name)
        tab.evaluate("window.MathJax?.startup?.promise")
        return tab

    def record_external_request(request):
        if not request.url.startswith((base_url, "file:", "blob:")):
            failures.append(request.url)

    def record_failed_response(response):
        if response.status >= 400 and not response.url.endswith("favicon.ico"):
            failures.append(response.url)

    def record_page_error(error):
        failures.append(error.message)

    failures = []
    listeners = {
        "request": record_external_request,
        "response": record_failed_response,
        "pageerror": record_page_error,
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield navigate_to
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    tab.emulate_media(media="null")
    tab.goto("about:blank")
    assert not failures


def find_overflowing_text(page, selector):
    """Return the text of each matching element that overflows its box."""
    return page.locator(selector).evaluate_all(
        "all => all.filter(e => e.scrollWidth > e.clientWidth + 2).map(e => e.textContent)"
    )


def decode_rgb(png):
    return imread(io.BytesIO(png))[..., :3]


def set_theme(page, theme):
    page.evaluate("theme => { document.documentElement.dataset.theme = theme }", theme)


@pytest.mark.parametrize("name", PAGES)
def test_page_renders_on_a_phone(open_page, name):
    page = open_page(f"{name}.html")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert not find_overflowing_text(page, ".pst-scrollable-table-container:not(.is-scrollable)")
    assert not find_overflowing_text(page, "div.math, div.math > mjx-container")
    math_errors = page.locator("[data-mjx-error], .math:not(:has(mjx-container)), svg [fill=red]")
    assert math_errors.count() == 0

    # Printed results wrap, those of the solutions too.
    page.locator("details.sd-dropdown").evaluate_all("all => all.forEach(e => e.open = true)")
    assert not find_overflowing_text(page, ".cell_output pre, .highlight-text pre, .doctest pre")

    set_theme(page, "dark")
    styles = page.locator(FIGURES).evaluate_all(
        "all => all.map(e => getComputedStyle(e)).map(s => [s.filter, s.mixBlendMode])"
    )
    assert all(style == ["none", "normal"] for style in styles)

    code = page.locator("pre, code, .sig, script, mjx-container")
    code.evaluate_all("all => all.forEach(e => e.remove())")
    prose = page.locator("article.bd-article").text_content()
    assert not re.search(r"\$|\\[a-z(\[]|\{\{|:::|\*\*", prose)


def test_menu_button_opens_the_sidebar_on_a_phone(open_page):
    page = open_page("book/introduction.html")
    link = page.locator("nav.bd-links").get_by_role("link", name="Errata")
    expect(link).not_to_be_in_viewport()
    page.locator("button.primary-toggle:visible").first.click()
    expect(link).to_be_in_viewport()


def test_contents_drawer_closes_when_a_section_is_clicked(open_page):
    page = open_page("book/rerun.html")
    page.locator("button.secondary-toggle:visible").first.click()
    drawer = page.locator("#pst-secondary-sidebar-modal")
    drawer.get_by_role("link", name="Threads").click()
    expect(drawer).to_be_hidden()
    expect(page.get_by_role("heading", name="Threads")).to_be_in_viewport()


def test_page_opened_from_disk_downloads_its_notebook(open_page, repository_root):
    page = open_page("notebooks/your-matrix.html", 1280, from_disk=True)
    notebook = repository_root / "notebooks" / "your-matrix.ipynb"
    in_the_text = page.get_by_role("link", name="Download the notebook")
    in_the_menu = page.locator(".btn-download-source-button")
    for link in (in_the_text, in_the_menu):
        page.locator(".dropdown-download-buttons > button").hover()
        with page.expect_download(timeout=10_000) as saved:
            link.click()
        assert saved.value.suggested_filename == notebook.name
        assert saved.value.path().read_bytes() == notebook.read_bytes()


@pytest.fixture
def search_site(open_page):
    """Search from disk. Each result is a title, a URL and a snippet."""

    def get_results(query):
        page = open_page(f"search.html?{urlencode({'q': query})}", from_disk=True)
        return page.locator("#search-results li").evaluate_all(
            "all => all.map(e => [e.firstChild.text, e.firstChild.href, e.lastChild.textContent])"
        )

    return get_results


@pytest.mark.parametrize(
    ("query", "title", "max_rank"),
    [
        ("gauge", "Gauge invariances", 1),
        ("Table I", "Table I", 1),
        ("2.320", "Where the calculation goes wrong", 3),
        ("12/5", "Where the calculation goes wrong", 3),
        ("(26)", "The replica result", 3),
    ],
)
def test_search_ranks_the_relevant_chapter_first(search_site, query, title, max_rank):
    titles, _, snippets = zip(*search_site(query), strict=True)
    assert any(result_title.endswith(title) for result_title in titles[:max_rank])
    assert query.lower() in snippets[0].lower()
    assert not re.search(r"\\|ipynb \.pdf", "".join(snippets))


@pytest.mark.parametrize(
    ("query", "text"),
    [("Stowe's", "stowe’s"), ("csv", ".csv"), ("witnesses", "witness"), ("matrices", "matri")],
)
def test_search_matches_plurals_and_curly_apostrophes(search_site, query, text):
    snippets = [snippet.lower() for _, _, snippet in search_site(query)]
    assert len(snippets) > 1
    assert any(text in snippet for snippet in snippets)
    assert all(text.strip(".") in snippet for snippet in snippets)


@pytest.mark.parametrize(
    ("query", "function"),
    [("memcap.potts.separate", separate), ("separate()", separate), ("settle", settle)],
)
def test_search_finds_a_functions_definition(search_site, query, function):
    title, url, snippet = search_site(query)[0]
    assert title.endswith(f".{function.__name__}")
    assert url.endswith(f"#{title}")
    summary = function.__doc__.splitlines()[0]
    assert snippet.replace("’", "'") == summary.replace("`", "")


# For each link to a chapter: its URL, and the text that it supports. That runs to the next
# link, or else to the end of the sentence. A headline supports its whole item.
LINKS_WITH_THEIR_TEXT = r"""links => links.map(link => {
  if (link.closest("li")) return [link.href, link.closest("li").textContent];
  let text = link.textContent;
  for (let next = link.nextSibling; next && next.nodeName != "A"; next = next.nextSibling) {
    text += next.textContent;
  }
  return [link.href, text.split(/\.\s/)[0]];
})"""
# The paragraphs and results that begin within 300 pixels of the header.
TEXT_AT_THE_TOP = """() => {
  const top = document.querySelector(".bd-header-article").getBoundingClientRect().bottom;
  const blocks = [...document.querySelectorAll("article.bd-article :is(p, .output pre)")];
  return blocks.filter(block => {
    const box = block.getBoundingClientRect();
    return box.height > 0 && box.top >= top && box.top < top + 300;
  }).map(block => block.textContent).join(" ");
}"""


def extract_numbers(text):
    return set(re.findall(r"\d+(?:[.,/]\d+)*", text))


def test_front_page_links_scroll_to_the_numbers_they_cite(open_page, base_url):
    page = open_page("book/introduction.html", 1280)
    headlines = page.locator("article.bd-article li")
    assert headlines.locator("a").count() == headlines.count() == 2
    links = page.locator("article.bd-article li a, .findings a").evaluate_all(LINKS_WITH_THEIR_TEXT)
    quoting = [(target, text) for target, text in links if extract_numbers(text)]
    assert len(quoting) > 2
    for target, text in sorted(quoting):  # Sorted, so that each chapter loads once.
        page = open_page(target.removeprefix(base_url), 1280)
        assert extract_numbers(text) <= extract_numbers(page.evaluate(TEXT_AT_THE_TOP)), (
            target,
            text,
        )


def test_both_findings_are_on_a_phones_first_screen(open_page):
    page = open_page("book/introduction.html")
    for paper in ("Nadal and Rau", "Stowe"):
        expect(page.locator("article li", has_text=paper).first).to_be_in_viewport(ratio=1)


DESCRIBE_FOCUSED_ELEMENT = """() => {
  const stop = document.activeElement;
  return `${stop.tagName} ${stop.className} in ${stop.parentElement.className}`;
}"""


def has_focus_outline(page, element):
    """Return True if the focus outline changes the pixels all round `element`."""
    expect(element).to_be_in_viewport()
    box = element.bounding_box()
    top, bottom = max(box["y"] - 4, 0), min(box["y"] + box["height"] + 4, 720)
    clip = {"x": max(box["x"] - 4, 0), "y": top, "width": box["width"] + 8, "height": bottom - top}
    focused = decode_rgb(page.screenshot(clip=clip, animations="disabled"))
    element.evaluate("e => e.style.setProperty('outline', 'none', 'important')")
    plain = decode_rgb(page.screenshot(clip=clip, animations="disabled"))
    changed = np.abs(focused - plain).max(axis=2) > 0.2
    return changed.sum() > sum(changed.shape)


@pytest.mark.parametrize(("name", "width"), [("gauge-invariances", 1280), ("your-matrix", 390)])
def test_every_tab_stop_has_a_focus_outline(open_page, name, width):
    page = open_page(f"notebooks/{name}.html", width)
    kinds, without_outline = set(), []
    while True:
        page.keyboard.press("Tab")
        # Tab stops of one kind look alike, so only the first is captured.
        kind = page.evaluate(DESCRIBE_FOCUSED_ELEMENT)
        if kind.startswith("BODY"):
            break
        assert "MJX" not in kind
        stop = page.locator("*:focus")
        if kind not in kinds and not has_focus_outline(page, stop):
            without_outline.append(kind)
        kinds.add(kind)
    assert any("image-reference" in kind for kind in kinds)
    assert not without_outline


def test_on_a_laptop_code_fits_and_the_menu_button_keeps_the_focus(open_page):
    page = open_page("notebooks/your-matrix.html", 1280)
    assert not find_overflowing_text(page, "pre:visible")
    button = page.locator("button.primary-toggle:visible").first
    button.press("Enter")
    page.wait_for_timeout(200)
    expect(button).to_be_focused()


def test_every_copied_example_runs_at_the_python_prompt(open_page, tmp_path):
    examples = []
    for name in PAGES:
        if name.startswith("book/api"):
            page = open_page(f"{name}.html", 1280)
            for button in page.locator(".copybtn").all():
                button.evaluate("button => button.click()")
                examples.append(page.evaluate("navigator.clipboard.readText()"))
    pasted = "\n".join(examples) + "\n"
    assert "sweep(" in pasted
    prompt = subprocess.run(
        [sys.executable, "-i", "-q"],
        input=pasted,
        cwd=tmp_path,
        env=os.environ | {"NUMBA_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    # The prompts go to the standard error, where there should be nothing else.
    assert set(prompt.stderr.split()) <= {">>>", "..."}, prompt.stderr
    assert "[1, 5]" in prompt.stdout


def test_figure_colours_are_unchanged_in_the_dark_theme(open_page):
    page = open_page("notebooks/your-matrix.html")
    figure = page.locator(FIGURES).first
    light = decode_rgb(figure.screenshot())
    set_theme(page, "dark")
    dark = decode_rgb(figure.screenshot())
    inside = np.s_[6:-6, 6:-6]  # The theme rounds the corners.
    assert np.abs(dark - light)[inside].max() < 0.01


@pytest.mark.parametrize("name", ["true-capacity", "exact-law", "above-saturation"])
def test_interactive_figures_follow_the_slider_and_print_as_images(open_page, name):
    page = open_page(f"notebooks/{name}.html")
    figures = page.locator(".interactive-figure").all()
    assert figures
    static_images = page.locator("img.print-only")
    expect(static_images).to_have_count(len(figures))
    for figure in figures:
        readout, slider = figure.locator("output"), figure.get_by_role("slider")
        before, drawn = readout.text_content(), figure.locator(".cartesianlayer").inner_html()
        slider.click(position={"x": 5, "y": 10})
        expect(readout).not_to_have_text(before)
        assert figure.locator(".cartesianlayer").inner_html() != drawn
        label_text = figure.locator("label").text_content()
        slider.press("ArrowRight")
        expect(figure.locator("label")).not_to_have_text(label_text)
    expect(page.locator("img.print-only:visible")).to_have_count(0)
    page.emulate_media(media="print")
    expect(page.locator("img.print-only:visible")).to_have_count(len(figures))
    expect(page.locator(".interactive-figure:visible")).to_have_count(0)
