"""Who judges which cost codes, by the `[experts]` table of the settings."""

from collections.abc import Iterable
from itertools import chain

from bundlegate.formats.settings import Experts


def experts_for(codes: Iterable[str], experts: Experts) -> tuple[str, ...]:
    """List the people of each code's longest prefix. Empty if no code is routed."""
    prefixes = (max(filter(code.startswith, experts), key=len, default=None) for code in codes)
    return _people(experts[prefix] for prefix in prefixes if prefix is not None)


def all_experts(experts: Experts) -> tuple[str, ...]:
    return _people(experts.values())


def may_judge(name: str, codes: Iterable[str], experts: Experts) -> bool:
    """Say whether the settings route these codes to this person, or to nobody."""
    routed = experts_for(codes, experts)
    return not routed or is_among(name, routed)


def is_among(name: str, people: Iterable[str]) -> bool:
    return person(name) in map(person, people)


def person(name: str) -> str:
    """Spell a name so that two spellings of it are equal, as GitHub compares logins."""
    return " ".join(name.split()).removeprefix("@").casefold()


def _people(entries: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    names = chain.from_iterable(entries)
    return tuple(dict.fromkeys(name.removeprefix("@") for name in names if name))
