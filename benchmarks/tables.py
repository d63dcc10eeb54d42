"""Labelled benchmark tables of realistic kinds: real, skewed, repetitive and long."""

import itertools
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from sklearn.datasets import load_digits

from memcap.book import protein_windows


def factorize_columns(columns):
    return np.column_stack([np.unique(column, return_inverse=True)[1] for column in columns.T])


def encode_one_hot(inputs):
    """Return a sparse matrix with a column for each state that occurs."""
    inputs = factorize_columns(inputs)
    columns = inputs + np.r_[0, np.cumsum(inputs.max(axis=0) + 1)[:-1]]
    row_pointers = np.arange(0, inputs.size + 1, inputs.shape[1], dtype=np.int32)
    return csr_array((np.ones(inputs.size), columns.ravel().astype(np.int32), row_pointers))


def label_with_teacher(inputs, class_count, noise, rng):
    """Return `inputs` and a random teacher's labels. `noise` is in field standard deviations."""
    design = encode_one_hot(inputs)
    fields = design @ rng.normal(size=(design.shape[1], class_count))
    fields -= fields.mean(axis=0)
    return inputs, (fields + noise * fields.std() * rng.gumbel(size=fields.shape)).argmax(axis=1)


def sample_zipf_inputs(p, alphabet_sizes, rng):
    """Sample `p` rows whose states follow Zipf's law at each site."""
    probabilities = [1 / np.arange(1, size + 1) ** 1.3 for size in alphabet_sizes]
    return np.column_stack([rng.choice(len(c), p, p=c / c.sum()) for c in probabilities])


def sample_clustered_inputs(p, alphabet_sizes, rng):
    """Sample `p` rows as mutations of a few prototypes, like the species in a survey."""
    inputs = sample_zipf_inputs(20, alphabet_sizes, rng)[rng.integers(20, size=p)]
    return np.where(
        rng.random(inputs.shape) < 0.12, sample_zipf_inputs(p, alphabet_sizes, rng), inputs
    )


def enumerate_tic_tac_toe_endgames():
    """Return the 958 boards on which a game can end, and whether the first player has won."""
    boards = np.array(list(itertools.product(range(3), repeat=9)))
    square = np.arange(9).reshape(3, 3)
    lines = [*square, *square.T, square.diagonal(), square[::-1].diagonal()]
    first_wins, second_wins = (
        (boards[:, lines] == player).all(axis=2).any(axis=1) for player in (1, 2)
    )
    move_difference = (boards == 1).sum(axis=1) - (boards == 2).sum(axis=1)
    is_terminal = np.where(
        second_wins,
        ~first_wins & (move_difference == 0),
        (first_wins | boards.all(axis=1)) & (move_difference == 1),
    )
    return boards[is_terminal], first_wins[is_terminal].astype(int)


def read_splice_junctions(path):
    """Read UCI's splice junctions, which are not bundled, without duplicate sequences."""
    rows = [line.replace(" ", "").split(",") for line in Path(path).read_text().splitlines()]
    labels = {letters: label for label, _, letters in rows}
    inputs = factorize_columns(np.array([list(sequence) for sequence in labels]))
    return inputs, np.unique(list(labels.values()), return_inverse=True)[1]


def generate_tables(seed):
    """Yield the family, the name, the inputs and the labels of each table."""
    rng = np.random.default_rng(seed)
    pixels, digits = load_digits(return_X_y=True)
    windows, structures, _ = protein_windows(13)
    survey_alphabet_sizes = [2] * 6 + [3, 4, 4, 4, 5, 5, 6, 6, 7, 9, 9, 9, 9, 10, 12]
    yield "real", "protein windows", windows, structures
    yield "real", "1,500 protein windows", windows[::71], structures[::71]
    yield "real", "digits, 3 levels", pixels.astype(int) // 6, digits
    yield "real", "tic-tac-toe", *enumerate_tic_tac_toe_endgames()
    for name, sample_inputs, p, alphabet_sizes, class_count, noise in [
        ("survey, exact rule", sample_clustered_inputs, 8000, survey_alphabet_sizes, 2, 0),
        ("survey, noisy", sample_zipf_inputs, 8000, survey_alphabet_sizes, 3, 0.5),
        ("votes", sample_clustered_inputs, 435, [3] * 16, 2, 0),
        ("200 towns, exact rule", sample_zipf_inputs, 3000, [200] + [2] * 25, 2, 0),
        ("600 towns, noisy", sample_zipf_inputs, 10_000, [600] + [2] * 80, 2, 0.3),
    ]:
        inputs = sample_inputs(p, alphabet_sizes, rng)
        yield "skewed", name, *label_with_teacher(inputs, class_count, noise, rng)
    for noise, kind in [(0, "exact rule"), (0.3, "noisy")]:
        inputs = np.unique(sample_zipf_inputs(10_000, [1500] + [2] * 14, rng), axis=0)
        yield "skewed", f"1,500 towns, {kind}", *label_with_teacher(inputs, 2, noise, rng)
    inputs = sample_zipf_inputs(100_000, [3] * 6, rng)
    yield "repetitive", "exact rule", *label_with_teacher(inputs, 3, 0, rng)
    duplicated_inputs = np.tile(rng.integers(2, size=(700, 200)), 2)
    yield "repetitive", "every site twice", duplicated_inputs, rng.integers(3, size=700)
    for name, q, shape, class_count in [
        ("wide", 4, (1000, 500), 3),
        ("binary", 2, (20_000, 100), 2),
        ("20 classes", 8, (10_000, 12), 20),
        ("a million rows", 4, (10**6, 20), 3),
    ]:
        inputs = rng.integers(q, size=shape)
        yield "uniform", name, *label_with_teacher(inputs, class_count, 0.5, rng)
