"""The shared style of the book's figures, and their display."""

from __future__ import annotations

import base64
import io
from typing import Any

import matplotlib as mpl
import numpy as np
from cycler import cycler
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from memcap._utils.validation import reject_masked_values, validate_array
from memcap.book.interactive import PLOTLY_MIME_TYPE
from memcap.stats import Estimate

# Okabe and Ito's palette for colour-blind readers, without the yellow, which is too pale for text.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
GREY = "#595959"
EXACT = COLOURS[0]
PUBLISHED = COLOURS[1]
MARKERS = "os^Dv"

# A page shows an inch as 100 pixels, and the PNG has twice that for high-density screens.
_WIDTH_INCHES = 6.4
_HALF_WIDTH_INCHES = 3.9
_PIXELS_PER_INCH = 100
_DOTS_PER_INCH = 200
_RC_PARAMS: Any = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": "medium",
    "errorbar.capsize": 2,
    "font.size": 11.5,
    "image.cmap": "cividis",
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
}


def new_figure(
    rows: int = 1, columns: int = 1, *, height: float = 3.8, half: bool = False, **options: Any
) -> Any:
    """Return a figure and its axes, as wide as the text or `half` that, so font sizes match."""
    mpl.rcParams.update(_RC_PARAMS)
    width = _HALF_WIDTH_INCHES if half else _WIDTH_INCHES
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def label(
    axes: Axes, text: str, x: float, y: float, colour: str = GREY, side: str = "right"
) -> None:
    """Write a curve's name next to one of its points. `side` is e.g. "above" or "below left"."""
    # The offset is in points, and the text is aligned so that it extends away from the curve.
    dx, horizontal = 0, "center"
    if "right" in side:
        dx, horizontal = 6, "left"
    elif "left" in side:
        dx, horizontal = -6, "right"
    dy, vertical = 0, "center"
    if "above" in side:
        dy, vertical = 4, "bottom"
    elif "below" in side:
        dy, vertical = -4, "top"
    axes.annotate(
        text,
        (x, y),
        xytext=(dx, dy),
        textcoords="offset points",
        color=colour,
        ha=horizontal,
        va=vertical,
        annotation_clip=False,
    )


def dots(
    axes: Axes, x: Any, estimates: Estimate, colour: str, marker: str = "o", **style: Any
) -> None:
    """Plot `estimates` against `x`, of the same length, with bars of one standard error."""
    reject_masked_values("x", x)
    axes.errorbar(x, estimates.value, estimates.error, fmt=marker, color=colour, **style)


def draw_signs(axes: Axes, signs: Any, title: str = "") -> None:
    """Draw an array as squares: blue for +1, orange for -1, and blank for 0."""
    reject_masked_values("signs", signs)
    colormap = ListedColormap([COLOURS[4], "white", COLOURS[0]])
    axes.pcolormesh(signs, cmap=colormap, vmin=-1, vmax=1, edgecolors="white", linewidth=0.6)
    axes.set(xticks=[], yticks=[], aspect="equal", frame_on=False, title=title)
    axes.invert_yaxis()


def draw_picture(axes: Axes, pixels: Any, levels: int, title: str = "") -> None:
    """Draw a square picture, given row by row, whose grey levels run from 0 to `levels` - 1."""
    side = round(len(pixels) ** 0.5)
    image = validate_array("pixels", pixels).reshape(side, side)
    axes.imshow(image, cmap="Greys", vmin=0, vmax=levels - 1)
    axes.set(xticks=[], yticks=[])
    axes.set_title(title, loc="center")
    axes.spines[:].set(visible=True, color="0.7")


def show(
    figure: Figure, *, caption: str, alt: str, movable: Any = None, quote_as: str = ""
) -> None:
    """Show a figure with its Markdown caption, and the alternative text `alt`.

    `movable`, from `with_slider`, replaces the figure on a screen. With `quote_as`, the pages
    that run no code can show the figure as `{{ that_name }}`.
    """
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=_DOTS_PER_INCH, metadata={"Software": None})
    mime_bundle = {
        "image/png": base64.b64encode(png.getvalue()).decode(),
        "text/plain": f"{alt} [checksum of the data: {_compute_plotted_data_checksum(figure):.4g}]",
    }
    if movable:
        mime_bundle[PLOTLY_MIME_TYPE] = movable
    width = round(_PIXELS_PER_INCH * figure.get_figwidth())
    metadata: Any = {"image/png": {"width": width, "alt": alt}}
    if quote_as:
        metadata["quote_as"] = quote_as
    display(mime_bundle, raw=True, metadata=metadata)
    display({"text/markdown": caption}, raw=True, metadata={"caption": True})


def _compute_plotted_data_checksum(figure: Figure) -> float:
    """Return a checksum of the plotted data, because nbval compares text and ignores pixels."""
    arrays = []
    for axes in figure.axes:
        arrays += [np.ravel(array) for array in _collect_plotted_arrays(axes) if array is not None]
    values = np.concatenate(arrays)
    # arcsinh stops large values from dominating, and random weights make the sum depend on order.
    values = np.arcsinh(values[np.isfinite(values)])
    weights = np.random.default_rng(0).uniform(-1, 1, values.size)
    return float(values @ weights)


def _collect_plotted_arrays(axes: Axes) -> list[Any]:
    """Return the data arrays of the lines, patches, images and collections in `axes`."""
    data: list[Any] = [line.get_xydata() for line in axes.lines]
    for patch in axes.patches:
        vertices = patch.get_path().vertices
        data.append(patch.get_patch_transform().transform(vertices))
    data += [image.get_array() for image in axes.images]
    data += [collection.get_array() for collection in axes.collections]
    data += [collection.get_offsets() for collection in axes.collections]
    for collection in axes.collections:
        data += [path.vertices for path in collection.get_paths()]
    return data
