"""The estimator against scikit-learn, and the readers against pandas and NumPy, at one thread."""

import tempfile
from collections import defaultdict
from pathlib import Path

import numba
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from threadpoolctl import threadpool_limits
from timing import measure_best_time, print_header, print_ratio_summary, print_row

from memcap.estimator import PottsPerceptron
from memcap.files import read_matrix, read_patterns

SHAPES = [(200, 10), (2_000, 300), (80_000, 5), (80_000, 30)]
NEURON_COUNTS = [20, 700]
WORDS = np.array(["never", "rarely", "now and then", "often", "always"], object)


def generate_tables(rng):
    """Yield a kind of column, X and y. Each of three classes has noisy additive scores."""
    for row_count, site_count in SHAPES:
        codes = rng.integers(len(WORDS), size=(row_count, site_count))
        weights = rng.normal(size=(site_count, len(WORDS), 3)) / np.sqrt(site_count)
        scores = weights[np.arange(site_count), codes].sum(axis=1)
        labels = np.argmax(2 * scores + rng.gumbel(size=scores.shape), axis=1)
        titles = [f"x{site}" for site in range(site_count)]
        text = pd.DataFrame(WORDS[codes], columns=titles)
        yield "integer array", codes, labels
        yield "integer", pd.DataFrame(codes, columns=titles), labels
        yield "text", text, WORDS[labels]
        yield "categorical", text.astype("category"), WORDS[labels]


def factorize_columns(frame):
    return np.column_stack([pd.factorize(column, sort=True)[0] for _, column in frame.items()])


def read_with_pandas(path):
    return factorize_columns(pd.read_csv(path))


def time_table_calls(kind, X, y, path):
    """Yield each call's name, our seconds and the peer's, with the results compared."""
    pipeline = make_pipeline(OneHotEncoder(), LogisticRegression())
    seconds, model = measure_best_time(PottsPerceptron().fit, X, y)
    peer_seconds, _ = measure_best_time(pipeline.fit, X, y)
    yield "fit", seconds, peer_seconds

    seconds, predictions = measure_best_time(model.predict, X)
    peer_seconds, expected = measure_best_time(pipeline.predict, X)
    assert np.mean(predictions == expected) > 0.98  # The peer stops at a loose tolerance.
    yield "predict", seconds, peer_seconds

    if kind in ("integer", "text"):
        X.assign(y=y).to_csv(path, index=False)
        seconds, data = measure_best_time(read_patterns, path, "y")
        peer_seconds, expected = measure_best_time(read_with_pandas, path)
        np.testing.assert_array_equal(np.column_stack([data.inputs, data.labels]), expected)
        yield "read_patterns, file", seconds, peer_seconds
    if kind != "integer array":
        frame = X.assign(y=y)
        seconds, data = measure_best_time(read_patterns, frame, "y")
        peer_seconds, expected = measure_best_time(factorize_columns, frame)
        np.testing.assert_array_equal(np.column_stack([data.inputs, data.labels]), expected)
        yield "read_patterns, DataFrame", seconds, peer_seconds


def time_calls(path):
    """Yield each call's name, the kind of input, its shape, our seconds and the peer's."""
    rng = np.random.default_rng(1)
    for kind, X, y in generate_tables(rng):
        for call, *seconds in time_table_calls(kind, X, y, path):
            yield call, kind, X.shape, *seconds
    for n in NEURON_COUNTS:
        upper = np.triu(10 * rng.normal(size=(n, n)), 1)
        for kind, number_format in [("integer", "%d"), ("2 decimals", "%.2f"), ("double", "%.18e")]:
            np.savetxt(path, upper + upper.T, number_format)
            seconds, matrix = measure_best_time(read_matrix, path)
            peer_seconds, expected = measure_best_time(np.loadtxt, path)
            np.testing.assert_array_equal(matrix, expected)
            yield "read_matrix", kind, (n, n), seconds, peer_seconds


def main(directory):
    ratios = defaultdict(list)
    print_header("call", "columns", "shape", "memcap, ms", "peer, ms", "ratio")
    for call, kind, shape, seconds, peer_seconds in time_calls(Path(directory, "table.csv")):
        ratio = peer_seconds / seconds
        ratios[call].append(ratio)
        times = f"{1e3 * seconds:,.1f}", f"{1e3 * peer_seconds:,.1f}"
        print_row(call, kind, "{:,} × {}".format(*shape), *times, f"{ratio:.2f}")
    print_ratio_summary(ratios)


if __name__ == "__main__":
    numba.set_num_threads(1)
    with threadpool_limits(1), tempfile.TemporaryDirectory() as temporary_directory:
        main(temporary_directory)
