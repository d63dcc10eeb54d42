"""Generators of random tables with a known ground truth, to measure the reports' error rates."""

from typing import NamedTuple

import numpy as np


class SyntheticTable(NamedTuple):
    """A table, the sites that its labels depend on, and whether its equal rows are copies."""

    inputs: np.ndarray
    labels: np.ndarray
    true_sites: tuple[int, ...] = ()
    has_copies: bool = False
    names: list[str] | None = None


def draw_random_labels(row_count, rng):
    """Return labels of two or three classes, possibly unbalanced. Both 0 and 1 occur."""
    priors = rng.dirichlet(np.full(rng.integers(2, 4), 3))
    labels = rng.choice(len(priors), row_count, p=priors)
    labels[rng.choice(row_count, 2, replace=False)] = 0, 1
    return labels


def draw_uniform_noise(rng):
    row_count = rng.integers(20, 200)
    inputs = rng.integers(rng.integers(2, 5), size=(row_count, rng.integers(3, 7)))
    return SyntheticTable(inputs, draw_random_labels(row_count, rng))


def draw_skewed_noise(rng):
    """Return a table in which a few inputs are common and most are rare, as in a survey."""
    row_count = rng.integers(50, 400)
    inputs = np.minimum(rng.zipf(2.5, (row_count, 4)), 6)
    return SyntheticTable(inputs, draw_random_labels(row_count, rng))


def draw_noise_with_few_inputs(rng):
    row_count = rng.integers(50, 600)
    inputs = rng.integers(rng.integers(2, 4), size=(row_count, rng.integers(1, 4)))
    return SyntheticTable(inputs, draw_random_labels(row_count, rng))


def draw_noise_with_many_states(rng):
    row_count = rng.integers(150, 400)
    return SyntheticTable(rng.integers(60, size=(row_count, 4)), draw_random_labels(row_count, rng))


def draw_copied_noise(rng):
    """Return a table in which every row occurs two to five times."""
    row_count = rng.integers(20, 80)
    return _draw_copies(row_count, rng.integers(2, 6), rng)


def draw_unevenly_copied_noise(rng):
    """Return a table in which most rows occur once, and a few occur dozens of times."""
    row_count = rng.integers(20, 80)
    return _draw_copies(row_count, np.minimum(rng.zipf(1.7, row_count), 60), rng)


def _draw_copies(row_count, copy_counts, rng):
    rows = np.repeat(np.arange(row_count), copy_counts)
    inputs = rng.integers(4, size=(row_count, 6))
    return SyntheticTable(inputs[rows], draw_random_labels(row_count, rng)[rows], has_copies=True)


def draw_majority_rule(rng):
    """Label each row by the majority of three binary sites, beside up to two of noise."""
    inputs = rng.integers(2, size=(rng.integers(200, 600), rng.integers(3, 6)))
    return SyntheticTable(inputs, inputs[:, :3].sum(axis=1) >= 2, true_sites=(0, 1, 2))


def draw_one_true_site(rng):
    """Label each row by site 0, with 20% label noise. The others are noise with 60 states."""
    inputs = rng.integers([2, 60, 60, 60], size=(500, 4))
    is_flipped = rng.random(500) < 0.2
    return SyntheticTable(inputs, inputs[:, 0] ^ is_flipped, true_sites=(0,))


def draw_redundant_site(rng):
    """Label each row by site 0, with 10% label noise. Site 1 is a noisy copy of site 0."""
    inputs = rng.integers([2, 2, 9, 9], size=(400, 4))
    inputs[:, 1] = inputs[:, 0] ^ (rng.random(400) < 0.2)
    is_flipped = rng.random(400) < 0.1
    return SyntheticTable(inputs, inputs[:, 0] ^ is_flipped, true_sites=(0,))


def draw_one_conflicting_pair(rng):
    """Return random labels far below capacity, with one input repeated under the other label."""
    inputs = rng.integers(3, size=(16, 14))
    labels = rng.integers(2, size=16)
    inputs[-1] = inputs[0]
    labels[-1] = 1 - labels[0]
    return SyntheticTable(inputs, labels)


# For each design, a function of a generator that returns the number of visits of each patient.
VISIT_COUNTS = {
    "equal": lambda rng: np.full(30, 5),
    "unequal": lambda rng: rng.choice([1, 2, 5, 12], 30),
    "all different": lambda rng: np.arange(1, 21),
}
LABEL_MODELS = ("constant", "independent", "patient prior", "drifting", "set by visit count")


def draw_patients(rng, visits="equal", label_model="constant", agreement=None):
    """Return a table with one row for each visit, named by patient.

    The eight sites drift between a patient's visits, independently of the labels. If `agreement`
    is given, site 0 instead equals the label with that probability at each visit.
    """
    visit_counts = VISIT_COUNTS[visits](rng)
    patients = np.repeat(np.arange(len(visit_counts)), visit_counts)
    inputs = _draw_markov_chains(patients, rng.integers(4, size=(len(patients), 8)), 0.85, rng)
    labels = _draw_visit_labels(patients, visit_counts, label_model, rng).astype(int)
    names = [f"patient {patient}" for patient in patients]
    if agreement is None:
        return SyntheticTable(inputs, labels, names=names)
    inputs[:, 0] = labels ^ (rng.random(len(labels)) > agreement)
    return SyntheticTable(inputs, labels, true_sites=(0,), names=names)


def _draw_visit_labels(patients, visit_counts, label_model, rng):
    uniforms = rng.random(len(patients))
    if label_model == "constant":
        return (rng.random(len(visit_counts)) < 0.5)[patients]
    if label_model == "independent":
        return uniforms < 0.3
    if label_model == "patient prior":
        return uniforms < rng.random(len(visit_counts))[patients]
    if label_model == "drifting":
        return _draw_markov_chains(patients, uniforms < 0.5, 0.7, rng)
    assert label_model == "set by visit count"
    # The patients with the most visits are the ill ones.
    scores = visit_counts + rng.random(len(visit_counts))
    return (scores > np.median(scores))[patients]


def _draw_markov_chains(patients, values, persistence, rng):
    """Replace each of `values` by the patient's previous one, with probability `persistence`."""
    is_kept = rng.random(values.shape) < persistence
    for row in np.flatnonzero(np.diff(patients) == 0) + 1:
        values[row] = np.where(is_kept[row], values[row - 1], values[row])
    return values
