import re

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from memcap._utils.exceptions import InputError
from memcap.book import as_text, finding, percent, rounding_error, short_table, table, values

PARSER = MarkdownIt("gfm-like", {"linkify": False}).use(dollarmath_plugin)


@given(st.text("$\\`|*_~<>&#;@[](){}-.,:! a1é", max_size=12))
@example("$10k-$20k")
@example(r"\(x\) \[x\] \begin{x}y\end{x} \\host\$")
@example("<b>*a*|$x$[l](u)_`&#36;")
def test_as_text_renders_literally_with_math_delimiters_only_in_code(text):
    tokens = PARSER.parse(f"| h |\n| - |\n| ({as_text(text)}) |")
    _, cell = (token for token in tokens if token.type == "inline")
    assert "".join(child.content for child in cell.children) == f"({text})"
    for child in cell.children:
        if child.type == "code_inline":
            # JupyterLab extracts these delimiters from the source, even inside a code span.
            assert not re.search(r"[{(\[@]", child.content)
        else:
            # JupyterLab's MathJax reads every text node outside a code element.
            assert child.type == "text"
            assert not set(child.content) & set("$\\")


def test_as_text_keeps_word_in_one_code_span_and_replaces_newline():
    assert as_text("a_b\n$1,000-$2,000.") == "a&#95;b `$1,000-$2,000`&#46;"


def test_finding_escapes_markdown_but_not_metadata(outputs):
    finding("Is $1? *No*", lead="Is $1?")
    assert outputs[0].data == {"text/markdown": "**Is `$1`&#63;** &#42;No&#42;"}
    assert outputs[0].metadata == {"finding": "Is $1? *No*"}


def test_short_table_escapes_truncates_and_omits_empty_columns(outputs):
    short_table("Title", [("$a$", "empty"), *[("b|c", "")] * 11])
    title, body = (output.data["text/markdown"] for output in outputs)
    assert title == "*Title: the first 10 of 11.*"
    assert body.splitlines() == ["| `$a$` |", "| --- |", *["| b&#124;c |"] * 10]


def test_table_accepts_rows_or_columns(outputs):
    table(["a", "b"], [[1, 0.123456], [2, "$x$"]])
    table({"a": [1, 2], "b": [0.123456, "$x$"]})
    expected = {"text/markdown": "| a | b |\n| --- | --- |\n| 1 | 0.1235 |\n| 2 | $x$ |"}
    assert [output.data for output in outputs] == [expected, expected]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.array([True, False]), "yes, no"),
        (12345, "12,345"),
        (12345.6, "12,346"),
        (-1.23456, "−1.235"),
        (-1e-12, "0"),
        (np.inf, "∞"),
    ],
)
def test_values_prints_rounded_value(capsys, value, expected):
    values({"name": value})
    assert capsys.readouterr().out == f"name: {expected}\n"


def test_percent_and_rounding_error_format_numbers():
    assert percent([0.2, 0.3]) == "25%\u00a0±\u00a05%"
    assert rounding_error(-1e-12) == "less than $10^{-9}$"
    assert rounding_error(-0.01234) == "0.012"


@pytest.mark.parametrize(
    "call",
    [
        percent,
        as_text,
        lambda masked: rounding_error(masked[0]),
        lambda masked: values({"name": masked}),
        lambda masked: table({"name": masked}),
        lambda masked: table(["a", "b"], [masked]),
        lambda masked: short_table("Title", [["a", "b"], masked]),
    ],
)
def test_text_functions_reject_masked_array(call):
    with pytest.raises(InputError, match="masked"):
        call(np.ma.masked_equal([0, 1], 0))
