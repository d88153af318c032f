"""Makes text safe to print on a terminal, and marks the parts that get a colour."""

import re
from typing import Literal

Style = Literal["bold", "dim", "red", "green", "yellow"]

WIDTH = 100

_CODES: dict[Style, int] = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33}
_COLOUR = re.compile(r"\x1b\[\d+m")
_GROUP_SPACE = re.compile(r"(?<=\d) (?=\d{3})")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Make text one line that cannot move the cursor, change colours or pose as another line."""
    return text if text.isprintable() else _CONTROL.sub(" ", text)


def wrapped(text: str, indent: int = 0, width: int = WIDTH, lead: str = "") -> list[str]:
    """Make text printable and break it into lines, never inside a number or a path.

    `lead` stands in the first line's margin.
    """
    from textwrap import wrap

    lines = wrap(
        _GROUP_SPACE.sub("\0", printable(text)),
        width,
        initial_indent=f"{printable(lead):<{indent}}",
        subsequent_indent=" " * indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [line.replace("\0", " ") for line in lines]


def styled(text: str, style: Style) -> str:
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m"


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text)
