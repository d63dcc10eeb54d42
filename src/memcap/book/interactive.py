"""Figures with a slider, which work in a browser with no kernel. `interactive.js` draws them."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from memcap._utils.validation import validate_array

# Not Plotly's own type, so that JupyterLab shows the static picture at its proper size.
PLOTLY_MIME_TYPE = "application/vnd.memcap.plotly+json"


class Frame(NamedTuple):
    """One position of the slider.

    Attributes
    ----------
    value : str
        The label of this position.
    reading : str
        The sentence under the slider.
    data : list
        (x, y) for each of the `moving` traces.
    """

    value: str
    reading: str
    data: list[tuple[Any, Any]]


def _round_for_json(values: Any) -> list[float]:
    # Few digits keep the notebook small, and the same on every machine.
    rounded = (
        np.round(validate_array("plotted data", values, float), 7) + 0
    )  # Adding 0 turns -0 into 0.
    return [float(f"{value:.4g}") for value in rounded]


def with_slider(
    name: str,
    frames: list[Frame],
    start: int,
    moving: list[Any],
    still: list[Any],
    alt: str = "",
    **layout: Any,
) -> dict[str, Any]:
    """Return a Plotly figure with a slider, for the `movable` argument of `show`.

    Parameters
    ----------
    name : str
        The label of the slider.
    frames : list of Frame
        One for each position of the slider.
    start : int
        The index of the initial frame.
    moving, still : lists of Plotly traces
        The traces that take their data from the selected frame, and those that keep their own.
    alt : str
        Alternative text, if that of the static figure would not describe this one.
    layout
        Keyword arguments for Plotly's `update_layout`.
    """
    import plotly.graph_objects as go

    for trace in still:
        trace.update(x=_round_for_json(trace.x), y=_round_for_json(trace.y))
    figure = go.Figure([*still, *moving]).update_layout(
        plot_bgcolor="white",
        legend={"x": 1, "y": 1, "xanchor": "right", "bgcolor": "rgba(0,0,0,0)"},
        margin={"l": 58, "r": 12, "t": 12, "b": 54},
        font={"size": 14, "color": "#222", "family": "sans-serif"},
        dragmode=False,
    )
    figure.update_xaxes(showline=True, linecolor="#222", ticks="outside")
    figure.update_yaxes(showline=True, linecolor="#222", ticks="outside")
    content = figure.update_layout(**layout).to_plotly_json()
    del content["layout"]["template"]  # It is large, and changes with Plotly's version.
    positions = [
        {
            "value": frame.value,
            "reading": frame.reading,
            "x": [_round_for_json(x) for x, _ in frame.data],
            "y": [_round_for_json(y) for _, y in frame.data],
        }
        for frame in frames
    ]
    moving_indices = list(range(len(still), len(still) + len(moving)))
    return dict(
        content, name=name, alt=alt, positions=positions, start=start, moving=moving_indices
    )
