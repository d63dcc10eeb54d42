import io
import itertools
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import parametrize_with_checks

from memcap.estimator import PottsPerceptron


@pytest.mark.filterwarnings("ignore:.*look continuous")
@parametrize_with_checks([PottsPerceptron()])
def test_scikit_learn_estimator_checks_pass(estimator, check):
    check(estimator)


@pytest.fixture
def cars():
    """Every combination, with a label that adds up their scores."""
    scores = {
        "price": {"high": 0, "mid": 1, "low": 2},
        "doors": {"2": 0, "4": 1, "5more": 1},
        "safety": {"low": 0, "mid": 2, "high": 3},
        "colour": {"blue": 0, "green": 0, "red": 0},
    }
    frame = pd.DataFrame(itertools.product(*scores.values()), columns=list(scores))
    total = sum(frame[site].map(score) for site, score in scores.items())
    return frame.assign(rating=np.select([total < 3, total < 5], ["bad", "fair"], "good"))


@pytest.mark.parametrize("ridge", [0.1, 3])
def test_probabilities_match_logistic_regression_with_unseen_states(cars, ridge):
    X = cars.drop(columns="rating")
    new = X.assign(price="free")
    model = PottsPerceptron(ridge).fit(X, cars.rating)
    regression = LogisticRegression(C=1 / ridge, tol=1e-10, max_iter=1000)
    pipeline = make_pipeline(OneHotEncoder(handle_unknown="ignore"), regression).fit(X, cars.rating)
    for rows in (X, new):
        np.testing.assert_allclose(
            model.predict_proba(rows), pipeline.predict_proba(rows), atol=1e-4
        )
    all_new = pd.DataFrame([["?"] * 4], columns=X.columns)
    np.testing.assert_allclose(model.predict_proba(all_new)[0], softmax(-model.thresholds_))


def test_manual_example_predicts_a_file_with_fewer_states(
    repository_root, cars, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    cars.to_csv("cars.csv", index=False)
    # pandas reads the doors of this file as integers, and those of the other as text.
    new = cars[(cars.doors != "5more") & (cars.safety != "high")]
    new.drop(columns="rating").to_csv("new-cars.csv", index=False)
    manual = (repository_root / "book" / "files.md").read_text("utf-8")
    (example,) = re.findall(r"```python\n([^`]*PottsPerceptron[^`]*)```", manual)
    names = {}
    exec(example, names)
    expected = names["model"].predict(new.drop(columns="rating"))
    assert names["ratings"].tolist() == expected.tolist()
    assert np.mean(names["ratings"] == new.rating) > 0.85


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([True, False]),
        pd.Series([2**60, 2**60 + 1]),
        pd.Series([0.5, np.nan]),
        pd.Series([1, None], dtype="Int64"),
        pd.Series([True, None], dtype="boolean"),
        pd.Series(["None", None], dtype="string"),
        pd.Series(["a", "b"], dtype="category"),
        pd.Series([(1, 2), "a"]),
        pd.to_datetime(pd.Series(["2026-01-01", None])),
    ],
    ids=lambda column: str(column.dtype),
)
@pytest.mark.parametrize("other_value", [0.5, "text"])
def test_columns_of_any_dtype_are_categories(column, other_value):
    X = pd.DataFrame({"site": column, "constant": other_value})
    model = PottsPerceptron().fit(X, ["first", "second"])
    assert model.predict(X[::-1]).tolist() == ["second", "first"]


def test_columns_in_another_order_are_refused(cars):
    X = cars.drop(columns="rating")
    with pytest.raises(ValueError, match="same order"):
        PottsPerceptron().fit(X, cars.rating).predict(X[X.columns[::-1]])


def read_column(text):
    return pd.read_csv(io.StringIO("ward\n" + text.replace(" ", "\n")))


@pytest.mark.parametrize(
    ("training", "new", "expected"),
    [
        ("01 02 07 9A", "07 01", [2, 0]),
        ("01 02 07", "07 01 9A", [2, 0, None]),
        ("True False ?", "False True", [1, 0]),
        ("TRUE FALSE", "FALSE TRUE ?", [1, 0, None]),
        ("1.50 2.0 1e3 ?", "1000 2 1.5 4", [2, 1, 0, None]),
        ("1 01 9A", "01 1 9A", [1, 0, 2]),
        ("1 2 9A", "01 9A", [None, 2]),
    ],
)
def test_value_matches_the_state_that_it_was_parsed_from(training, new, expected):
    X = read_column(training)
    model = PottsPerceptron().fit(X, np.arange(len(X)))
    unseen = pd.DataFrame({"ward": ["unseen"]})
    rows = [unseen if index is None else X.iloc[[index]] for index in expected]
    expected_probabilities = np.vstack([model.predict_proba(row) for row in rows])
    np.testing.assert_array_equal(model.predict_proba(read_column(new)), expected_probabilities)


def test_partly_parsed_column_has_one_state_for_each_text():
    model = PottsPerceptron().fit(
        pd.DataFrame({"ward": [1, 2, 3, "01", "02", "9A"]}), list("abcabd")
    )
    assert model.states_ == [["01", "02", "3", "9A"]]


def test_date_matches_its_text():
    X = pd.DataFrame({"day": ["2026-01-01", "2026-01-02"]})
    model = PottsPerceptron().fit(X.apply(pd.to_datetime), ["a", "b"])
    assert model.predict(X).tolist() == ["a", "b"]


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame, np.ndarray.tolist])
@pytest.mark.parametrize("dtypes", [(np.float32, np.float64), (np.float64, np.float32)])
def test_single_precision_matches_double(container, dtypes):
    values = np.array([[0.1], [1 / 3], [2.0], [0.5]])
    training, new = (container(values.astype(dtype)) for dtype in dtypes)
    model = PottsPerceptron().fit(training, list("abcd"))
    assert model.predict(new).tolist() == list("abcd")


@pytest.mark.parametrize(
    ("training", "new"),
    [
        (["1", "01", "9A"], [1]),
        (["True", "TRUE", "?"], [True]),
        ([0.1, 0.1 + 1e-12, 2], np.array([0.1], np.float32)),
        ([2**60, 2**60 + 1, 2], [2.0**60]),
    ],
)
def test_value_that_matches_two_states_names_its_column(training, new):
    X = pd.DataFrame({"ward": training})
    model = PottsPerceptron().fit(X, list("abc"))
    assert model.predict(X).tolist() == list("abc")
    with pytest.raises(ValueError, match="column 'ward'"):
        model.predict(pd.DataFrame({"ward": new}))


@pytest.mark.parametrize("class_count", [2, 3])
def test_coefficients_are_laid_out_as_in_logistic_regression(class_count):
    rng = np.random.default_rng(0)
    options = {"count": [2, 10, 1], "dose": [0.5, np.nan, -1], "colour": ["red", "blue"]}
    X = pd.DataFrame({name: rng.choice(values, 200) for name, values in options.items()})
    y = rng.integers(class_count, size=200)
    model = PottsPerceptron().fit(X, y)
    regression = LogisticRegression(C=2 if class_count == 2 else 1, tol=1e-10, max_iter=1000)
    pipeline = make_pipeline(OneHotEncoder(), regression).fit(X, y)
    np.testing.assert_allclose(model.coef_, regression.coef_, atol=1e-4, strict=True)
    np.testing.assert_allclose(model.intercept_, regression.intercept_, atol=1e-4, strict=True)
    expected = pipeline.decision_function(X)
    np.testing.assert_allclose(model.decision_function(X), expected, atol=1e-4, strict=True)


def test_warning_names_only_the_continuous_columns():
    rows = np.arange(400)
    X = pd.DataFrame(
        {
            "weight": rows % 40 + 0.5,
            "age": rows % 60 + 18,
            "town": rows % 100,
            "dose": rows % 5 / 10,
            "postcode": pd.Categorical(rows % 50 + 10_000),
        }
    )
    with pytest.warns(UserWarning, match="columns 'weight', 'age' look continuous"):
        PottsPerceptron().fit(X, rows % 2)


def test_masked_values_are_refused():
    masked = np.ma.masked_equal([[0], [1], [2]], 2)
    model = PottsPerceptron().fit(masked.data, [0, 1, 1])
    for call in (
        model.predict,
        lambda X: model.fit(X, [0, 1, 1]),
        lambda y: model.fit(y.data, y[:, 0]),
    ):
        with pytest.raises(ValueError, match="masked"):
            call(masked)
