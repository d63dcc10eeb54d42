"""Random tables and matrices, saved as pandas, R and spreadsheets save them.

Each is read exactly. Only one that is ambiguous, or is not valid CSV, may be refused instead.
"""

import csv

import numpy as np
import pandas as pd
import pytest

from memcap.files import FileError, read_network, read_patterns

TABLES_PER_WRITER = 80
ORDINARY_CELLS = ["a", "b", "yes", "no", "0", "1", "2", "light red", "NA", "x-ray", "n/a", "A1", ""]
SPECIAL_CELLS = [
    *("a,b", "a;b", "a\tb", "0|1", "1,5", "a, b, c", ",", ";", "a b c"),
    *('"', '5"', '"a"', 'say "a", then', "it's", "a\\"),
    *("a\nb", "a,b\nc,d", 'a\n"b"', "a;\n\nb"),
]


def choose_option(rng, options):
    return options[rng.integers(len(options))]


def write_like_pandas(path, frame, has_header, rng):
    frame.to_csv(
        path,
        sep=choose_option(rng, ",;\t|"),
        header=has_header,
        index=has_header and choose_option(rng, [True, False]),
        quoting=choose_option(rng, [csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC]),
    )


def write_like_r(path, frame, has_header, rng):
    """write.csv, write.csv2, or write.table, which escapes a quotation mark with a backslash."""
    separator, escaped = choose_option(rng, [(",", '""'), (";", '""'), (" ", '\\"'), ("\t", '\\"')])

    def format_cell(cell):
        if isinstance(cell, str):
            return '"' + cell.replace('"', escaped) + '"'
        number = str(cell).removesuffix(".0")
        return number.replace(".", ",") if separator == ";" else number

    rows = frame.to_numpy().tolist()
    if has_header:
        corner = [""] if escaped == '""' else []
        names = frame.index if frame.index.dtype.kind != "i" else frame.index + 1
        named = [[str(name), *row] for name, row in zip(names, rows, strict=True)]
        rows = [[*corner, *map(str, frame.columns)], *named]
    path.write_text("".join(separator.join(map(format_cell, row)) + "\n" for row in rows))


def write_like_spreadsheet(path, frame, has_header, rng):
    """Perhaps with a title and an empty column, which it pads to a rectangle."""
    separator, encoding = choose_option(
        rng, [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")]
    )
    rows = frame.to_numpy().tolist()
    if has_header:
        rows.insert(0, list(frame.columns))
    if rng.random() < 0.3:
        rows = [["Results of 2026, by site"], [], *rows]
    width = frame.shape[1] + rng.integers(2)
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerows(row + [""] * (width - len(row)) for row in rows)


def write_unquoted(path, frame, has_header, rng):
    """Tabs with no quoting, as R's quote=FALSE. It cannot hold a tab or a line break."""
    rows = frame.to_numpy().tolist()
    if has_header:
        rows.insert(0, list(frame.columns))
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))


def generate_table(rng, vocabulary):
    """Every state occurs twice or more, and the last column is the label."""
    half = rng.integers(6, 20)
    columns = {}
    for site in range(rng.integers(1, 5)):
        states = [choose_option(rng, vocabulary) for _ in range(3)]
        cells = ["b", *(choose_option(rng, states) for _ in range(half - 1))]
        columns[f"site{site}"] = rng.permutation(cells * 2).tolist()
    columns["kind"] = rng.permutation(["p", "q"] * half).tolist()
    return pd.DataFrame(columns)


def decode_cells(data):
    rows = []
    for codes, label in zip(data.inputs, data.labels, strict=True):
        states = [data.states[site][code] for site, code in enumerate(codes)]
        rows.append([*states, data.classes[label]])
    return rows


def has_nonstandard_quote(write, cells):
    """R's backslash escapes and an unescaped quotation mark are not CSV, so they may be refused."""
    return write in (write_like_r, write_unquoted) and any('"' in str(cell) for cell in cells)


WRITERS = [write_like_pandas, write_like_r, write_like_spreadsheet, write_unquoted]


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("has_header", [True, False])
@pytest.mark.parametrize("is_ordinary", [True, False])
def test_table_round_trips(tmp_path, write, has_header, is_ordinary):
    rng = np.random.default_rng(0)
    vocabulary = ORDINARY_CELLS if is_ordinary else ORDINARY_CELLS + SPECIAL_CELLS
    if write is write_unquoted:
        # A cell that is itself in quotation marks could not be told from a quoted one.
        vocabulary = [cell for cell in vocabulary if not set(cell) & set("\t\n") and cell != '"a"']
    path = tmp_path / "table.csv"
    for _ in range(TABLES_PER_WRITER):
        frame = generate_table(rng, vocabulary)
        write(path, frame, has_header, rng)
        label = "kind" if has_header else frame.shape[1]
        try:
            data = read_patterns(
                path, label, spellings="keep", header="auto" if has_header else "no"
            )
        except FileError as error:
            is_ambiguous = not (has_header or is_ordinary) and "set separator to" in str(error)
            is_excused = is_ambiguous or has_nonstandard_quote(write, frame.to_numpy().flat)
            if not is_excused:
                raise
        else:
            assert decode_cells(data) == frame.to_numpy().tolist(), path.read_bytes()


def generate_matrix(rng):
    n = rng.integers(2, 8)
    kinds = [
        rng.integers(-3, 4, (n, n)),
        rng.integers(0, 2, (n, n)),
        rng.normal(size=(n, n)),
        rng.normal(size=(n, n)).round(2),
        1000 * rng.integers(-9, 9, (n, n)),
    ]
    upper = np.triu(choose_option(rng, kinds), 1)
    return upper + upper.T


@pytest.mark.parametrize("write", WRITERS[:3])
@pytest.mark.parametrize("naming", ["none", "numbers", "words", "special"])
def test_matrix_round_trips(tmp_path, write, naming):
    rng = np.random.default_rng(0)
    path = tmp_path / "matrix.csv"
    for _ in range(TABLES_PER_WRITER):
        matrix = generate_matrix(rng)
        frame = pd.DataFrame(matrix)
        names = []
        if naming in ("words", "special"):
            starts = ["cell"] if naming == "words" else SPECIAL_CELLS
            names = [f"n{choose_option(rng, starts)} {k}" for k in range(len(matrix))]
            frame = pd.DataFrame(matrix, names, names)
        write(path, frame, naming != "none", rng)
        try:
            network = read_network(path)
        except FileError:
            if not has_nonstandard_quote(write, names):
                raise
        else:
            assert network.matrix.tolist() == matrix.tolist(), path.read_bytes()
            assert network.names == names, path.read_bytes()
