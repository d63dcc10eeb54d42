"""Read a chapter's parameters without executing it, and parse those of the command line."""

import ast
from typing import Any

from memcap._cli.notebook_metadata import get_tags
from memcap._utils.exceptions import InputError
from memcap.book.parameters import check_ranges


def read_parameters(notebook: Any, tag: str = "parameters") -> dict[str, Any]:
    """Return the values that the cells tagged `tag` assign, except `ranges`."""
    assignments = _parse_tagged_cell_assignments(notebook, tag)
    assignments.pop("ranges", None)
    return assignments


def read_parameter_ranges(notebook: Any) -> dict[str, tuple[Any, Any]]:
    """Return the minimum and maximum of each numeric parameter."""
    return dict(_parse_tagged_cell_assignments(notebook, "parameters").get("ranges", {}))


def _parse_tagged_cell_assignments(notebook: Any, tag: str) -> dict[str, Any]:
    """Parse the statements `name = literal` of the cells tagged `tag`."""
    sources = [cell.source for cell in notebook.cells if tag in get_tags(cell)]
    statements: list[Any] = ast.parse("\n".join(sources)).body
    return {node.targets[0].id: ast.literal_eval(node.value) for node in statements}


def parse_parameter_overrides(notebook: Any, arguments: list[tuple[str, str]]) -> dict[str, Any]:
    """Convert each (key, text) of `arguments` to the type of its default, and check its range."""
    defaults = read_parameters(notebook)
    parameters = {}
    for key, text in arguments:
        if key not in defaults:
            raise InputError(f"there is no parameter {key!r}; the names are {', '.join(defaults)}")
        value_type = str if defaults[key] is None else type(defaults[key])
        try:
            parameters[key] = value_type(text)
        except ValueError:
            expected = "an integer" if value_type is int else "a number"
            message = f"{key} must be {expected}, such as {defaults[key]}, not {text!r}"
            raise InputError(message) from None
    check_ranges(read_parameter_ranges(notebook), defaults | parameters)
    return parameters
