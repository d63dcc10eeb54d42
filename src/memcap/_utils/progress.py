"""Progress bars for long computations."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

Item = TypeVar("Item")

# Set wherever a progress bar would end up in a notebook's stored output.
NO_PROGRESS_VARIABLE = "MEMCAP_NO_PROGRESS"
# A shorter computation needs no progress bar.
_PROGRESS_DELAY_SECONDS = 3


def track_progress(items: Iterable[Item], total: int | None, label: str) -> Iterator[Item]:
    """Yield `items`, and show a progress bar once `_PROGRESS_DELAY_SECONDS` have elapsed."""
    remaining = iter(items)
    deadline = time.monotonic() + _PROGRESS_DELAY_SECONDS
    for count, item in enumerate(remaining, 1):
        yield item
        if time.monotonic() > deadline and not os.environ.get(NO_PROGRESS_VARIABLE):
            from tqdm import tqdm

            options = get_progress_stream_options()
            yield from tqdm(remaining, label, total, initial=count, leave=False, **options)


def get_progress_stream_options() -> dict[str, Any]:
    """Return tqdm's stream arguments. Its default, stderr, suits a terminal."""
    if not type(sys.stderr).__module__.startswith("ipykernel"):
        return {}
    # JupyterLab permanently highlights anything written to stderr. It cannot move the cursor up
    # either, so nested bars share one line.
    return {"file": sys.stdout, "position": 0}
