"""The executed chapters' results, as Markdown substitutions for the pages that run no code."""

from collections import Counter
from pathlib import Path
from typing import Any

import nbformat

from memcap._cli.chapters import list_chapter_names
from memcap._cli.notebook_metadata import collect_claims, list_cell_outputs
from memcap._sphinx.myst_markup import get_verdict_css_class
from memcap._sphinx.provenance import format_versions_table
from memcap.book.claims import DEPENDS, REFUTED, THIS_BOOK, VERDICT_SYMBOLS, Claim
from memcap.book.text import format_markdown_table


def read_stored_notebooks(source_directory: Path) -> dict[str, Any]:
    """Return each chapter's executed notebook, by name."""
    return {
        name: nbformat.read(source_directory / "notebooks" / f"{name}.ipynb", as_version=4)
        for name in list_chapter_names(source_directory)
    }


def collect_book_claims(notebooks: dict[str, Any]) -> list[tuple[str, Claim]]:
    """Return (chapter name, claim) for every claim. Raise ValueError if an id is duplicated."""
    claims = [(name, claim) for name in notebooks for claim in collect_claims(notebooks[name])]
    id_counts = Counter(claim.id for _, claim in claims)
    duplicate_ids = [id for id, count in id_counts.items() if count > 1]
    if duplicate_ids:
        raise ValueError(f"duplicate claim ids: {', '.join(duplicate_ids)}")
    return claims


def build_substitutions(notebooks: dict[str, Any]) -> dict[str, str]:
    """Return the Markdown that replaces each `{{ name }}`, by name."""
    claims = [claim for _, claim in collect_book_claims(notebooks)]
    papers = list(dict.fromkeys(claim.source for claim in claims if claim.source != THIS_BOOK))
    sections = [_format_verdict_section(claims, source) for source in [*papers, THIS_BOOK]]
    substitutions = {
        "verdict_tally": _format_verdict_tally(claims, papers),
        "verdicts": "\n\n".join(sections),
        "versions": format_versions_table(),
    }
    for notebook in notebooks.values():
        for output in list_cell_outputs(notebook):
            metadata = output.get("metadata", {})
            substitutions |= metadata.get("quotes", {})
            if "quote_as" in metadata:
                alt = metadata["image/png"]["alt"]
                png = output.data["image/png"]
                substitutions[metadata["quote_as"]] = f"![{alt}](data:image/png;base64,{png})"
    return substitutions


def _apply_verdict_colour(text: str, verdict: str) -> str:
    return f"[{text}]{{.verdict .{get_verdict_css_class(verdict)}}}"


def _format_verdict_tally(claims: list[Claim], papers: list[str]) -> str:
    """Return a Markdown table that counts each paper's claims by verdict."""
    counts = Counter((claim.source, claim.verdict) for claim in claims)
    rows = []
    for verdict, symbol in VERDICT_SYMBOLS.items():
        by_paper = [counts[paper, verdict] for paper in papers]
        if any(by_paper):
            heading = _apply_verdict_colour(f"{symbol} {verdict.capitalize()}", verdict)
            rows.append([heading, *by_paper])
    return format_markdown_table(["Claims", *papers], rows)


def _format_verdict_section(claims: list[Claim], source: str) -> str:
    """Return the table of one source's claims: first the refuted, then those that depend."""
    source_claims = [claim for claim in claims if claim.source == source]
    if not source_claims:
        return ""
    rank = {REFUTED: 0, DEPENDS: 1}
    rows = []
    for claim in sorted(source_claims, key=lambda claim: rank.get(claim.verdict, len(rank))):
        statement = f"[{claim.statement}](#claim-{claim.id})"
        if claim.where:
            statement += f" [{claim.where}]{{.claim-location}}"
        verdict = _apply_verdict_colour(claim.format_heading(), claim.verdict)
        rows.append((statement, claim.ours or claim.reason, verdict))
    title = "The book's own checks" if source == THIS_BOOK else source
    table = format_markdown_table(["Claim", "What we find", "Verdict"], rows)
    directive = f"```{{table}}\n:widths: 38 44 18\n:class: longtable\n\n{table}\n```"
    return f"## {title}\n\n:::{{div}} stack-on-phones\n{directive}\n:::"
