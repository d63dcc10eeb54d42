"""The `memcap` command."""

import argparse
import importlib.util
import signal
import sys
from pathlib import Path

from memcap._utils.exceptions import InputError

# Modules that the extra memcap[book] installs.
_BOOK_MODULES = (
    "jupyter_book",
    "jupytext",
    "papermill",
    "matplotlib",
    "ipykernel",
    "plotly",
)


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="memcap", description="Rerun the memcap book.")
    subparsers = parser.add_subparsers(dest="command", required=True)

    book = subparsers.add_parser("book", help="execute every chapter and build the site")
    book.add_argument("--out", type=Path, default="_build", metavar="DIR", help="default: _build")

    run = subparsers.add_parser("run", help="execute one chapter with your own parameters")
    run.add_argument("name", metavar="NAME", help="a notebook's name, such as random-matrices")
    run.add_argument(
        "-p",
        dest="parameters",
        nargs=2,
        action="append",
        default=[],
        metavar=("KEY", "VALUE"),
        help="set a parameter; may be repeated",
    )
    run.add_argument("--out", type=Path, default="_runs", metavar="DIR", help="default: _runs")

    refresh = subparsers.add_parser("refresh", help="rewrite the outputs stored in notebooks/")
    refresh.add_argument("names", nargs="*", metavar="NAME", help="default: every chapter")
    return parser


def main() -> None:
    """Run the subcommand that `sys.argv` names."""
    arguments = _build_parser().parse_args()
    if not all(map(importlib.util.find_spec, _BOOK_MODULES)):
        sys.exit(
            "memcap: this command needs the extra memcap[book]. Install it the way you installed "
            'memcap, with [book] added: in a clone, pip install ".[book]"'
        )
    from memcap._cli import commands
    from memcap._cli.execution import ChapterError

    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, signal.default_int_handler)
    try:
        if arguments.command == "book":
            commands.build_book(arguments.out)
        elif arguments.command == "run":
            commands.run_chapter(arguments.name, arguments.parameters, arguments.out)
        else:
            commands.refresh_stored_outputs(arguments.names)
    except (InputError, OSError, ChapterError) as error:
        sys.exit(f"memcap: {error}")
    except KeyboardInterrupt as interruption:
        location = f" in {interruption}" if interruption.args else ""
        print(f"memcap: interrupted{location}; the previous output is unchanged", file=sys.stderr)
        sys.exit(130)
