"""The Potts perceptron as a scikit-learn classifier."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from memcap._utils.exceptions import InputError
from memcap._utils.formatting import format_truncated_list
from memcap._utils.state_encoder import StateEncoder
from memcap._utils.type_aliases import FloatArray
from memcap._utils.validation import reject_masked_values
from memcap.potts import fields, fit


class PottsPerceptron(ClassifierMixin, BaseEstimator):
    """Classify rows of categories with the couplings that :func:`memcap.potts.fit` finds.

    Each column of X is a site, and each of its values a state. They may be of any type, and have
    no order, so bin a measurement first: `fit` warns of a column that looks continuous. A state
    that was not seen in training adds nothing to any field.

    2, 2.0 and "2" are one state, and so are None, NaN and "". pandas infers each column's type from
    one file alone, so a value also matches the state that it could have been parsed from: 1 matches
    "01", True matches "TRUE", and a float32 matches the float64 that rounds to it, and the other
    way round. If it matches two states, a ValueError names the column.

    Parameters
    ----------
    ridge : float
        As in `fit`. A larger one makes the couplings smaller.

    Attributes
    ----------
    classes_ : array of shape (q_out,)
    states_ : list of lists of str
        The states that were seen at each site, in the order of `OneHotEncoder`.
    coef_ : array of shape (q_out, state_count), or (1, state_count) for two classes
        What each state adds to `decision_function`, as in `LogisticRegression` on one-hot columns.
        The columns are the `states_` of each site in turn.
    intercept_ : array of shape (q_out,), or (1,) for two classes
    couplings_ : array of shape (n, q_out, q)
        As in `Fit`. `couplings_[j, k, s]` is for `classes_[k]` and `states_[j][s]`. Past the end
        of `states_[j]` it is zero. q is one more than the most states at a site, and a state adds
        q times its coupling to the field.
    thresholds_ : array of shape (q_out,)
        As in `Fit`.

    Examples
    --------
    >>> from memcap.estimator import PottsPerceptron
    >>> X = [["red", 2], ["red", 4], ["blue", 2], ["blue", 4]]
    >>> model = PottsPerceptron().fit(X, ["stop", "stop", "go", "go"])
    >>> model.predict([["blue", 6], ["red", 2]]).tolist()
    ['go', 'stop']
    """

    def __init__(self, ridge: float = 1.0) -> None:
        self.ridge = ridge

    def fit(self, X: ArrayLike, y: ArrayLike) -> PottsPerceptron:
        """Find the couplings for the rows of X, an array or a DataFrame, and their labels y."""
        columns = self._split_columns(X, y=y)
        classes, labels = _encode_labels(y)
        check_consistent_length(columns[0], labels)
        names = getattr(self, "feature_names_in_", range(len(columns)))
        encoders = [StateEncoder(repr(name)) for name in names]
        inputs = np.array(list(map(StateEncoder.fit_transform, encoders, columns))).T
        _warn_of_continuous_columns(encoders, columns)
        # One more state, which no row has, stands for all that were not seen.
        q = max(len(encoder.states) for encoder in encoders) + 1
        result = fit(inputs, labels, q=q, q_out=len(classes), ridge=self.ridge)

        self._encoders = encoders
        self.classes_ = classes
        self.states_ = [encoder.states for encoder in encoders]
        self.couplings_ = result.couplings
        self.thresholds_ = result.thresholds
        by_site = zip(result.couplings, self.states_, strict=True)
        coefficients = q * np.hstack([site[:, : len(states)] for site, states in by_site])
        self.coef_ = _subtract_rows_if_two_classes(coefficients)
        self.intercept_ = _subtract_rows_if_two_classes(-result.thresholds)
        return self

    def decision_function(self, X: ArrayLike) -> FloatArray:
        """Return the fields less the thresholds, of shape (p, q_out).

        For two classes it is the second's less the first's, of shape (p,).
        """
        scores = self._compute_scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the class with the largest field, less its threshold, for each row."""
        class_indices = self._compute_scores(X).argmax(axis=1)
        return self.classes_[class_indices]

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """Return the probability of each of the `classes_` under rule (2), for each row."""
        return softmax(self._compute_scores(X), axis=1)

    def _compute_scores(self, X: ArrayLike) -> FloatArray:
        check_is_fitted(self, "couplings_")
        columns = self._split_columns(X, reset=False)
        inputs = np.array(list(map(StateEncoder.transform, self._encoders, columns))).T
        return fields(self.couplings_, inputs) - self.thresholds_

    def _split_columns(self, X: Any, **validation: Any) -> list[Any]:
        """Validate X, and return its columns, each in its own dtype."""
        reject_masked_values("X", X)
        if isinstance(X, pd.DataFrame) and not X.empty:
            columns = [column for _, column in X.items()]
        else:
            # NumPy would convert the values of a list to one type, such as str.
            dtype = None if isinstance(X, np.ndarray) else object
            array = check_array(X, dtype=dtype, ensure_all_finite=False, order="F", estimator=self)
            columns = list(array.T)
        validate_data(self, X, skip_check_array=True, **validation)
        return columns

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        tags.input_tags.string = True
        tags.input_tags.allow_nan = True
        return tags


def _encode_labels(y: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the sorted classes, and the index of each label among them."""
    reject_masked_values("y", y)
    labels, classes = pd.factorize(column_or_1d(y, warn=True), sort=True)
    if labels.min(initial=0) < 0:
        raise InputError(f"y has a missing value (NaN) at index {labels.argmin()}")
    # The distinct values decide the type of target. Repeating them spares a warning of too many.
    check_classification_targets(check_array(classes.repeat(2), dtype=None, ensure_2d=False))
    if len(classes) < 2:
        raise InputError(f"y has only one class, {classes[0]}, so there is nothing to separate")
    return classes, labels


def _subtract_rows_if_two_classes(by_class: FloatArray) -> FloatArray:
    """For two classes, return the second's entry less the first's, as scikit-learn does."""
    return np.diff(by_class, axis=0) if len(by_class) == 2 else by_class


def _warn_of_continuous_columns(encoders: list[StateEncoder], columns: list[Any]) -> None:
    names = [
        encoder.column_name
        for encoder, column in zip(encoders, columns, strict=True)
        if column.dtype.name != "category" and encoder.is_continuous(len(column))
    ]
    if names:
        warnings.warn(
            f"the columns {format_truncated_list(names)} look continuous, but states have no "
            "order; bin them, as pandas.qcut does, or use the dtype category if they hold codes",
            stacklevel=3,
        )
