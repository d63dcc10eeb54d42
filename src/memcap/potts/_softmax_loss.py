"""The loss that rule (2) defines, in unknowns on which a library's optimiser converges quickly.

An array of *weights* has a column for each feature of `OneHotMatrix`, of which the last is the
bias. The optimiser's *unknowns* become weights in three steps:

1. They are scaled, so that the loss has about the same curvature along each.
2. They are put in the gauge (8)-(9). That changes no probability, and it removes the directions
   along which only the ridge changes, where the optimiser would converge slowly.
3. They are centred, so that a feature's weight leaves the mean field to the bias.
"""

import numpy as np

from memcap._utils.jit import jit_kernel
from memcap._utils.type_aliases import FloatArray, IntArray
from memcap.potts._one_hot import OneHotMatrix

# Odds are kept below e^200, and a running product of odds is reset above 1e200, so that their
# product stays below the largest double.
_MAX_LOG_ODDS = 200.0
_MAX_ODDS_PRODUCT = 1e200


class SoftmaxLoss:
    """The sum over patterns of -ln softmax(fields)[label], plus the ridge. Every class occurs."""

    def __init__(self, one_hot: OneHotMatrix, labels: IntArray, ridge: float) -> None:
        self._one_hot = one_hot
        self._labels = labels
        self._ridge = ridge
        p = len(labels)
        self._frequencies = one_hot.counts / p
        self._priors = np.bincount(labels) / p
        # At the start the probabilities are the priors, and each pattern adds this Hessian in its
        # fields. It is flat along their sum. The unknowns have a row for each other eigenvector.
        hessian = np.diag(self._priors) - np.outer(self._priors, self._priors)
        eigenvalues, eigenvectors = np.linalg.eigh(hessian)
        self._contrasts = eigenvectors.T[1:]
        curvatures = np.outer(eigenvalues[1:], np.append(one_hot.counts, p))
        curvatures[:, :-1] += ridge
        self._scales = 1 / np.sqrt(curvatures)
        # Only differences of fields matter, so we compute each class's less class 0's.
        self._to_differences = self._contrasts.T[1:] - self._contrasts.T[0]
        # Allocating this at each step would cost as much as the step.
        self._work_array = np.empty((len(self._priors), p))

    def compute_initial_parameters(self) -> FloatArray:
        """Return the optimal unknowns with zero couplings, which predict the class priors."""
        unknowns = np.zeros(self._scales.shape)
        unknowns[:, -1] = self._contrasts @ np.log(self._priors) / self._scales[:, -1]
        return unknowns.ravel()

    def to_weights(self, unknowns: FloatArray) -> FloatArray:
        """Return the weights of `unknowns`, of shape (class_count, feature_count)."""
        return self._contrasts.T @ self._compute_contrast_weights(unknowns)

    def __call__(self, unknowns: FloatArray) -> tuple[float, FloatArray]:
        """Return the loss and its gradient."""
        weights = self._compute_contrast_weights(unknowns)
        fields = residuals = self._work_array
        fields[0] = 0
        self._one_hot.matvec(self._to_differences @ weights, fields[1:])
        loss = _compute_loss_and_residuals(fields, self._labels)
        gradient = self._to_differences.T @ self._one_hot.rmatvec(residuals[1:])
        penalty = _regularize_and_scale_gradient(
            gradient, weights, self._ridge, self._frequencies, self._scales
        )
        return loss + penalty, gradient.ravel()

    def _compute_contrast_weights(self, unknowns: FloatArray) -> FloatArray:
        weights = unknowns.reshape(self._scales.shape) * self._scales
        _fix_gauge_and_center(weights, self._one_hot.site_offsets, self._frequencies)
        return weights


@jit_kernel
def _fix_gauge_and_center(
    weights: FloatArray, site_offsets: IntArray, frequencies: FloatArray
) -> None:
    """Apply steps 2 and 3 of the module docstring to `weights`, in place.

    Parameters
    ----------
    weights : (class_count - 1, feature_count)
    site_offsets : (n + 1,)
        As in `OneHotMatrix`.
    frequencies : (feature_count - 1,)
        The proportion of patterns that have each feature.
    """
    for row in weights:
        mean_field = 0.0
        for site in range(len(site_offsets) - 1):
            features = range(site_offsets[site], site_offsets[site + 1])
            total = 0.0
            for feature in features:
                total += row[feature]
            mean = total / len(features)
            for feature in features:
                row[feature] -= mean
                mean_field += frequencies[feature] * row[feature]
        row[-1] -= mean_field


@jit_kernel(error_model="numpy")
def _compute_loss_and_residuals(values: FloatArray, labels: IntArray) -> float:
    """Replace each field by its probability, less 1 for the label. Return the loss.

    `values` has shape (class_count, p), and `labels` (p,).
    """
    class_count, p = values.shape
    loss = 0.0
    product = 1.0
    for pattern in range(p):
        label = np.uint64(labels[pattern])
        label_field = values[label, pattern]
        max_field = label_field
        for k in range(class_count):
            max_field = max(max_field, values[k, pattern])
        # Odds against the label save one exponential. Should they overflow, take them against the
        # largest field.
        reference = label_field
        label_odds = 1.0
        if max_field - label_field > _MAX_LOG_ODDS:
            reference = max_field
            label_odds = np.exp(label_field - max_field)
            loss += max_field - label_field

        other_odds = 0.0
        for k in range(class_count - 1):
            other_class = np.uint64(k + (k >= labels[pattern]))  # This skips the label.
            odds = np.exp(values[other_class, pattern] - reference)
            values[other_class, pattern] = odds
            other_odds += odds
        values[label, pattern] = -other_odds  # Probability - 1 is minus the others' sum.
        total_odds = label_odds + other_odds
        normaliser = 1 / total_odds
        for k in range(class_count):
            values[k, pattern] *= normaliser

        # The rest of the loss is ln(total_odds). One logarithm serves for many patterns.
        product *= total_odds
        if product > _MAX_ODDS_PRODUCT:
            loss += np.log(product)
            product = 1.0
    return loss + np.log(product)


@jit_kernel
def _regularize_and_scale_gradient(
    gradient: FloatArray,
    weights: FloatArray,
    ridge: float,
    frequencies: FloatArray,
    scales: FloatArray,
) -> float:
    """Add the ridge to a gradient on the weights, and make it one on the unknowns, in place.

    Return the ridge's penalty. Step 2 needs no adjoint, since each site's sum is then zero.

    Parameters
    ----------
    gradient, weights, scales : (class_count - 1, feature_count)
        `scales` holds the factors of step 1.
    frequencies : (feature_count - 1,)
        The proportion of patterns that have each feature.
    """
    squared_norm = 0.0
    for k in range(len(weights)):
        bias_gradient = gradient[k, -1]
        for feature in range(len(frequencies)):
            gradient[k, feature] += (
                ridge * weights[k, feature] - frequencies[feature] * bias_gradient
            )
            gradient[k, feature] *= scales[k, feature]
            squared_norm += weights[k, feature] ** 2
        gradient[k, -1] *= scales[k, -1]
    return ridge * squared_norm / 2
