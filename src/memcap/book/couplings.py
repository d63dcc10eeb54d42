"""A heat map of a perceptron's couplings, by site and state."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from memcap._utils.validation import validate_array
from memcap.book.figures import new_figure
from memcap.book.tick_labels import NameKey

# Limits that keep the labels legible in a figure as wide as the text.
_MAX_ROWS = 22
_MAX_CLASSES = 10
_MAX_GRIDS = 4
_MAX_GRID_SITES = 100
_MAX_SIDE_BY_SIDE_SITES = 60
_MAX_SITE_TICKS = 15
# Fewer sites than this read better as a list of states.
_MIN_GRID_SITES = 7
# Grids with a larger alphabet than this are too tall to stack.
_MAX_STACKED_ALPHABET_SIZE = 8


def draw_couplings(
    votes: Any, inputs: Any, sites: list[str], states: list[list[str]], classes: list[str]
) -> tuple[Figure, str]:
    """Return a heat map of `votes`, and plain text on what it omits or truncates.

    Sites that share an alphabet get a grid for each class. Other tables get one row for each of
    the states that contribute most to the fields.

    Parameters
    ----------
    votes : array of shape (site_count, class_count, q)
        What each state of each site adds to each class's field.
    inputs : integer array of shape (p, site_count)
        The patterns, which give the frequency of each state.
    sites, states, classes : lists
        The names of the sites, of each site's states, and of the classes.
    """
    votes = validate_array("votes", votes)
    inputs = validate_array("inputs", inputs)
    key = NameKey()
    if _can_draw_heat_map_per_class(states, classes):
        figure, notes = _draw_heat_map_for_each_class(votes, sites, states, classes, key)
    else:
        figure, notes = _draw_strongest_couplings(votes, inputs, sites, states, classes, key)
    panels = figure.axes
    figure.colorbar(panels[-1].images[0], ax=panels, label="added to the field", aspect=30)
    return figure, " ".join(notes + key.sentences())


def _can_draw_heat_map_per_class(states: list[list[str]], classes: list[str]) -> bool:
    """Return True if the sites share a small alphabet, and one grid for each class is legible."""
    alphabet = set().union(*states)
    filled_cell_count = sum(len(site_states) for site_states in states)
    return (
        2 * filled_cell_count >= len(alphabet) * len(states)
        and len(alphabet) <= _MAX_ROWS
        and _MIN_GRID_SITES <= len(states) <= _MAX_GRID_SITES
        and len(classes) <= _MAX_GRIDS
    )


def _get_colour_scale(votes: Any) -> dict[str, Any]:
    max_magnitude = np.abs(votes).max() or 1
    return {"cmap": "RdBu", "vmin": -max_magnitude, "vmax": max_magnitude}


def _draw_heat_map_for_each_class(
    votes: Any, sites: list[str], states: list[list[str]], classes: list[str], key: NameKey
) -> tuple[Figure, list[str]]:
    alphabet = sorted(set().union(*states))
    grids = np.full((len(classes), len(alphabet), len(sites)), np.nan)
    for site, site_states in enumerate(states):
        row_indices = [alphabet.index(state) for state in site_states]
        grids[:, row_indices, site] = votes[site, :, : len(site_states)]

    shown_classes = list(range(len(classes)))
    notes = []
    if len(classes) == 2:
        shown_classes = [1]
        notes.append("The other class has the opposite couplings.")
    is_narrow = len(sites) * len(shown_classes) <= _MAX_SIDE_BY_SIDE_SITES
    if is_narrow and len(alphabet) > _MAX_STACKED_ALPHABET_SIZE:
        row_count, column_count = 1, len(shown_classes)
    else:
        row_count, column_count = len(shown_classes), 1
    height = 0.9 + row_count * (0.45 + 0.19 * len(alphabet))
    figure, panels = new_figure(
        row_count, column_count, height=height, sharex=True, sharey=True, squeeze=False
    )

    step = math.ceil(len(sites) * column_count / _MAX_SITE_TICKS)
    ticks = range(0, len(sites), step)
    for axes, k in zip(panels.flat, shown_classes, strict=True):
        axes.imshow(grids[k], aspect="auto", **_get_colour_scale(votes))
        axes.set_title(key.label(classes[k]), parse_math=False)
        key.set_ticks(axes.xaxis, ticks, [sites[site] for site in ticks])
        key.set_ticks(axes.yaxis, range(len(alphabet)), alphabet)
    figure.supxlabel("site", fontsize="medium")
    return figure, notes


def _draw_strongest_couplings(
    votes: Any,
    inputs: Any,
    sites: list[str],
    states: list[list[str]],
    classes: list[str],
    key: NameKey,
) -> tuple[Figure, list[str]]:
    counts = np.array([np.bincount(column, minlength=votes.shape[2]) for column in inputs.T])
    site_indices, state_indices = np.nonzero(counts)
    state_count = len(site_indices)
    strengths = counts[site_indices, state_indices] * np.sum(
        votes[site_indices, :, state_indices] ** 2, axis=1
    )
    # Rounding keeps the order of states with equal strengths stable.
    strength_order = np.argsort(-strengths.round(6), kind="stable")
    selected = np.sort(strength_order[:_MAX_ROWS])
    site_indices = site_indices[selected]
    state_indices = state_indices[selected]

    figure, axes = new_figure(height=1.8 + 0.21 * len(selected))
    grid = votes[site_indices, :_MAX_CLASSES, state_indices]
    axes.imshow(grid, aspect="auto", **_get_colour_scale(votes))
    labels = [
        f"{key.label(sites[site])}: {key.label(states[site][state])}"
        for site, state in zip(site_indices, state_indices, strict=True)
    ]
    axes.set_yticks(range(len(labels)), labels, parse_math=False, fontsize=10)
    key.set_ticks(axes.xaxis, range(grid.shape[1]), classes[:_MAX_CLASSES])
    axes.set_xlabel("class")

    notes = []
    if state_count > len(selected):
        notes.append(f"These are the {len(selected)} strongest of {state_count:,} states.")
    if len(classes) > _MAX_CLASSES:
        notes.append(f"These are {_MAX_CLASSES} of {len(classes):,} classes.")
    return figure, notes
