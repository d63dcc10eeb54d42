"""A user's names as the tick labels of a figure.

A name may be too long for a label, or in a script that the figure's font lacks. It then gets a
number, and the caption gives it in full, where the browser has the space and the fonts.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from matplotlib.font_manager import FontProperties, findfont, get_font

from memcap._utils.validation import reject_masked_values

# Two labels of this length leave half of a figure's width for the picture.
_MAX_LABEL_LENGTH = 20
# More characters than this do not fit side by side under a figure.
_MAX_HORIZONTAL_CHARACTERS = 45


class NameKey:
    """The tick labels of one figure, with a numbered key to the names that were truncated."""

    def __init__(self) -> None:
        self.numbers_by_name: dict[str, int] = {}
        self.font = get_font(findfont(FontProperties()))

    def label(self, name: str) -> str:
        """Return `name`, or else a prefix that can be drawn and its number in the key."""
        if not name:
            return "(empty)"
        drawable_length = 0
        while drawable_length < len(name) and self._has_glyph(name[drawable_length]):
            drawable_length += 1
        if drawable_length == len(name) <= _MAX_LABEL_LENGTH:
            return name
        marker = f"[{self.numbers_by_name.setdefault(name, len(self.numbers_by_name) + 1)}]"
        prefix = name[: min(drawable_length, _MAX_LABEL_LENGTH - len(marker) - 2)]
        return f"{prefix}… {marker}" if prefix else marker

    def set_ticks(self, axis: Any, places: Sequence[int], names: Sequence[str]) -> None:
        """Label the tick positions `places` with `names`, rotated if they would overlap."""
        reject_masked_values("places or names", [places, names])
        labels = [self.label(name) for name in names]
        max_length = max(len(label) for label in labels)
        style = {}
        if axis.axis_name == "x" and len(labels) * max_length > _MAX_HORIZONTAL_CHARACTERS:
            style = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        axis.set_ticks(places, labels, parse_math=False, fontsize=10, **style)

    def sentences(self) -> list[str]:
        """Return the key as plain-text sentences for the caption."""
        return [f"[{number}] is {name}." for name, number in self.numbers_by_name.items()]

    def _has_glyph(self, character: str) -> bool:
        return character.isprintable() and self.font.get_char_index(ord(character)) != 0
