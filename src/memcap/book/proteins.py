"""The protein chains behind CB513, as sliding windows. `data/README.md` gives their origin."""

from __future__ import annotations

import csv
from importlib import resources
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from memcap._utils.exceptions import InputError
from memcap._utils.type_aliases import IntArray

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
STRUCTURES = {"H": "helix", "E": "strand", "C": "coil"}


class Windows(NamedTuple):
    """A row for each residue. State 20 is beyond the end of the chain, or an unknown residue."""

    inputs: IntArray
    labels: IntArray
    chains: IntArray


def protein_windows(width: int) -> Windows:
    """Return the `width` residues centred on each residue, its structure, and its chain index.

    These are the whole chains behind the CB513 benchmark, and not only its scored residues. An
    accuracy on them is not a CB513 score.
    """
    if width < 1 or width % 2 == 0:
        raise InputError(f"width must be odd and positive, not {width}")
    text = (resources.files("memcap.book") / "data" / "cb513.csv").read_text("ascii")
    _, *rows = csv.reader(text.splitlines())
    inputs = []
    labels = []
    chains = []
    padding = "-" * (width // 2)
    for chain, (sequence, structure) in enumerate(rows):
        states = _encode_letters(padding + sequence + padding, AMINO_ACIDS)
        inputs.append(sliding_window_view(states, width))
        labels.append(_encode_letters(structure, "".join(STRUCTURES)))
        chains.append(np.full(len(sequence), chain))
    return Windows(np.concatenate(inputs), np.concatenate(labels), np.concatenate(chains))


def _encode_letters(text: str, alphabet: str) -> IntArray:
    """Return the index of each character in `alphabet`, or `len(alphabet)` if it is absent."""
    index_by_byte = np.full(128, len(alphabet))
    index_by_byte[list(alphabet.encode())] = np.arange(len(alphabet))
    return index_by_byte[np.frombuffer(text.encode(), np.uint8)]
