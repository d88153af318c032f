"""Results go to stdout, progress and messages to stderr, and files' text stays text on both."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Literal

Style = Literal["bold", "dim", "red", "green", "yellow"]

_CODES: dict[Style, int] = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33}
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """One line that cannot move the cursor, recolour the screen or forge another line."""
    return text if text.isprintable() else _CONTROL.sub(" ", text)


def styled(text: str, style: Style) -> str:
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m"
    return text


def show(lines: Iterable[str]) -> None:
    """Print a view. Views pass whatever came from a file or a model through `printable`."""
    print("\n".join(lines), flush=True)


def show_json(data: object) -> None:
    import json

    is_utf8 = (sys.stdout.encoding or "").lower() in ("utf-8", "utf8")
    # Only the compact encoder is written in C, and a program reads it just as well.
    indent = 2 if sys.stdout.isatty() else None
    print(json.dumps(data, ensure_ascii=not is_utf8, indent=indent))


def tell(message: str) -> None:
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


@contextmanager
def progress(step: str) -> Iterator[None]:
    """Name a step on a terminal while it lasts."""
    if not sys.stderr.isatty():
        yield
        return
    print(f"{printable(step)}…", end="\r", file=sys.stderr, flush=True)
    try:
        yield
    finally:
        print("\x1b[K", end="", file=sys.stderr, flush=True)
