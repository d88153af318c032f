"""Checks `requires`, `excludes` and `combines_with` among one project's approaches."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

from bundlegate.base.phrases import first_suggestions, join_names, phrase

if TYPE_CHECKING:
    from bundlegate.formats.mandate import Approach


class Links(NamedTuple):
    """The ids of other approaches. `excludes` and `combines_with` hold both ways."""

    requires: Sequence[str] = ()
    excludes: Sequence[str] = ()
    combines_with: Sequence[str] = ()

    @classmethod
    def of(cls, approach: "Approach") -> Self:
        return cls(approach.requires, approach.excludes, approach.combines_with)


class LinkProblem(NamedTuple):
    kind: Literal["unknown", "itself", "cycle", "contradiction"]
    approach_id: str
    key: str  # the one of the three keys to point at
    message: str


def check_links(links: Mapping[str, Links]) -> list[LinkProblem]:
    """Find unknown ids, cycles and contradictions. `links` has every approach, by its id."""
    needs = {name: prerequisites(name, links) for name in links}
    return [*_wrong_ids(links), *_cycles(links, needs), *_contradictions(links, needs)]


def prerequisites(approach_id: str, links: Mapping[str, Links]) -> set[str]:
    """All that an approach requires, directly or through others. In a cycle, that is itself too."""
    found: set[str] = set()
    unvisited = [approach_id]
    while unvisited:
        new = set(links.get(unvisited.pop(), Links()).requires) - found
        found |= new
        unvisited += new
    return found


def _wrong_ids(links: Mapping[str, Links]) -> Iterator[LinkProblem]:
    suggest = first_suggestions()
    for name, own in links.items():
        for key, others in zip(Links._fields, own, strict=True):
            for other in dict.fromkeys(others):
                if other == name:
                    message = phrase("'{id}' names itself in {key}.", id=name, key=key)
                    yield LinkProblem("itself", name, key, message)
                elif other not in links:
                    message = phrase(
                        "'{id}' names '{other}' in {key}, but no approach has that id.{suggestion}",
                        id=name,
                        other=other,
                        key=key,
                        suggestion=suggest(other, links),
                    )
                    yield LinkProblem("unknown", name, key, message)


def _cycles(links: Mapping[str, Links], needs: Mapping[str, set[str]]) -> Iterator[LinkProblem]:
    reported: set[str] = set()
    for name in links:
        if name in needs[name] and name not in reported:
            members = sorted(other for other in needs[name] if name in needs.get(other, ()))
            reported.update(members)
            if len(members) > 1:
                message = phrase(
                    "{names} require each other, so none can come first."
                    " Remove one of the requirements, or make them one approach.",
                    names=_quoted(members),
                )
                yield LinkProblem("cycle", name, "requires", message)


def _contradictions(
    links: Mapping[str, Links], needs: Mapping[str, set[str]]
) -> Iterator[LinkProblem]:
    def clash(*names: str) -> str:
        """Says which exclusion keeps these approaches from being carried out together."""
        together = set(names).union(*(needs[name] for name in names)) & links.keys()
        pairs = [(a, b) for a in together for b in links[a].excludes if b in together and a != b]
        if not pairs:
            return ""
        one, other = min(pairs)
        return phrase("'{one}' excludes '{other}'", one=one, other=other)

    clashes = {name: clash(name) for name in links}
    for name, own in links.items():
        if clashes[name]:
            message = phrase(
                "'{id}' can never be chosen: it requires {names}, but {clash}.",
                id=name,
                names=_quoted(sorted(needs[name])),
                clash=clashes[name],
            )
            yield LinkProblem("contradiction", name, "requires", message)
            continue
        for other in dict.fromkeys(own.combines_with):
            if other in links and not clashes[other] and (reason := clash(name, other)):
                message = phrase(
                    "'{id}' combines with '{other}', but {clash}.",
                    id=name,
                    other=other,
                    clash=reason,
                )
                yield LinkProblem("contradiction", name, "combines_with", message)


def _quoted(names: Sequence[str]) -> str:
    return join_names(f"'{name}'" for name in names)
