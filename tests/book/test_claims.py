import numpy as np
import pytest

from memcap._utils.exceptions import InputError
from memcap.book import DEPENDS, REFUTED, REPAIRED, REPRODUCED, Claims
from memcap.book.claims import ENFORCE_VARIABLE, INCONCLUSIVE, THIS_BOOK, UnexpectedVerdictError
from memcap.stats import Estimate

CHECK_TEXT = {"statement": "s", "ours": "o", "criterion": "c"}
CLAIM_TEXT = CHECK_TEXT | {"where": "w", "paper": "p"}
NON_OUTCOMES = [
    *[(False, False), np.array([False]), (outcome for outcome in [False]), "False"],
    *[1, 0.0, np.nan, np.ma.masked, Estimate(0, 1), [], [True, "False"], [[False]]],
]


@pytest.fixture(autouse=True)
def disable_enforcement(monkeypatch):
    monkeypatch.delenv(ENFORCE_VARIABLE, raising=False)


@pytest.mark.parametrize(
    ("evidence", "verdict"),
    [
        ({"holds": True}, REPRODUCED),
        ({"holds": False}, REFUTED),
        ({"holds": np.False_, "repair": "r", "holds_repaired": np.True_}, REPAIRED),
        ({"holds": True, "repair": "r", "holds_repaired": False}, REPRODUCED),
        ({"holds": False, "repair": "r", "holds_repaired": False}, REFUTED),
        ({"holds": None}, INCONCLUSIVE),
        ({"holds": None, "repair": "r", "holds_repaired": True}, INCONCLUSIVE),
        ({"holds": False, "repair": "r", "holds_repaired": None}, INCONCLUSIVE),
        ({"holds": [True, None, False]}, DEPENDS),
        ({"holds": [False, None]}, INCONCLUSIVE),
        ({"holds": [False, False]}, REFUTED),
    ],
)
def test_claim_verdict_depends_on_outcomes_and_not_on_expect(outputs, evidence, verdict):
    Claims("paper").test("id", **CLAIM_TEXT, **evidence, expect=REPRODUCED)
    assert outputs[0].metadata["claim"]["verdict"] == verdict


@pytest.mark.parametrize(
    ("holds", "heading"), [(True, "passed"), (np.False_, "failed"), (None, "inconclusive")]
)
def test_check_heading_follows_outcome(outputs, holds, heading):
    Claims("paper").check("id", **CHECK_TEXT, holds=holds)
    assert f"Check {heading}** · This book\n" in outputs[0].data["text/markdown"]


def test_claim_is_displayed_with_expected_verdict_if_that_differs(outputs):
    Claims("Source").test("id", **CLAIM_TEXT, holds=False)
    assert outputs[0].data["text/markdown"].splitlines() == [
        "> **✗\u00a0Refuted** · Source, w",
        ">",
        "> **s**",
        ">",
        "> - *Paper:* p",
        "> - *Ours:* o",
        "> - *Criterion:* c",
        "> - *With the book's parameters:* reproduced",
    ]


def test_unexpected_verdict_raises_when_enforced(outputs, monkeypatch):
    monkeypatch.setenv(ENFORCE_VARIABLE, "1")
    with pytest.raises(UnexpectedVerdictError, match="id is inconclusive"):
        Claims("paper").check("id", **CHECK_TEXT, holds=None)
    assert outputs[0].metadata["claim"]["source"] == THIS_BOOK
    with pytest.raises(UnexpectedVerdictError, match="id is refuted, not reproduced"):
        Claims("paper").test("id", **CLAIM_TEXT, holds=False, expect=REPRODUCED)


@pytest.mark.parametrize("value", NON_OUTCOMES)
def test_claim_rejects_non_outcomes(value):
    with pytest.raises(InputError, match=r"^holds "):
        Claims("paper").test("id", **CLAIM_TEXT, holds=value)


@pytest.mark.parametrize("value", [*NON_OUTCOMES, [False, False]])
def test_check_and_holds_repaired_reject_lists_and_non_outcomes(value):
    with pytest.raises(InputError, match="holds must be True, False or None"):
        Claims("paper").check("id", **CHECK_TEXT, holds=value)
    with pytest.raises(InputError, match="holds_repaired must be True, False or None"):
        Claims("paper").test("id", **CLAIM_TEXT, holds=False, repair="r", holds_repaired=value)


def test_claim_rejects_unknown_expect():
    with pytest.raises(InputError, match=r"expect must be one of .* not 'repaired'"):
        Claims("paper").test("id", **CLAIM_TEXT, holds=True, expect="repaired")


def test_claim_rejects_holds_repaired_without_repair():
    with pytest.raises(TypeError, match="repair and holds_repaired together"):
        Claims("paper").test("id", **CLAIM_TEXT, holds=False, holds_repaired=True)
