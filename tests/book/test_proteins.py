"""The protein chains, against their README, and their windows."""

import csv
import re
from collections import defaultdict
from importlib import resources

import pytest

from memcap._utils.exceptions import InputError
from memcap.book import AMINO_ACIDS, STRUCTURES, protein_windows

DATA_DIRECTORY = resources.files("memcap.book") / "data"
README = " ".join((DATA_DIRECTORY / "README.md").read_text("utf-8").split())
_, *CHAINS = csv.reader((DATA_DIRECTORY / "cb513.csv").read_text("ascii").splitlines())


def test_readme_counts_match_data():
    sequences = {sequence for sequence, _ in CHAINS}
    residues = sum(len(sequence) for sequence, _ in CHAINS)
    assert f"{len(sequences)} chains and {residues:,} residues" in README
    long_coils = [run for _, structure in CHAINS for run in re.findall("C{25,}", structure)]
    assert f"{sum(map(len, long_coils)):,} residues lie in runs of 25 coils" in README


def test_exactly_four_chain_pairs_share_a_subsequence():
    chains_by_subsequence = defaultdict(set)
    for chain, (sequence, _) in enumerate(CHAINS):
        for start in range(len(sequence) - 19):
            chains_by_subsequence[sequence[start : start + 20]].add(chain)
    overlapping_chains = {
        frozenset(chains) for chains in chains_by_subsequence.values() if len(chains) > 1
    }
    assert [len(chains) for chains in overlapping_chains] == [2, 2, 2, 2]


def test_protein_windows_match_padded_sequences():
    windows = protein_windows(3)
    sequence, structure = CHAINS[1]
    states = [AMINO_ACIDS.index(letter) if letter in AMINO_ACIDS else 20 for letter in sequence]
    padded = [20, *states, 20]
    is_in_chain = windows.chains == 1
    assert windows.inputs[is_in_chain].tolist() == [padded[k : k + 3] for k in range(len(states))]
    assert "".join(list(STRUCTURES)[label] for label in windows.labels[is_in_chain]) == structure


@pytest.mark.parametrize("width", [-1, 4])
def test_protein_windows_rejects_invalid_width(width):
    with pytest.raises(InputError, match=f"width must be odd and positive, not {width}"):
        protein_windows(width)
