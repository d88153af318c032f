"""Prints results to stdout, and progress and warnings to stderr."""

import os
import sys
from collections.abc import Iterable

from bundlegate.report.terminal.text import printable, without_colour


def show(lines: Iterable[str]) -> None:
    """Print lines to stdout. The caller has passed untrusted text through `printable`."""
    text = "\n".join(lines)
    in_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    print(text if in_colour else without_colour(text), flush=True)


def show_json(data: object) -> None:
    import json

    is_utf8 = (sys.stdout.encoding or "").lower() in ("utf-8", "utf8")
    # Only the compact encoder is written in C, and a program reads it just as well.
    indent = 2 if sys.stdout.isatty() else None
    print(json.dumps(data, ensure_ascii=not is_utf8, indent=indent))


def warn(message: str) -> None:
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def show_status(text: str) -> None:
    """Write a line that the next one replaces. Only a terminal gets it."""
    if sys.stderr.isatty():
        print(f"\x1b[K{printable(text)}", end="\r", file=sys.stderr, flush=True)
