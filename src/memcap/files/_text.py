"""Split text into rows of cells."""

import csv
import re

from memcap.files._grid import Cells, Grid, Rows, is_comment
from memcap.files._options import FileError, ReadOptions

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}
_NAMES = {character: name for name, character in SEPARATORS.items()}
# A separator that occurs within no line.
SINGLE_COLUMN = "\0"
_QUOTED_CELL = r'"[^"]*"'
# A space or a tab counts as a separator only where it is not padding beside another one.
_UNPADDED = {" ": r"[^,;|\s] +[^,;|\s]", "\t": r"(^|[^,;|\s]|(^|\t)[,;|]) *\t"}
# This many lines show which separators are worth trying.
_SAMPLE_LINE_COUNT = 200
# In effect no limit. That of `csv`, 131,072, is shorter than some sequences.
_MAX_CELL_LENGTH = 2**31 - 1


def describe_separator(separator: str) -> str:
    if separator == SINGLE_COLUMN:
        return "one cell to a line"
    return f"{_NAMES[separator] + 's' if separator in _NAMES else repr(separator)} between cells"


def suggest_separator(separator: str) -> str:
    if separator == SINGLE_COLUMN:
        return "set decimal to comma"
    return f"set separator to {_NAMES[separator]}"


def find_candidate_separators(text: str, separator: str) -> list[str]:
    """Return the separators to try. For "auto", they are ordered by frequency, with space last."""
    if separator != "auto":
        # A shell passes \t on as two characters.
        character = SEPARATORS.get(separator.lower(), separator.replace(r"\t", "\t"))
        if len(character) != 1 or character in '"\r\n':
            names = ", ".join(SEPARATORS)
            raise FileError(f"separator must be auto, {names} or one character, not {separator!r}")
        return [character]
    lines = text.split("\n", _SAMPLE_LINE_COUNT)[:_SAMPLE_LINE_COUNT]
    sample = "\n".join(line for line in lines if line.strip() and line[0] != "#") or text
    sample = re.sub(_QUOTED_CELL, "cell", sample)
    lines = [line for line in sample.split("\n") if line.strip()]
    counts = {}
    for mark in SEPARATORS.values():
        occurs = [mark in line and bool(re.search(_UNPADDED.get(mark, ""), line)) for line in lines]
        # A long preamble can outnumber the rows of a short table, which then has the last line.
        if 2 * sum(occurs) > len(lines) or occurs[-1]:
            counts[mark] = sum(occurs)
    return sorted(counts, key=lambda mark: (mark == " ", -counts[mark]))


def tokenize_text(text: str, separator: str, encoding: str, options: ReadOptions) -> Grid:
    """Split `text` into cells by the rules of the `csv` module."""
    lines = _strip_unquoted_whitespace(text, separator).split("\n")
    malformed: dict[int, str] = {}
    if '"' in text or separator == " ":
        rows, malformed = _parse_records(lines, separator, options.are_row_checks_disabled)
    else:  # `csv` would give the same cells, in three times as long.
        rows = {number: tuple(line.split(separator)) for number, line in enumerate(lines, 1)}
    if _may_need_stripping(f"\n{text}\n", separator):
        rows = {number: tuple(map(str.strip, cells)) for number, cells in rows.items()}
    for number in [number for number, cells in rows.items() if not any(cells)]:
        del rows[number]

    skipped = options.select_skipped_rows(len(lines))
    numbers = [number for number in malformed if number not in skipped]
    if numbers and not options.are_row_checks_disabled:
        advice = options.suggest_skipping(numbers, may_be_data=True)
        raise FileError(f"row {numbers[0]}: {malformed[numbers[0]]}; {advice}")
    skipped = {number for number in skipped if rows.pop(number, None)}
    comments = {k for k in rows if is_comment(lines[k - 1].lstrip(" "))} if "#" in text else set()
    origin = f"{encoding} text, with {describe_separator(separator)}"
    return Grid(rows, skipped, comments, origin, separator, text.startswith('"'))


def _may_need_stripping(text: str, separator: str) -> bool:
    """Return True if a cell may have whitespace to strip. Stripping takes a third of the time."""
    if not text.isascii() or '"' in text or (separator != "\t" and "\t" in text):
        return True
    paddings = [f" {separator}", f"{separator} ", " \n", "\n "]
    return separator != " " and " " in text and any(padding in text for padding in paddings)


def _strip_unquoted_whitespace(text: str, separator: str) -> str:
    """Remove the whitespace that `csv` would misread. Quoted cells are matched whole, and kept."""
    if separator == " " and ("\t" in text or " \n" in text or text.endswith(" ")):
        text = re.sub(rf"({_QUOTED_CELL})|\t", lambda match: match[1] or " ", text)
        return re.sub(rf"({_QUOTED_CELL})|(?<! ) +$", r"\1", text, flags=re.MULTILINE)
    if separator != " " and '"' in text and '" ' in text:
        padding = rf" +(?={re.escape(separator)}|$)"
        return re.sub(rf"({_QUOTED_CELL})(?:{padding})?", r"\1", text, flags=re.MULTILINE)
    return text


def _parse_records(
    lines: list[str], separator: str, is_lenient: bool
) -> tuple[Rows, dict[int, str]]:
    """Return the rows, and the problem with each line that has a stray quotation mark.

    Such a line becomes a row of its own, in which the mark is an ordinary character.
    """
    rows: Rows = {}
    malformed = {}
    number = 1
    size_limit = csv.field_size_limit(_MAX_CELL_LENGTH)
    while number <= len(lines):
        offset = number - 1
        remaining = (lines[index] + "\n" for index in range(offset, len(lines)))
        reader = csv.reader(remaining, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in map(tuple, reader):
                end = offset + reader.line_num
                own_lines = lines[number - 1 : end]
                if end > number and _could_lines_be_separate_rows(
                    own_lines, cells, separator, is_lenient
                ):
                    malformed[number] = f"a quotation mark joins it to row {end}"
                    break
                rows[number] = cells
                number = end + 1
        except csv.Error:
            malformed[number] = "a quotation mark is not closed at the end of its cell"
        if number in malformed:
            parts = lines[number - 1].split(separator)
            rows[number] = tuple(re.sub(r'^"(.*)"$', r"\1", part) for part in parts)
            number += 1
    csv.field_size_limit(size_limit)
    return rows, malformed


def _could_lines_be_separate_rows(
    lines: list[str], cells: Cells, separator: str, is_lenient: bool
) -> bool:
    """Return True if each of `lines` has as many separators as the record `cells` has."""
    rows = [line.split(separator) for line in lines if line.strip()]
    # Two lines of ordinary text can have enough separators by chance.
    is_suspect = '"' in map(str.strip, rows[0]) or (len(rows) > 2 and not is_lenient)
    return is_suspect and all(len(row) >= len(cells) for row in rows)
