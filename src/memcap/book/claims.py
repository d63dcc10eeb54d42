"""A paper's claims, the book's own checks, and the verdicts computed for them."""

from __future__ import annotations

import os
from dataclasses import asdict, dataclass
from typing import Any

from IPython.display import display

from memcap._utils.validation import validate_choice
from memcap.stats import validate_boolean_outcomes

NADAL_RAU = "Nadal and Rau"
STOWE = "Stowe"
THIS_BOOK = "This book"

REPRODUCED = "reproduced"
REPAIRED = "reproduced after a repair"
REFUTED = "refuted"
DEPENDS = "depends on the reading"
INCONCLUSIVE = "inconclusive"
UNTESTABLE = "not testable"
# Each verdict has a symbol as well as a colour.
VERDICT_SYMBOLS = {
    REPRODUCED: "✓",
    REPAIRED: "(✓)",
    REFUTED: "✗",
    DEPENDS: "±",
    INCONCLUSIVE: "…",
    UNTESTABLE: "?",
}
_CHECK_HEADINGS = {
    REPRODUCED: "Check passed",
    REFUTED: "Check failed",
    INCONCLUSIVE: "Check inconclusive",
}
_VERDICT_BY_OUTCOME = {True: REPRODUCED, False: REFUTED, None: INCONCLUSIVE}
# Set by any program that executes a chapter with the book's own parameters.
ENFORCE_VARIABLE = "MEMCAP_ENFORCE"


class UnexpectedVerdictError(AssertionError):
    """With the book's own parameters, a claim's verdict differs from the expected one."""


@dataclass(frozen=True)
class Claim:
    """One entry of `claims.json`. The text fields are Markdown."""

    id: str
    source: str
    where: str
    statement: str
    verdict: str
    expected: str
    enforced: bool
    paper: str = ""
    repair: str = ""
    ours: str = ""
    criterion: str = ""
    reason: str = ""

    def format_heading(self) -> str:
        heading = (
            _CHECK_HEADINGS[self.verdict] if self.source == THIS_BOOK else self.verdict.capitalize()
        )
        return f"{VERDICT_SYMBOLS[self.verdict]}\u00a0{heading}"

    def format_citation(self) -> str:
        return f"{self.source}, {self.where}" if self.where else self.source

    def format_body(self) -> str:
        details = {
            "Paper": self.paper,
            "Repair": self.repair,
            "Ours": self.ours,
            "Criterion": self.criterion,
            "Reason": self.reason,
            "With the book's parameters": self.expected if self.verdict != self.expected else "",
        }
        lines = [f"- *{name}:* {text}" for name, text in details.items() if text]
        return "\n".join([f"**{self.statement}**", "", *lines])


@dataclass
class Claims:
    """The claims that one chapter tests. An outcome is True, False, or None if it is undecided.

    Any other value in place of an outcome is an error. So is an unexpected verdict, when the
    `memcap` command or the tests run a chapter with the book's parameters.

    Parameters
    ----------
    source : str
        The paper that makes them.
    """

    source: str

    def test(
        self,
        id: str,
        *,
        holds: Any,
        expect: str = REPRODUCED,
        holds_repaired: Any = None,
        **text: str,
    ) -> None:
        """Show a claim with its verdict.

        `holds` is the outcome for the claim as printed, or a list with one for each fair reading.
        `holds_repaired` is the outcome after a `repair`. The text is `where`, `statement`, `paper`,
        `ours` and `criterion`.
        """
        if holds_repaired is not None and "repair" not in text:
            raise TypeError("give repair and holds_repaired together")
        validate_choice("expect", expect, (REPRODUCED, REPAIRED, REFUTED, DEPENDS, INCONCLUSIVE))
        validate_boolean_outcomes("holds_repaired", [holds_repaired])
        outcomes = validate_boolean_outcomes("holds", holds if isinstance(holds, list) else [holds])
        verdicts = {_VERDICT_BY_OUTCOME[outcome] for outcome in outcomes}
        if REPRODUCED in verdicts and REFUTED in verdicts:
            verdict = DEPENDS
        elif INCONCLUSIVE in verdicts:
            verdict = INCONCLUSIVE
        elif REFUTED in verdicts and "repair" in text:
            verdict = REPAIRED if holds_repaired else _VERDICT_BY_OUTCOME[holds_repaired]
        else:
            (verdict,) = verdicts
        self._display_claim(id, self.source, verdict, expect, text)

    def check(self, id: str, *, statement: str, ours: str, criterion: str, holds: Any) -> None:
        """Show one of the book's own results. It is recorded like a claim, but is not tallied.

        `holds` is a single outcome. Combine several with `memcap.stats.all_of`.
        """
        validate_boolean_outcomes("holds", [holds])
        text = {"where": "", "statement": statement, "ours": ours, "criterion": criterion}
        self._display_claim(id, THIS_BOOK, _VERDICT_BY_OUTCOME[holds], REPRODUCED, text)

    def untestable(self, id: str, *, where: str, statement: str, reason: str) -> None:
        """List a claim that no computation can decide."""
        text = {"where": where, "statement": statement, "reason": reason}
        self._display_claim(id, self.source, UNTESTABLE, UNTESTABLE, text)

    def _display_claim(self, id: str, source: str, verdict: str, expect: str, text: Any) -> None:
        """Display a claim with its metadata, and raise if an enforced verdict is not `expect`."""
        enforced = bool(os.environ.get(ENFORCE_VARIABLE))
        claim = Claim(id, source, verdict=verdict, expected=expect, enforced=enforced, **text)
        title = f"**{claim.format_heading()}** · {claim.format_citation()}"
        lines = f"{title}\n\n{claim.format_body()}".splitlines()
        blockquote = "\n".join(f"> {line}".rstrip() for line in lines)
        display({"text/markdown": blockquote}, raw=True, metadata={"claim": asdict(claim)})
        if enforced and verdict != expect:
            raise UnexpectedVerdictError(f"{id} is {verdict}, not {expect}. Ours: {claim.ours}")
