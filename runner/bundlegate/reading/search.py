"""Full-text search over the bundles that a model may read."""

from collections.abc import Sequence, Set
from typing import NamedTuple
from unicodedata import normalize

from bundlegate.reading.ranking import Fields, Ranking
from bundlegate.reading.readable_bundle import ReadableBundle
from bundlegate.reading.words import WORD, searchable

SNIPPET_CHARACTERS = 200


class Hit(NamedTuple):
    bundle: ReadableBundle
    path: str
    snippet: str


class Found(NamedTuple):
    hits: list[Hit]
    total: int  # concepts that hold any of the words, in any form


class SearchIndex:
    """Built at the first search, as many runs never search, unless it is prepared."""

    def __init__(self, bundles: Sequence[ReadableBundle]) -> None:
        self._rows = [(bundle, path) for bundle in bundles for path in bundle.concepts]
        self._ranking: Ranking | None = None

    def prepare(self) -> Ranking:
        """Starts the indexing, which goes on while the caller does something else."""
        self._ranking = self._ranking or Ranking(
            fields_of(bundle, path, bundle.body(path)) for bundle, path in self._rows
        )
        return self._ranking

    def ranked(self, query: str) -> list[tuple[ReadableBundle, str]]:
        """Every concept that matches, best first."""
        return [self._rows[row] for row in self.prepare().rank(query).rows]

    def search(self, query: str, limit: int, offset: int = 0) -> Found:
        rows, words = self.prepare().rank(query)
        shown = (self._rows[row] for row in rows[offset : offset + limit])
        hits = [Hit(bundle, path, _snippet(bundle.body(path), words)) for bundle, path in shown]
        return Found(hits, len(rows))


def fields_of(bundle: ReadableBundle, path: str, body: str) -> Fields:
    entry = bundle.concepts[path]
    about = f"{entry.description} {path.removesuffix('.md')}"
    return Fields(entry.ref, entry.title, about, body)


def _snippet(body: str, words: Set[str]) -> str:
    """From the line that holds the most of the words."""
    body = normalize("NFC", body)
    lines = zip(body.split("\n"), searchable(body).lower().split("\n"), strict=True)
    line, plain = max(lines, key=lambda pair: len(words & set(WORD.findall(pair[1]))))
    first = next((word.start() for word in WORD.finditer(plain) if word[0] in words), 0)
    start = max(0, first - SNIPPET_CHARACTERS // 4)
    end = start + SNIPPET_CHARACTERS
    return "…" * (start > 0) + " ".join(line[start:end].split()) + "…" * (end < len(line))
