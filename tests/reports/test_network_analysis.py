import math
from dataclasses import replace

import numpy as np
import pytest

from memcap import reports
from memcap._utils.exceptions import InputError
from memcap.reports import network_analysis
from tests.support.report_helpers import assert_rate_at_most, make_network_file


def examine_matrix(matrix, bias=0, ties="plus"):
    return reports.examine_network(make_network_file(matrix, bias), ties=ties, starts=2, rng=0)


def make_chain(n):
    """Return the matrix of a chain whose weights are 1, 2, 3, and so on."""
    upper = np.diag(np.arange(1, n), 1)
    return upper + upper.T


@pytest.mark.parametrize("n", [5, 300])
def test_examine_network_on_a_dense_or_sparse_chain_gives_its_energies(n):
    analysis = examine_matrix(make_chain(n), bias=0.25 / n)
    assert analysis.states.tolist() == [[-1] * n, [1] * n]
    np.testing.assert_allclose(analysis.energies + n * (n - 1) / 2, [0.25, -0.25])
    assert (analysis.pair_count, analysis.energy_order.tolist()) == (1, [1, 0])


def test_examine_network_gives_unvisited_basins_a_positive_size_and_valid_bounds():
    network = make_network_file(np.eye(12) - 1)
    true_size = 1 / math.comb(12, 6)  # By symmetry, all basins are equal.
    basins = reports.examine_network(network, ties="plus", starts=3000, rng=0).basins
    lower, upper = basins.bounds
    assert basins.visits.min() == 0
    assert min(basins.shares.value.min(), basins.shares.error.min(), lower.min()) > 0
    assert_rate_at_most((true_size < lower) | (upper < true_size), 0.05)


def test_examine_network_gives_a_basin_error_equal_to_its_standard_deviation():
    network = make_network_file(make_chain(2))
    analyses = [
        reports.examine_network(network, ties="plus", starts=400, rng=k) for k in range(300)
    ]
    sizes = [analysis.basins.shares[0] for analysis in analyses]
    assert np.std([size.value for size in sizes]) == pytest.approx(sizes[0].error, rel=0.15)


def test_examine_network_without_fixed_points_has_no_basins():
    analysis = examine_matrix(np.eye(3) - 1, ties="strict")
    assert analysis.basins is None
    assert analysis.counts_by_rule == {"plus": 3, "weak": 6, "strict": 0}


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((2, 2, 2), False),
        ((2, 4, 0), True),
        ((2, None, 0), True),
        ((2, None, None), None),
        ((2, None, 2), None),
    ],
)
def test_does_tie_rule_matter_only_if_counts_differ(counts, expected):
    counts_by_rule = dict(zip(("plus", "weak", "strict"), counts, strict=True))
    analysis = replace(examine_matrix(make_chain(2)), counts_by_rule=counts_by_rule)
    assert analysis.does_tie_rule_matter is expected


@pytest.mark.parametrize(
    ("weight", "ties", "message"),
    [
        (1, "minus", "ties must be one of"),
        (1e308, "plus", "overflow"),
        (-1e308, "plus", "overflow"),
        (10**400, "plus", "overflow"),
    ],
)
def test_examine_network_rejects_invalid_input(weight, ties, message):
    with pytest.raises(InputError, match=message):
        examine_matrix([[0, weight], [weight, 0]], ties=ties)


@pytest.mark.parametrize("name", ["matrix", "bias"])
def test_network_functions_reject_a_masked_array(name):
    network = make_network_file(make_chain(2))
    network = replace(network, **{name: np.ma.masked_equal(getattr(network, name), 0)})
    with pytest.raises(InputError, match=f"{name} has masked entries"):
        reports.examine_network(network, ties="plus", starts=2, rng=0)
    with pytest.raises(InputError, match=f"{name} has masked entries"):
        reports.random_counts(network, ties="plus", rng=0)


@pytest.mark.parametrize(
    ("weight", "dtype"),
    [(True, bool), (-128, np.int8), (2**64 - 1, np.uint64), (10**30, object), (0.5, np.float16)],
)
def test_random_counts_of_equal_weights_matches_unit_weights(weight, dtype, monkeypatch):
    monkeypatch.setattr(network_analysis, "_MAX_SAMPLE_SIZE", 600)
    matrix = np.full((7, 7), weight, dtype)
    np.fill_diagonal(matrix, 0)
    unit, scrambled = reports.random_counts(make_network_file(matrix), ties="plus", rng=0).values()
    assert scrambled.mean() == pytest.approx(unit.mean(), abs=4 * unit.std() / 300**0.5)


@pytest.mark.parametrize(("n", "bias", "ties"), [(29, 0, "plus"), (4, 1, "plus"), (4, 0, "weak")])
def test_random_counts_is_empty_for_a_network_that_is_not_comparable(n, bias, ties):
    assert reports.random_counts(make_network_file(make_chain(n), bias), ties=ties, rng=0) == {}
