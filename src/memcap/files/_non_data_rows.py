"""Stop on rows that may not be data: further headers, totals, comments and spreadsheet errors."""

import re

import numpy as np

from memcap._utils.formatting import format_row_numbers
from memcap._utils.type_aliases import BoolArray, IntArray
from memcap.files._columns import SMALL_SAMPLE, Column, count_columns_by_symbol
from memcap.files._grid import MERGED, SPREADSHEET_ERROR, UNCOMPUTED, describe_cell
from memcap.files._numbers import is_index_sequence
from memcap.files._options import FileError, ReadOptions
from memcap.files._table import Table

# Headers and totals are looked for in this many rows at each end, or in a quarter of the rows.
_MAX_RUN_LENGTH = 10
# With fewer rows than this, a class of one row is not suspicious.
_MIN_ROW_COUNT = 8
# These name a row of totals anywhere, and the next only at an end, since they are also answers.
_TOTAL_WORD = re.compile(
    r"((grand |sub)?tota+le?s?|summ?[ae]?|somme|gesamt|итого|合[計计]):?", re.I
)
_AVERAGE_WORD = re.compile(r"(mean|average|median):?", re.I)


def reject_possible_header_row(columns: list[Column]) -> None:
    """Raise FileError if the first row could be a header: of words, or of column indices."""
    words = [column for column in columns if not column.get_cell(0).isdecimal()]
    numbers = [column.get_cell(0) for column in columns if column.get_cell(0).isdecimal()]
    are_words_unique = all(column.counts[column.codes[0]] == 1 for column in words)
    is_index = len(numbers) > 1 and is_index_sequence(numbers) and are_words_unique
    _, is_unusual = _flag_unusual_rows(columns, np.array([0]))
    if is_index or is_unusual[0]:
        row = columns[0].row_numbers[0]
        raise FileError(f"row {row} may be a header; set header to yes or no")


def check_for_non_data_rows(
    table: Table, columns: list[Column], used_columns: list[Column], options: ReadOptions
) -> None:
    """Raise one FileError for all non-data rows. The last of `used_columns` is the label."""
    errors = [
        (row, column.index, symbol)
        for column in used_columns
        for symbol in filter(SPREADSHEET_ERROR.fullmatch, column.symbols)
        if symbol in (MERGED, UNCOMPUTED) or not options.are_row_checks_disabled
        for row in column.find_rows(symbol)
    ]
    error_rows = {row for row, _, _ in errors}
    error_columns = {index for _, index, _ in errors}
    problems = [describe_cell(*min(errors))] if errors else []
    if 2 * len(error_rows) > len(table.frame) and error_columns.isdisjoint(table.roles):
        raise FileError(f"{problems[0]}; {table.suggest_ignoring(error_columns)}")

    suspects = set()
    if not options.are_row_checks_disabled:
        suspects = _find_suspect_rows(table, columns, used_columns[-1]) - error_rows
    if suspects:
        rows = format_row_numbers(sorted(suspects))
        problems.append(f"{rows} may be a further header, totals or a comment, and not data")
    if problems:
        have_values = not any(symbol in (MERGED, UNCOMPUTED) for _, _, symbol in errors)
        hint = options.suggest_skipping(error_rows | suspects, may_be_data=have_values)
        raise FileError(f"{', and '.join(problems)}; {hint}")


def _find_suspect_rows(table: Table, columns: list[Column], label: Column) -> set[int]:
    """Return the numbers of the rows that look like comments, headers or totals."""
    row_count = len(label.codes)
    suspects = table.grid.comments.intersection(label.row_numbers) if table.grid.comments else set()
    if table.titles and not is_index_sequence(table.titles):
        candidates = label.find_rows(table.titles[label.index])
        suspects.update(row for row in candidates if table.frame.loc[row].tolist() == table.titles)
    if row_count < _MIN_ROW_COUNT:
        return suspects
    for column in columns:
        for symbol in filter(_TOTAL_WORD.fullmatch, column.symbols):
            rows = column.find_rows(symbol)
            suspects.update(rows if 5 * len(rows) <= row_count else [])  # Or it is a category.
    top = np.arange(min(_MAX_RUN_LENGTH, row_count // 4))
    # Without a header, `reject_possible_header_row` or the user has cleared the first row.
    for indices in [top, -1 - top] if table.titles else [-1 - top]:
        suspects.update(label.row_numbers[_find_header_or_total_rows(columns, label, indices)])
    return suspects


def _find_header_or_total_rows(columns: list[Column], label: Column, indices: IntArray) -> IntArray:
    """Return the outlier rows among `indices`, which start at the first row or at the last."""
    unusual_cells, is_unusual = _flag_unusual_rows(columns, indices)
    labels = label.codes[indices]
    # An outlier is suspect if its class has no other row, and so is a row that names an average.
    unusual_counts = np.bincount(labels[is_unusual], minlength=len(label.counts))
    is_suspect = (unusual_counts == label.counts)[labels]
    for column in columns:
        for position in np.flatnonzero(column.counts[column.codes[indices]] == 1):
            cell = column.get_cell(indices[position])
            is_suspect[position] |= _AVERAGE_WORD.fullmatch(cell) is not None
    # Between a suspect row and the end of the table, one unusual cell is enough.
    is_further_out = np.logical_or.accumulate(is_suspect[::-1])[::-1]
    return indices[is_suspect | (is_further_out & unusual_cells.any(axis=0))]


def _flag_unusual_rows(columns: list[Column], indices: IntArray) -> tuple[BoolArray, BoolArray]:
    """Return boolean masks of the outlier cells and outlier rows at the row `indices`.

    A row is an outlier if it has two or more outlier cells, and at least half as many as there are
    columns with repeated values. If only the label has those, one outlier cell is enough.
    """
    row_count = len(columns[0].codes)
    # In a short table, a value that another column has is not an outlier.
    column_counts = count_columns_by_symbol(columns if row_count <= SMALL_SAMPLE else [])
    cell_flags = []
    singleton_counts = []
    for column in columns:
        singleton_count = np.count_nonzero(column.counts == 1)
        is_repetitive = 2 * singleton_count <= row_count + 1
        if is_repetitive and column.filled:
            singleton_counts.append(singleton_count)
        flags = []
        for code in column.codes[indices]:
            symbol = column.symbols[code]
            is_rare = column.counts[code] <= (1 if symbol else row_count // 10)
            is_rare = is_rare and (column_counts[symbol] < 2 or not symbol.isalnum())
            # Where most values occur only once, as names do, only a word among numbers is unusual.
            flags.append(is_rare and (is_repetitive or column.is_word_among_numbers(symbol)))
        cell_flags.append(flags)
    min_count = max(2, len(singleton_counts) / 2)
    if row_count > SMALL_SAMPLE and len(singleton_counts) == 1 and singleton_counts[0] <= 3:
        min_count = 1
    unusual_cells = np.array(cell_flags, bool)
    return unusual_cells, unusual_cells.sum(axis=0) >= min_count
