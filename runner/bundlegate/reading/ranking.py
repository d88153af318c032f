"""Ranks texts for a query. SQLite's FTS5 holds the index, and the score is BM25 over fields.

FTS5's own score would weigh each form of a word by how rare that form is, so that an odd compound
beat the word itself. Here all the forms of a word count as one term.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, pairwise
from math import log
from typing import Any, NamedTuple
from weakref import finalize

from bundlegate.reading.words import (
    FIELD_WEIGHTS,
    INFLECTED,
    JOINT,
    MOST_FORMS_OF_A_PART,
    MOST_WORDS,
    OWN_CODE,
    PART_OF_COMPOUND,
    SATURATION,
    Forms,
    Vocabulary,
    body_weights,
    own_code,
    searchable,
    words_of,
)

WORDS_SIDE_BY_SIDE = 0.4
_ROWS_AT_A_TIME = 1_000  # between statements, a thread has to wait its turn in Python


class Fields(NamedTuple):
    ref: str = ""
    title: str = ""
    description: str = ""
    body: str = ""


# Each occurrence of some words as one number, made of its row and its field's place in `Fields`.
# Python counts them in a fraction of the time that GROUP BY takes to sort them.
_PLACES = """
    SELECT json_group_array(4 * doc + CASE col
        WHEN 'body' THEN 3 WHEN 'description' THEN 2 WHEN 'title' THEN 1 ELSE 0 END)
    FROM json_each(?) AS words CROSS JOIN occurrences ON term = words.value
"""
_MATCHES = "SELECT json_group_array(rowid) FROM text WHERE text MATCH ?"


class Ranked(NamedTuple):
    rows: list[int]  # those that match at all, best first
    words: set[str]  # the collection's words that were matched


class Ranking:
    """SQLite indexes on another core and lets Python go on, so only `rank` waits for it."""

    def __init__(self, texts: Iterable[Fields]) -> None:
        self._database = database = sqlite3.connect(":memory:", check_same_thread=False)
        finalize(self, database.close)
        # Without diacritics removed, since å is not a; and without a copy of the text.
        database.executescript(f"""
            CREATE VIRTUAL TABLE text USING fts5({", ".join(Fields._fields)}, content='',
                columnsize=0, tokenize="unicode61 remove_diacritics 0 tokenchars '{JOINT}'");
            CREATE VIRTUAL TABLE words USING fts5vocab(text, row);
            CREATE VIRTUAL TABLE occurrences USING fts5vocab(text, instance);
            INSERT INTO text(text, rank) VALUES ('automerge', 0);
        """)
        indexer = ThreadPoolExecutor(1)
        self._insertions = []
        sizes: list[int] = []
        self._rows_by_code: dict[str, list[int]] = defaultdict(list)
        numbered = enumerate(texts)
        while batch := list(islice(numbered, _ROWS_AT_A_TIME)):
            rows = [(row, *map(searchable, fields)) for row, fields in batch]
            self._insertions.append(indexer.submit(self._insert, rows))
            sizes += (len(fields.body) + 1 for _, fields in batch)
            for row, fields in batch:
                self._rows_by_code[own_code(fields.ref, fields.title)].append(row)
        self._vocabulary = indexer.submit(self._read_vocabulary)
        indexer.shutdown(wait=False)
        self._size = len(sizes)
        self._worth = [
            w for body in body_weights(sizes) for w in (*FIELD_WEIGHTS, body)
        ]  # by place

    def rank(self, query: str) -> Ranked:
        words = words_of(query)[:MOST_WORDS]
        scores: dict[int, float] = defaultdict(float)
        matched: set[str] = set()
        for weight, forms in self._terms(words):
            matched.update(forms)
            self._add(scores, weight, self._frequencies(forms))
        for pair in dict.fromkeys(pairwise(words)):
            self._add(scores, WORDS_SIDE_BY_SIDE, self._side_by_side(*pair))
        for word in dict.fromkeys(words):
            bearers = self._rows_by_code.get(word, [])
            for row in bearers:
                scores[row] += OWN_CODE * self._rarity(len(bearers))
        return Ranked(sorted(scores, key=lambda row: (-scores[row], row)), matched)

    def _insert(self, rows: Sequence[tuple[object, ...]]) -> None:
        self._database.execute(
            f"INSERT INTO text(rowid, {', '.join(Fields._fields)}) VALUES "
            + ", ".join(["(?, ?, ?, ?, ?)"] * len(rows)),
            [value for row in rows for value in row],
        )

    def _read_vocabulary(self) -> Vocabulary:
        for insertion in self._insertions:
            insertion.result()  # raises what it failed with
        return Vocabulary(self._list("SELECT json_group_array(term) FROM words"))

    def _terms(self, words: list[str]) -> Iterator[tuple[float, Forms]]:
        vocabulary = self._vocabulary.result()
        for word in dict.fromkeys(words):
            forms = vocabulary.forms(word)
            yield 1, forms
            # A word that the collection uses as it stands says most as a whole.
            weight = PART_OF_COMPOUND / 2 if word in forms else PART_OF_COMPOUND
            for part in map(vocabulary.forms, vocabulary.parts(word)):
                least = INFLECTED if len(part) > MOST_FORMS_OF_A_PART else 0
                yield weight, {form: worth for form, worth in part.items() if worth >= least}
        for first, second in dict.fromkeys(pairwise(words)):
            yield 1, vocabulary.forms(first + second) if (first + second).isalpha() else {}

    def _frequencies(self, forms: Forms) -> Mapping[int, float]:
        """By row, with each occurrence weighed by its form and its field."""
        frequencies: dict[int, float] = defaultdict(float)
        worth_of_place = self._worth
        for worth in sorted(set(forms.values())):
            words = [word for word in forms if forms[word] == worth]
            for place in self._list(_PLACES, json.dumps(words)):
                frequencies[place >> 2] += worth * worth_of_place[place]
        return frequencies

    def _list(self, query: str, *values: str) -> Any:
        """The answer to a query that gathers its rows into one JSON array."""
        return json.loads(self._database.execute(query, values).fetchone()[0])

    def _side_by_side(self, first: str, second: str) -> Mapping[int, float]:
        frequencies: dict[int, float] = defaultdict(float)
        for place, field in enumerate(Fields._fields):
            # A word holds no quotation mark, so nothing in a query is FTS5 syntax.
            phrase = f'{field}: "{first} {second}"'
            for row in self._list(_MATCHES, phrase):
                frequencies[row] += self._worth[4 * row + place]
        return frequencies

    def _add(
        self, scores: dict[int, float], weight: float, frequencies: Mapping[int, float]
    ) -> None:
        weight *= self._rarity(len(frequencies))
        for row, frequency in frequencies.items():
            scores[row] += weight * frequency / (frequency + SATURATION)

    def _rarity(self, rows: int) -> float:
        return log(1 + (self._size - rows + 0.5) / (rows + 0.5))
