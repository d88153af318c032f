"""Where each value stands in a JSON text."""

import json
import re
from collections.abc import Iterator

Location = tuple[str | int, ...]

_STRING = r'"(?:[^"\\]++|\\.)*+"'  # possessive, or each character costs memory
_TOKEN = re.compile(rf"(?P<key>{_STRING})\s*:|{_STRING}|[{{}}\[\]]|[^\s,{{}}\[\]]+")


def locations(text: str) -> Iterator[tuple[Location, int]]:
    """Where each key and list item starts. Only a file with a problem is read this slowly."""
    location: list[str | int] = []
    for token in _TOKEN.finditer(text):
        if token["key"]:
            location[-1] = json.loads(token["key"])
            yield tuple(location), token.start()
        elif token[0] in ("}", "]"):
            location.pop()
        else:
            if location and isinstance(location[-1], int):
                location[-1] += 1
                yield tuple(location), token.start()
            if token[0] in ("{", "["):
                location.append("" if token[0] == "{" else -1)


class Positions:
    def __init__(self, text: str) -> None:
        self._known: dict[Location, tuple[int, int]] = {(): (1, 1)}
        line, line_start, counted_to = 1, -1, 0
        for location, offset in locations(text):
            line += text.count("\n", counted_to, offset)
            line_start = max(line_start, text.rfind("\n", counted_to, offset))
            counted_to = offset
            self._known[location] = (line, offset - line_start)

    def of(self, location: Location) -> tuple[int, int]:
        """A value that is missing is placed where its parent stands."""
        while location not in self._known:
            location = location[:-1]
        return self._known[location]
