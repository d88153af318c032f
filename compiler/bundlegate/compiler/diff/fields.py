"""The fields in which two records differ, in words."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from bundlegate.base.phrases import format_number, join_names

LONGEST_SHOWN = 60  # characters; prose is read in the file


def field_edits(old: object, new: object, names: Iterable[str]) -> Iterator[str]:
    for name in names:
        values = getattr(old, name), getattr(new, name)
        if values[0] != values[1]:
            was, now = map(_shown, values)
            yield f"{name} {was} → {now}" if was and now else name


def _shown(value: object) -> str | None:
    """None for what does not fit in a line."""
    match value:
        case None | "" | ():
            return "none"
        case bool():
            return str(value).lower()
        case Decimal():
            return format_number(value)
        case str() if len(value) <= LONGEST_SHOWN:
            return value
        case (str(), *_):
            return f"[{join_names(map(str, value))}]"
    return None
