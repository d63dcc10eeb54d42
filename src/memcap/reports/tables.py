"""Build the tables that the reports export. Each is a header followed by its rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from memcap.hopfield import Basins
from memcap.reports.network_analysis import NetworkAnalysis
from memcap.reports.pattern_analysis import PatternAnalysis

if TYPE_CHECKING:
    from memcap.files import NetworkFile, PatternFile

Row = tuple[Any, ...]


def pattern_tables(data: PatternFile, evidence: PatternAnalysis) -> dict[str, list[Row]]:
    """Return the couplings and thresholds, and any errors and witness, by table name."""
    result = evidence.separability

    def get_row_number_name_and_label(index: int) -> Row:
        return data.rows[index], data.names[index], data.classes[data.labels[index]]

    # In the gauge (8)-(9), a state adds q times its coupling to the field.
    field_terms = data.sizes["q"] * result.model.couplings
    couplings: list[Row] = [("site", "state", "class", "coupling")]
    for j, site in enumerate(data.sites):
        for s, state in enumerate(data.states[j]):
            for k, name in enumerate(data.classes):
                couplings.append((site, state, name, float(field_terms[j, k, s])))
    thresholds: list[Row] = [("class", "threshold")]
    thresholds += zip(data.classes, result.model.thresholds.tolist(), strict=True)
    if result.separable:
        return {"couplings": couplings, "thresholds": thresholds}

    errors: list[Row] = [("row", "name", "label", "predicted")]
    for index, predicted in zip(result.misclassified, result.predicted, strict=True):
        errors.append((*get_row_number_name_and_label(index), data.classes[predicted]))
    tables = {"best-couplings": couplings, "best-thresholds": thresholds, "errors": errors}
    if result.conflicts or result.witness:
        tables["witness"] = [("group", "row", "name", "label")]
        for group, indices in enumerate(result.conflicts or [result.witness], 1):
            tables["witness"] += [
                (group, *get_row_number_name_and_label(index)) for index in indices
            ]
    return tables


def network_tables(network: NetworkFile, evidence: NetworkAnalysis) -> dict[str, Iterable[Row]]:
    """Return the tables by name. There can be millions of fixed points, so their rows are lazy."""
    columns = [f"x{i + 1}" for i in range(len(network.matrix))]
    tables: dict[str, Iterable[Row]] = {
        "fixed-points": _generate_fixed_point_table(evidence, columns)
    }
    if evidence.basins:
        tables["basins"] = _generate_basin_table(evidence, evidence.basins)
    if network.names:
        neurons = zip(columns, network.names, network.bias.tolist(), strict=True)
        tables["neurons"] = [("column", "name", "bias"), *neurons]
    return tables


def _generate_fixed_point_table(analysis: NetworkAnalysis, columns: list[str]) -> Iterator[Row]:
    yield ("energy", "basin", "basin_error", *columns)
    if analysis.basins is None:
        return
    sizes = analysis.basins.shares
    for k in analysis.energy_order:
        numbers = float(analysis.energies[k]), float(sizes.value[k]), float(sizes.error[k])
        yield (*numbers, *analysis.states[k].tolist())


def _generate_basin_table(analysis: NetworkAnalysis, basins: Basins) -> Iterator[Row]:
    yield ("visits", "basin_low", "basin_high")
    lower_bounds, upper_bounds = basins.bounds
    for k in analysis.energy_order:
        yield int(basins.visits[k]), float(lower_bounds[k]), float(upper_bounds[k])
