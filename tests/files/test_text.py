"""Decoding, tokenizing, and the choice of separator."""

import csv
import gzip
import unicodedata

import numpy as np
import pytest

from memcap.files import FileError, read_bias, read_matrix, read_network, read_patterns
from tests.support.file_samples import (
    BODY,
    DIALECTS,
    PATTERNS,
    assert_is_sample,
    follow_advice,
)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_gives_the_same_patterns(write_file, dialect):
    assert_is_sample(read_patterns(write_file(DIALECTS[dialect](PATTERNS)), "Kind", "ID"))
    headerless = PATTERNS.partition("\n")[2]
    assert_is_sample(read_patterns(write_file(DIALECTS[dialect](headerless)), 2, "1"))


@pytest.mark.parametrize(
    ("encoding", "name", "alphabet"),
    [
        ("utf-8", "UTF-8", "αβγ✓✗é€神"),
        ("utf-8-sig", "UTF-8", "αβγ✓✗é€神"),
        ("utf-16", "UTF-16", "αβγ✓✗é€神"),
        ("cp1252", "Windows-1252", "€éüñ£ß"),
    ],
)
def test_short_tables_decode_exactly(write_file, encoding, name, alphabet):
    rng = np.random.default_rng(0)
    for _ in range(30):
        states = sorted(rng.choice(list(alphabet), 2, replace=False))
        content = f"a,y\n{states[0]},p\n{states[1]},q\n".encode(encoding)
        data = read_patterns(write_file(content), "y")
        assert data.states == [states]
        assert data.origin.startswith(f"{name} text")


def test_encoding_reads_another_code_page_in_every_reader(write_file):
    table = write_file("цвет;итог\nсиний;да\nбелый;нет\n".encode("cp1251"))
    assert read_patterns(table, "итог", encoding="cp1251").classes == ["да", "нет"]
    with pytest.raises(FileError, match=r"decoded as Windows-1252; .* set encoding"):
        read_patterns(table, "итог")
    matrix = write_file(";да;нет\nда;0;1\nнет;1;0\n".encode("cp1251"), "matrix.csv")
    bias = write_file("нет;2\nда;3\n".encode("cp1251"), "bias.csv")
    network = read_network(matrix, bias, encoding="cp1251")
    assert (network.names, network.bias.tolist()) == (["да", "нет"], [3, 2])
    assert read_matrix(matrix, encoding="cp1251").sum() == 2
    assert read_bias(bias, 2, encoding="cp1251").tolist() == [2, 3]
    assert "Windows-1252" in read_network(matrix).notes[0]


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (PATTERNS.encode("utf-16-le"), "utf-16-le"),
        (b"\x81\n" + PATTERNS.encode(), "latin-1"),
        (b"\xef\xbb\xbf\xe9\n" + PATTERNS.encode(), "latin-1"),
    ],
)
def test_undecodable_text_names_an_encoding(write_file, content, encoding):
    data, settings = follow_advice(read_patterns, write_file(content), "kind", "id")
    assert settings == {"encoding": encoding}
    assert_is_sample(data)


def test_decomposed_accents_equal_composed_ones(write_file):
    decomposed = unicodedata.normalize("NFD", "thé")
    path = write_file(f"a,{decomposed}\nthé,p\n{decomposed},q\nx,q\n")
    assert read_patterns(path, "thé", spellings="keep").states == [["thé", "x"]]
    assert read_patterns(write_file("a,thé\nu,p\nv,q\n"), decomposed).classes == ["p", "q"]


@pytest.mark.parametrize(
    ("content", "states"),
    [
        ('tags,y\n"a;b",p\n"b;c",q\n', ["a;b", "b;c"]),
        ('a,y\n"one, two\nthree",p\nx,q\n', ["one, two\nthree", "x"]),
        ('a,y\n"u" ,p\n" v" ,q\n', ["u", "v"]),
        ("a,y\n#ff0000,p\n#00ff00,q\n", ["#00ff00", "#ff0000"]),
        ('a,y\n"#9",p\nu,q\nu,p\nv,q\n', ["#9", "u", "v"]),
        ("a,y\n0|1,p\n1|1,q\n", ["0|1", "1|1"]),
    ],
)
def test_special_characters_stay_in_their_cells(write_file, content, states):
    assert read_patterns(write_file(content), "y").states == [states]


def test_rows_are_numbered_by_line_and_skipped_whole(write_file):
    path = write_file("a,note,y\n" + 'm,"one\ntwo",p\ns,"one\nthree",q\n' * 9)
    data = read_patterns(path, "y")
    assert (data.rows[:2], data.states[1]) == ([2, 4], ["one\nthree", "one\ntwo"])
    assert read_patterns(path, "y", skip_rows=2).rows == data.rows[1:]


def test_sequence_longer_than_the_csv_limit_is_read(write_file):
    size_limit = csv.field_size_limit()
    path = write_file(f'dna,y\n"{"AC" * 70_000}",p\n{"AG" * 70_000},q\n')
    data = read_patterns(path, "y", sequence_column="dna")
    assert data.inputs.tolist() == [[0, 0] * 70_000, [0, 1] * 70_000]
    assert csv.field_size_limit() == size_limit


@pytest.mark.parametrize(
    ("rows", "cells"),
    [
        ('",u,no\nq,v,yes\n",v,no\n', {'"'}),
        ('"Big" Joe,u,no\nq,v,yes\n"p,v,no\n', {'"Big" Joe', '"p'}),
    ],
)
def test_stray_quotation_marks_are_skipped_or_kept(write_file, rows, cells):
    path = write_file("a,b,y\n" + BODY + rows + BODY)
    data, settings = follow_advice(read_patterns, path, "y")
    assert (settings, len(data.rows)) == ({"skip_rows": "26,28"}, 49)
    data = read_patterns(path, "y", skip_rows="none")
    assert (set(data.states[0]) - {"p", "q"}, len(data.rows)) == (cells, 51)


def test_cell_whose_lines_could_be_rows_needs_confirmation(write_file):
    path = write_file('a,y\n"p,no\nq,no\n5",yes\nq,no\n')
    with pytest.raises(FileError, match="row 2: a quotation mark joins it to row 4"):
        read_patterns(path, "y")
    assert read_patterns(path, "y", skip_rows="none").states == [["p,no\nq,no\n5", "q"]]


def test_separator_resolves_an_ambiguous_file(write_file):
    path = write_file("p,a;u\nq,b;v\np,a;v\nq,b;u\n")
    data, settings = follow_advice(read_patterns, path, 1)
    assert (settings, data.classes) == ({"separator": "semicolon"}, ["p,a", "q,b"])
    assert read_patterns(path, 1, separator="comma").classes == ["p", "q"]
    path = write_file(PATTERNS.replace(",", ":"))
    assert_is_sample(read_patterns(path, 2, "id", separator=":"))


def test_header_is_not_taken_for_a_title_under_another_separator(write_file):
    path = write_file("a,b,y\n" + "0|1,1|1,p\n0|0,1|0,q\n" * 3)
    assert read_patterns(path, 3, header="yes").states == [["0|0", "0|1"], ["1|0", "1|1"]]
    with pytest.raises(FileError, match="row 4, column 3 is empty or missing"):
        read_patterns(write_file("y,at,b\np,1 May,u\nq,2 May,v\np,1 May\n"), 1, header="yes")


@pytest.mark.parametrize(
    ("content", "parameters", "message"),
    [
        (">one\nACGT\n>two\nACGA\n", {}, "FASTA"),
        ("% a note\n@RELATION x\n@data\n1,2\n", {}, "ARFF"),
        (b"MATLAB 5.0 MAT-file\0\1", {}, "MATLAB .mat"),
        ("", {}, "empty"),
        ("\n\n", {}, "only blank lines"),
        (bytes(range(256)), {}, "not text"),
        (PATTERNS.replace(",", ":"), {}, "only one column; .* set separator"),
        (PATTERNS, {"separator": "commas"}, "separator must be auto, tab"),
        (PATTERNS, {"encoding": "klingon"}, "encoding 'klingon'"),
        ("é".encode("cp1252"), {"encoding": "utf-8"}, "encoding 'utf-8' cannot decode"),
    ],
)
def test_unreadable_text_names_the_cause(write_file, content, parameters, message):
    with pytest.raises(FileError, match=message):
        read_patterns(write_file(content), 1, **parameters)


def test_gzip_past_the_size_limit_is_refused(write_file):
    content = gzip.compress(bytes(2**20)) * 101
    with pytest.raises(FileError, match="limit of 100 MiB"):
        read_patterns(write_file(content, "data.csv.gz"), 1)
