"""Full-text search over what is on the shelves, with SQLite's FTS5."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from typing import NamedTuple
from unicodedata import normalize
from weakref import finalize

from bundlegate.runner.reading.shelf import Shelf

MOST_WORDS = 24
SNIPPET_CHARACTERS = 200
_WEIGHTS = "8, 3, 1"  # of the title, the description and the body


class Hit(NamedTuple):
    shelf: Shelf
    path: str
    snippet: str


class Found(NamedTuple):
    hits: list[Hit]
    total: int  # concepts that hold any of the words


class SearchIndex:
    """Built at the first search, as many runs never search."""

    def __init__(self, shelves: Sequence[Shelf]) -> None:
        self._rows = [(shelf, path) for shelf in shelves for path in shelf.concepts]

    def search(self, query: str, limit: int, offset: int = 0) -> Found:
        words = list(dict.fromkeys(re.findall(r"[^\W_]+", normalize("NFC", query).lower())))
        words = words[:MOST_WORDS]
        if not words:
            return Found([], 0)
        # Quoted, so that nothing in a query is FTS5 syntax. A prefix finds inflected forms.
        match = " OR ".join(f'"{word}"' + "*" * (len(word) > 3) for word in words)
        ranked = f"SELECT rowid FROM text WHERE text MATCH ? ORDER BY bm25(text, {_WEIGHTS}), rowid"
        with closing(self._database.execute(ranked, (match,))) as cursor:
            rows = [self._rows[row] for (row,) in cursor]
        shown = rows[offset : offset + limit]
        hits = [Hit(shelf, path, _snippet(shelf.body(path), words)) for shelf, path in shown]
        return Found(hits, len(rows))

    @cached_property
    def _database(self) -> sqlite3.Connection:
        database = sqlite3.connect(":memory:", check_same_thread=False)
        finalize(self, database.close)
        # Without diacritics removed, since å is not a; and without a copy of the text.
        database.execute(
            "CREATE VIRTUAL TABLE text USING fts5(title, description, body, content='',"
            " tokenize='unicode61 remove_diacritics 0')"
        )
        database.executemany(
            "INSERT INTO text(rowid, title, description, body) VALUES (?, ?, ?, ?)",
            ((row, *_columns(shelf, path)) for row, (shelf, path) in enumerate(self._rows)),
        )
        return database


def _columns(shelf: Shelf, path: str) -> tuple[str, ...]:
    entry = shelf.concepts[path]
    columns = f"{entry.title} {entry.ref}", f"{entry.description} {path}", shelf.body(path)
    return tuple(normalize("NFC", column) for column in columns)


def _snippet(body: str, words: list[str]) -> str:
    """From the line that holds the most of the words."""
    line = max(body.split("\n"), key=lambda line: sum(map(line.lower().__contains__, words)))
    first = min((at for word in words if (at := line.lower().find(word)) >= 0), default=0)
    start = max(0, first - SNIPPET_CHARACTERS // 4)
    end = start + SNIPPET_CHARACTERS
    return "…" * (start > 0) + " ".join(line[start:end].split()) + "…" * (end < len(line))
