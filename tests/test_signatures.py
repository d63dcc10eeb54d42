"""`help()` must show `ArrayLike` and `Seed`, and not the unions that they stand for."""

import importlib
import pydoc
import re

import pytest

PUBLIC_MODULES = ["potts", "hopfield", "stats", "sweeps", "estimator", "files", "reports", "book"]
# These occur only in the expansions of ArrayLike, DTypeLike, NDArray and Seed.
EXPANDED_ALIAS = re.compile(r"numpy\._typing|numpy\.ndarray\[|bit_generator\.SeedSequence")


def list_public_callables(module):
    """Return the functions and classes in `module.__all__`, or else those that it defines."""
    if hasattr(module, "__all__"):
        return list(filter(callable, (getattr(module, name) for name in module.__all__)))
    return [
        member
        for name, member in vars(module).items()
        if not name.startswith("_") and getattr(member, "__module__", None) == module.__name__
    ]


@pytest.mark.parametrize("module_name", PUBLIC_MODULES)
def test_help_shows_no_expanded_type_alias(module_name):
    members = list_public_callables(importlib.import_module(f"memcap.{module_name}"))
    assert members
    assert not {
        member.__module__ for member in members if EXPANDED_ALIAS.search(pydoc.render_doc(member))
    }
