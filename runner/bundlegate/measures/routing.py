"""Who judges which cost codes, by the `[experts]` table of the settings."""

from collections.abc import Iterable
from itertools import chain

from bundlegate.formats.settings import Experts


def experts_for(codes: Iterable[str], experts: Experts) -> tuple[str, ...]:
    """Each code goes to the people of its longest prefix. Empty if no code is routed."""
    prefixes = (max(filter(code.startswith, experts), key=len, default=None) for code in codes)
    return _people(experts[prefix] for prefix in prefixes if prefix is not None)


def all_experts(experts: Experts) -> tuple[str, ...]:
    return _people(experts.values())


def is_among(name: str, people: Iterable[str]) -> bool:
    """As GitHub compares logins."""
    return name.removeprefix("@").casefold() in map(str.casefold, people)


def _people(entries: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    names = chain.from_iterable(entries)
    return tuple(dict.fromkeys(name.removeprefix("@") for name in names if name))
