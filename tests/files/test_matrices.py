"""`read_matrix`, `read_bias` and `read_network`."""

import gzip

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array, save_npz

from memcap.files import FileError, read_bias, read_matrix, read_network
from tests.support.file_samples import DIALECTS, MATRIX, MATRIX_VALUES, follow_advice

NAMED_MATRIX = ",p,q,r\np,0,1.5,-2\nq,1.5,0,3\nr,-2,3,0\n"


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize(
    "text",
    [
        MATRIX,
        "a,b,c\n" + MATRIX,
        "n,a,b,c\na,0,1.5,-2\nb,1.5,0,3\nc,-2,3,0",
        "n,1,2,3\n1,0,1.5,-2\n2,1.5,0,3\n3,-2,3,0",
    ],
)
def test_every_dialect_gives_the_same_matrix(write_file, dialect, text):
    assert read_matrix(write_file(DIALECTS[dialect](text))).tolist() == MATRIX_VALUES


@pytest.mark.parametrize(
    "text",
    [
        '"","V1","V2","V3"\n"1",0,1.5,-2\n"2",1.5,0,3\n"3",-2,3,0',
        '"V1" "V2" "V3"\n"1" 0 1.5 -2\n"2" 1.5 0 3\n"3" -2 3 0',
        "0,1,2\n" + MATRIX,
        ",0,1,2\n0,0,1.5,-2\n1,1.5,0,3\n2,-2,3,0",
        ";0;1;2\n0;0;1,5;-2\n1;1,5;0;3\n2;-2;3;0",
        "#1,0,1.5,-2\n#2,1.5,0,3\n#3,-2,3,0",
        MATRIX.replace("-", "−"),
        "0 1,5 -2\n1,5 0 3\n-2 3 0",
        "0 1.5 -2\n1.5000000000000002 0 3\n-2 3 0",
    ],
)
def test_matrix_with_names_decimal_commas_or_rounding_is_read(write_file, text):
    matrix = read_matrix(write_file(gzip.compress(text.encode()), "m.csv.gz"))
    np.testing.assert_allclose(matrix, MATRIX_VALUES)
    np.testing.assert_array_equal(matrix, matrix.T)


def test_numpy_formats_are_read(tmp_path):
    expected = np.array([[0, 0.1], [0.1, 0]])
    np.save(tmp_path / "m.npy", expected)
    np.savez(tmp_path / "m.npz", weights=expected)
    save_npz(tmp_path / "sparse.npz", csr_array(expected))
    np.savetxt(tmp_path / "m.txt", expected, header="my weights", footer="the end")
    for name in ("m.npy", "m.npz", "sparse.npz", "m.txt"):
        np.testing.assert_array_equal(read_matrix(tmp_path / name), expected)
    np.save(tmp_path / "b.npy", expected[:1])
    assert read_bias(tmp_path / "b.npy", 2).tolist() == [0, 0.1]


@pytest.mark.parametrize("weight", [2**60 + 1, 10**30 + 1])
def test_large_integers_keep_every_digit(write_file, weight):
    assert read_matrix(write_file(f"0 {weight}\n{weight} 0"))[0, 1] == weight


def test_inverse_covariance_is_symmetrised(tmp_path):
    rng = np.random.default_rng(0)
    samples = rng.normal(size=(60, 20)) @ rng.normal(size=(20, 20))
    expected = np.linalg.inv(np.cov(samples.T))
    np.fill_diagonal(expected, 0)
    assert (expected != expected.T).any()
    np.save(tmp_path / "m.npy", expected)
    pd.DataFrame(expected).to_csv(tmp_path / "m.csv")
    for name in ("m.npy", "m.csv"):
        matrix = read_matrix(tmp_path / name)
        np.testing.assert_array_equal(matrix, matrix.T)
        np.testing.assert_allclose(matrix, expected)


@pytest.mark.parametrize(
    ("text", "expected_settings", "first_row"),
    [
        ("0;1.000\n1.000;0", {"decimal": "comma"}, [0, 1000]),
        ("0;1,500\n1,500;0", {"decimal": "point"}, [0, 1500]),
        ("0;1.200;5\n1.200;0;-2,5\n5;-2,5;0", {"decimal": "comma"}, [0, 1200, 5]),
        ("0;1.200,5\n1.200,5;0", {}, [0, 1200.5]),
        ('0,"1,200.5"\n"1,200.5",0', {}, [0, 1200.5]),
        ("0;1\xa0200,5\n1\xa0200,5;0", {}, [0, 1200.5]),
        ("a,0,4\nb,4,0\nTotal,4,4", {"skip_rows": "3"}, [0, 4]),
        ("2\n0,4\n4,0", {"skip_rows": "1"}, [0, 4]),
        ("5,7\n0,4\n4,0", {"skip_rows": "1"}, [0, 4]),
        (",5,7\n5,0,4\n7,4,0", {"skip_rows": "1"}, [0, 4]),
    ],
)
def test_advice_leads_to_the_matrix(write_file, text, expected_settings, first_row):
    matrix, settings = follow_advice(read_matrix, write_file(text))
    assert (settings, matrix[0].tolist()) == (expected_settings, first_row)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n0,1\n2,0", "row 2, column 2 = 1 and row 3, column 1 = 2"),
        ("0,1\n1,5", "diagonal must be zero, but row 2, column 2"),
        ("0,nan\nnan,0", "finite, but row 1, column 2"),
        (f"0,{10**400}\n{10**400},0", "finite, but row 1, column 2"),
        ("0,1,1\n1,0\n1,1,0", "row 2, column 3 is empty or missing"),
        ("0,1,1\n1,0,1,7\n1,1,0", "row 2 has 4 columns"),
        ("0,1,1\n1,,1\n1,1,0", "row 2, column 2 is empty"),
        ("0,1,1\n1,0,x\n1,1,0", "row 2, column 3 holds 'x'"),
        ("0;1.5;2,5\n1.5;0;1\n2,5;1;0", "row 1, column 2 holds '1.5'"),
        ("0,1,1\n5,0,1", "square"),
        (",a,b\nb,0,1\na,1,0", "row 2 is 'b', but its column is headed 'a'"),
        ("   1.0e+03 *\n\n  0 1.5\n 1.5 0", "MATLAB"),
        ("n/a,5,7\n5,0,1\n7,1,0", "row 1, column 1 holds 'n/a'"),
        ("0 1/2\n1/2 0", "row 1, column 2 holds '1/2'"),
        ("4 4\n1 2 1\n2 3 -1\n3 4 1\n1 4 1", "looks like an edge list"),
        ("just words\nand more words", "no row of numbers"),
    ],
)
def test_invalid_matrix_names_the_cause(write_file, content, message):
    with pytest.raises(FileError, match=message):
        read_matrix(write_file(content))


@pytest.mark.parametrize("name", ["m.npy", "m.npz", "m.xlsx"])
def test_missing_or_damaged_file_is_named(write_file, tmp_path, name):
    with pytest.raises(FileError, match=f"{name}: No such file"):
        read_matrix(tmp_path / name)
    with pytest.raises(FileError, match=f"{name}: it is not a"):
        read_matrix(write_file("nonsense", name))


def test_file_that_ends_with_an_archive_is_not_taken_for_one(write_file, tmp_path):
    """An .xls file holds its theme in that way."""
    np.save(tmp_path / "m.npy", np.eye(2)[::-1])
    np.savez_compressed(tmp_path / "large.npz", np.zeros((3700, 3700)))
    content = (tmp_path / "m.npy").read_bytes() + (tmp_path / "large.npz").read_bytes()
    assert read_matrix(write_file(content, "m.npy")).sum() == 2


def test_damaged_or_oversized_archive_is_refused(write_file, tmp_path):
    path = tmp_path / "m.npz"
    np.savez_compressed(path, np.random.default_rng(0).random((30, 30)))
    content = path.read_bytes()
    with pytest.raises(FileError, match=r"m\.npz: "):
        read_matrix(write_file(content[:100] + bytes(50) + content[150:], "m.npz"))
    np.savez_compressed(path, np.zeros((3700, 3700)))
    with pytest.raises(FileError, match="limit of 100 MiB"):
        read_matrix(path)


@pytest.mark.parametrize(
    "text",
    [
        "1.25 -2 0.5",
        "1.25\n-2\n0.5",
        "b\n1.25\n-2\n0.5",
        ",0\n0,1.25\n1,-2\n2,0.5",
        ",0\n2,0.5\n0,1.25\n1,-2\n",
        "0,1.25\n1,-2\n2,0.5",
        "a,1.25\nb,-2\nc,0.5",
    ],
)
def test_bias_is_read_as_a_row_or_a_column(write_file, text):
    assert read_bias(write_file(text), 3).tolist() == [1.25, -2, 0.5]
    with pytest.raises(FileError):
        read_bias(write_file(text), 5)


@pytest.mark.parametrize(
    "text",
    [
        "neuron,bias\nr,0.5\np,1.25\nq,-2\n",
        "R;0,5\nP;1,25\nQ;-2\n",
        "q,r,p\n-2,0.5,1.25\n",
        ",q,r,p\n0,-2,0.5,1.25\n",
        '"","x"\n"1",1.25\n"2",-2\n"3",0.5\n',
        '"x"\n1,25\n-2\n0,5\n',
        '"x"\n1,25\n-2,0\n0,5\n',
    ],
)
def test_bias_is_matched_to_named_neurons(write_file, text):
    network = read_network(write_file(NAMED_MATRIX), write_file(text, "bias.csv"))
    assert (network.names, network.bias.tolist()) == (["p", "q", "r"], [1.25, -2, 0.5])


def test_bias_is_matched_to_neurons_that_are_named_by_integers(write_file):
    matrix = write_file("id,a,b\n17,0,1\n4,1,0\n")
    network = read_network(matrix, write_file("id,bias\n4,0.5\n17,2\n", "b.csv"))
    assert network.bias.tolist() == [2, 0.5]


def test_indexed_bias_follows_a_matrix_whose_indices_are_permuted(write_file):
    matrix = write_file("2,0,5,7\n0,5,0,9\n1,7,9,0\n")
    network = read_network(matrix, write_file(",0\n0,10\n1,11\n2,12\n", "b.csv"))
    assert network.bias.tolist() == [12, 10, 11]


@pytest.mark.parametrize(
    ("text", "expected_settings", "expected"),
    [
        ("h\n1,000\n2,500\n3,250\n", {"decimal": "point"}, [1000, 2500, 3250]),
        ("1,000\n2,500\n3,250\n", {"decimal": "point"}, [1000, 2500, 3250]),
        ("0,5\n1,25\n2,75\n", {"separator": "comma"}, [5, 25, 75]),
        ("id,bias\n17,1.5\n4,-2\n30,0.5", {"skip_bias_rows": "1"}, [1.5, -2, 0.5]),
        ("0\n0.5\n-2\n3\n", {"skip_bias_rows": "1"}, [0.5, -2, 3]),
    ],
)
def test_advice_leads_to_the_bias(write_file, text, expected_settings, expected):
    network, settings = follow_advice(read_network, write_file(MATRIX), write_file(text, "b.csv"))
    assert (settings, network.bias.tolist()) == (expected_settings, expected)


def test_decimal_applies_only_where_a_file_is_ambiguous(write_file):
    bias = write_file("0,5\n1,25\n2,75\n", "b.csv")
    network = read_network(write_file(MATRIX), bias, decimal="comma")
    assert (network.matrix.tolist(), network.bias.tolist()) == (MATRIX_VALUES, [0.5, 1.25, 2.75])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p,1\nq,2\nz,3\n", "no entry named 'r'"),
        ("p,1\nq,2\nq,3\n", "no entry named 'r'"),
        ("1\n2\n3\n4\n", "3 neurons .* from row 1 on it is 4 by 1"),
        ("1\nx\n3\n", "row 2, column 1 holds 'x'"),
        ("offset,cell\n0.25,1\n-1.75,2\n3.5,3\n", "3 by 2"),
        ("bias,se\n5,0.1\n7,0.2\n2,0.1\n", "3 by 2"),
        ("101;1,5\n102;2,5\n103;-0,5\n", "3 by 2"),
        ("offset;cell\n5;1\n9;2\n7;3\n", "3 by 2"),
        ("offset;cell\n2;1\n0;2\n1;3\n", "3 by 2"),
    ],
)
def test_invalid_bias_names_the_cause(write_file, text, message):
    with pytest.raises(FileError, match=message):
        read_network(write_file(NAMED_MATRIX), write_file(text, "bias.csv"))


def test_tell_receives_what_was_left_out_and_reordered(write_file):
    notes = []
    read_bias(write_file(",0\n2,0.5\n0,1.25\n1,-2\n"), 3, tell=notes.append)
    assert notes == [
        "Left out of the bias: row 1.",
        "Column 1 of the bias was taken for names.",
        "The bias was matched to the matrix in the order of the numbers beside it.",
    ]
