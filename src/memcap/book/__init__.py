"""What the chapters use to state claims and show results. Needs the extra `memcap[book]`."""

from memcap._utils.formatting import counted
from memcap.book.claims import DEPENDS, NADAL_RAU, REFUTED, REPAIRED, REPRODUCED, STOWE, Claims
from memcap.book.couplings import draw_couplings
from memcap.book.figures import (
    COLOURS,
    EXACT,
    GREY,
    MARKERS,
    PUBLISHED,
    dots,
    draw_picture,
    draw_signs,
    label,
    new_figure,
    show,
)
from memcap.book.interactive import Frame, with_slider
from memcap.book.parameters import check_ranges, mark_rerun
from memcap.book.proteins import AMINO_ACIDS, STRUCTURES, protein_windows
from memcap.book.stowe import stowe_matrix
from memcap.book.text import (
    as_text,
    finding,
    percent,
    quote,
    rounding_error,
    say,
    short_table,
    table,
    values,
)
from memcap.book.tick_labels import NameKey
from memcap.reports.export import save_tables
from memcap.stats import mean_and_error, plus_minus

__all__ = [
    "AMINO_ACIDS",
    "COLOURS",
    "DEPENDS",
    "EXACT",
    "GREY",
    "MARKERS",
    "NADAL_RAU",
    "PUBLISHED",
    "REFUTED",
    "REPAIRED",
    "REPRODUCED",
    "STOWE",
    "STRUCTURES",
    "Claims",
    "Frame",
    "NameKey",
    "as_text",
    "check_ranges",
    "counted",
    "dots",
    "draw_couplings",
    "draw_picture",
    "draw_signs",
    "finding",
    "label",
    "mark_rerun",
    "mean_and_error",
    "new_figure",
    "percent",
    "plus_minus",
    "protein_windows",
    "quote",
    "rounding_error",
    "save_tables",
    "say",
    "short_table",
    "show",
    "stowe_matrix",
    "table",
    "values",
    "with_slider",
]
