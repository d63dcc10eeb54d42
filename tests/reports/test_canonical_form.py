import numpy as np
from hypothesis import given, settings

from memcap.reports.canonical_form import find_canonical_form
from tests.support.report_helpers import encode_column
from tests.support.strategies import seeds


def canonicalise_table(table):
    table = np.column_stack([encode_column(column) for column in table.T])
    order, codes = find_canonical_form(table)
    assert sorted(order) == list(range(len(table)))
    assert all(sorted(new) == list(range(len(new))) for new in codes)
    return np.column_stack([new[old] for new, old in zip(codes, table.T, strict=True)])[order]


@settings(max_examples=60)
@given(seeds)
def test_find_canonical_form_ignores_row_order_and_state_codes(seed):
    # Small tables have many symmetries.
    rng = np.random.default_rng(seed)
    table = rng.integers(rng.integers(2, 6, size=3), size=(rng.integers(2, 15), 3))
    recoded = np.column_stack([rng.permutation(6)[column] for column in rng.permutation(table).T])
    np.testing.assert_array_equal(canonicalise_table(table), canonicalise_table(recoded))
