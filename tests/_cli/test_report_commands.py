"""`memcap run your-patterns` and `memcap run your-matrix`, end to end in a new process."""

import csv
import json
import re
import subprocess
import sys

import numpy as np
import pytest
from bs4 import BeautifulSoup

from memcap.hopfield import fixed_points, random_matrices
from tests.support import naive


def run_report(directory, name, **parameters):
    pairs = [token for key, value in parameters.items() for token in ("-p", key, str(value))]
    command = [sys.executable, "-m", "memcap", "run", name, *pairs]
    return subprocess.run(command, cwd=directory, capture_output=True, text=True)


def read_output_table(directory, name):
    with (directory / "_runs" / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_your_patterns_exports_couplings_or_a_witness_and_keeps_them_on_error(tmp_path):
    rows = [("r1", "<i>x</i>", "AA"), ("r2", "NA", "AC"), ("r3", "NA", "CA"), ("r4", "N", "GT")]
    columns = {"path": "my data.csv", "label_column": 2, "name_column": 1, "sequence_column": 3}
    (tmp_path / "my data.csv").write_text("\n".join(map(";".join, rows)))
    assert "The set is separable" in run_report(tmp_path, "your-patterns", **columns).stdout
    couplings = read_output_table(tmp_path, "your-patterns-couplings.csv")
    for _, label, letters in rows:
        scores = {
            row["class"]: -float(row["threshold"])
            for row in read_output_table(tmp_path, "your-patterns-thresholds.csv")
        }
        for row in couplings:
            scores[row["class"]] += float(row["coupling"]) * (
                letters[int(row["site"]) - 1] == row["state"]
            )
        assert max(scores, key=scores.get) == label

    rows.append(("=A1|<script>", "<i>x</i>", "CC"))
    (tmp_path / "my data.csv").write_text("\n".join(map(";".join, rows)))
    assert "not separable" in run_report(tmp_path, "your-patterns", **columns).stdout
    witness = read_output_table(tmp_path, "your-patterns-witness.csv")
    assert [row["name"] for row in witness] == ["r1", "r2", "r3", "'=A1|<script>"]
    assert not (tmp_path / "_runs" / "your-patterns-couplings.csv").exists()
    page = BeautifulSoup(
        (tmp_path / "_runs" / "your-patterns.html").read_text("utf-8"), "html.parser"
    )
    cells = [cell.text for cell in page.select("tbody tr")[-1].select("td")]
    assert cells == ["1", "5", *rows[-1][:2]]
    assert page.select("p")[0].text == "A report on my data.csv."
    linked = {link["href"] for link in page.select("a")}
    assert linked == {file.name for file in (tmp_path / "_runs").glob("your-patterns-*")}
    summary = json.loads((tmp_path / "_runs" / "your-patterns-summary.json").read_text())
    assert [summary[key] for key in ("rows", "sites", "classes", "separable")] == [5, 2, 3, False]
    assert summary["errors"] == len(read_output_table(tmp_path, "your-patterns-errors.csv")) > 0

    failure = run_report(tmp_path, "your-patterns", **columns | {"label_column": 9})
    assert failure.returncode == 1
    assert failure.stderr.startswith("memcap: my data.csv: label_column '9' is not in the header")
    assert failure.stderr.count("\n") == 1
    for parameters in ({"path": ""}, {"label_column": 2}):
        assert "memcap: path is empty" in run_report(tmp_path, "your-patterns", **parameters).stderr
    assert read_output_table(tmp_path, "your-patterns-witness.csv") == witness


def test_your_matrix_exports_fixed_points_energies_and_basins(tmp_path):
    matrix = random_matrices(1, 9, 2, rng=0)[0].astype(int)
    np.save(tmp_path / "m.npy", matrix)
    counts = naive.count_memories(matrix)
    report = run_report(tmp_path, "your-matrix", path="m.npy").stdout
    for phrase in ("{all} fixed points in all", "{distinct} distinct, of which {pairs} are pairs"):
        assert phrase.format(**counts) in report
    rows = np.array(
        [list(row.values()) for row in read_output_table(tmp_path, "your-matrix-fixed-points.csv")],
        float,
    )
    states = rows[:, 3:]
    assert sorted(states.tolist()) == naive.fixed_points(matrix)
    np.testing.assert_array_equal(rows[:, 0], -(states @ matrix * states).sum(axis=1) / 2)
    np.testing.assert_allclose(rows[:, 1].sum(), 1)


def test_your_matrix_applies_the_bias_and_the_tie_rule(tmp_path):
    matrix, bias = random_matrices(1, 8, rng=0)[0], np.arange(8) % 3 - 1
    np.save(tmp_path / "m.npy", matrix)
    np.savetxt(tmp_path / "b.txt", bias)
    report = run_report(tmp_path, "your-matrix", path="m.npy", bias="b.txt", ties="weak").stdout
    plus, weak, strict = (naive.fixed_points(matrix, bias, t) for t in ("plus", "weak", "strict"))
    assert f"{len(plus)} with plus, {len(weak)} with weak and {len(strict)} with strict" in report
    lowest = min(-(x @ matrix @ x) / 2 - bias @ x for x in np.array(weak))
    assert f"lowest energy of a fixed point is {lowest:g}." in report
    assert "random matrices" not in report
    assert len(read_output_table(tmp_path, "your-matrix-basins.csv")) == len(weak)


@pytest.mark.parametrize("recipe", [0, 1])
def test_manual_recipes_convert_an_edge_list_and_a_qubo(
    repository_root, tmp_path, monkeypatch, recipe
):
    monkeypatch.chdir(tmp_path)
    upper = np.triu(np.random.default_rng(0).integers(-9, 9, (7, 7)), 1 - recipe)
    lines = [f"{i + 1} {j + 1} {w}" for (i, j), w in np.ndenumerate(upper) if w]
    (tmp_path / "edges.txt").write_text("\n".join([f"7 {len(lines)}", *lines]))
    blocks = re.findall(
        r"```python\n(.*?)```", (repository_root / "book" / "files.md").read_text("utf-8"), re.S
    )
    exec("".join(blocks[: 1 + recipe]), {})
    full = upper + np.triu(upper, 1).T
    if recipe == 0:
        np.testing.assert_array_equal(np.load("T.npy"), full)
        return
    all_states = np.arange(128)[:, None] >> np.arange(7) & 1
    costs = [
        np.sum(y @ full * y, axis=1)
        for y in (all_states, fixed_points(np.load("T.npy"), np.load("b.npy"), ties="weak") > 0)
    ]
    assert costs[0].min() == costs[1].min()


def test_your_patterns_passes_separator_bins_and_ignore_columns_on(tmp_path):
    lines = [f"{k}.5:note {k}:{'small' if k < 20 else 'large'}" for k in range(40)]
    (tmp_path / "t.txt").write_text("\n".join(["size:notes:y", *lines]))
    parameters = {"path": "t.txt", "label_column": "y", "separator": ":", "shuffles": 50}
    output = run_report(tmp_path, "your-patterns", **parameters, ignore_columns=2, bins=2).stdout
    assert "Binned columns: size. Columns not used: notes." in output
    summary = json.loads((tmp_path / "_runs" / "your-patterns-summary.json").read_text())
    assert (summary["row_accuracy"], summary["used"]) == (1, ["size"])
    assert summary["distinct_p_value"] == 1 / 51  # No rows are equal before binning.


def test_both_reports_pass_skip_rows_and_encoding_on(tmp_path):
    rows = ["цвет;итог", "Ответ;Ответ", *["синий;да", "белый;нет"] * 10]
    (tmp_path / "t.csv").write_text("\n".join(rows), "cp1251")
    parameters = {"path": "t.csv", "label_column": 2, "header": "yes", "encoding": "cp1251"}
    output = run_report(tmp_path, "your-patterns", **parameters, skip_rows=2, shuffles=5).stdout
    assert "It has 2 classes: да (10), нет (10)." in output

    (tmp_path / "m.csv").write_text("2\nда;0;1.000\nнет;1.000;0\n", "cp1251")
    (tmp_path / "b.csv").write_text("0\n5\n7\n")
    parameters = {"path": "m.csv", "bias": "b.csv", "encoding": "cp1251", "decimal": "comma"}
    output = run_report(tmp_path, "your-matrix", **parameters, skip_rows=1, skip_bias_rows=1).stdout
    assert "from 0 to 1000. Its neurons are, in order: да, нет. The bias runs from 5 to 7" in output


def test_your_matrix_keeps_and_escapes_neuron_names(tmp_path):
    (tmp_path / "m.csv").write_text(",<i>a,神経\n<i>a,0,1\n神経,1,0\n", "utf-8-sig")
    (tmp_path / "b.csv").write_text("神経,-5\n<i>a,5\n", "utf-8-sig")
    output = run_report(tmp_path, "your-matrix", path="m.csv", bias="b.csv", starts=10).stdout
    assert "Its neurons are, in order: <i>a, 神経." in output
    assert "&lt;i&gt;a" in (tmp_path / "_runs" / "your-matrix.html").read_text("utf-8")
    (state,) = read_output_table(tmp_path, "your-matrix-fixed-points.csv")
    neurons = read_output_table(tmp_path, "your-matrix-neurons.csv")
    assert {row["name"]: state[row["column"]] for row in neurons} == {"<i>a": "1", "神経": "-1"}
