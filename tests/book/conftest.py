from types import SimpleNamespace

import pytest


@pytest.fixture
def outputs(monkeypatch):
    """Return a list that collects the `data` and `metadata` of everything that is displayed."""
    collected = []

    def record_output(data, *, raw, metadata=None):
        collected.append(SimpleNamespace(data=data, metadata=metadata))

    for module in ("claims", "figures", "parameters", "text"):
        monkeypatch.setattr(f"memcap.book.{module}.display", record_output)
    return collected
