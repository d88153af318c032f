"""Ranks texts for a query. SQLite's FTS5 holds the index, and the score is BM25 over fields.

FTS5's own score would weigh each form of a word by how rare that form is, so that an odd compound
beat the word itself. Here all the forms of a word count as one term.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, pairwise
from math import log
from typing import NamedTuple
from weakref import finalize

from bundlegate.runner.reading.words import JOINT, Forms, Vocabulary, searchable, words_of

MOST_WORDS = 48
SATURATION, LENGTH_PENALTY = 1.2, 0.75  # BM25's usual k1 and b
PART_OF_COMPOUND = 0.5
WORDS_SIDE_BY_SIDE = 0.4
_ROWS_AT_A_TIME = 1_000  # between statements, a thread has to wait its turn in Python

_COUNTS = """
    SELECT doc, col, sum(forms.value) FROM json_each(?) AS forms
    CROSS JOIN occurrences ON term = forms.key GROUP BY doc, col
"""


class Fields(NamedTuple):
    ref: str = ""
    title: str = ""
    description: str = ""
    body: str = ""


_WEIGHTS = {"ref": 16, "title": 6, "description": 2, "body": 1}


class Ranked(NamedTuple):
    rows: list[int]  # those that match at all, best first
    words: set[str]  # the collection's words that were matched


class Ranking:
    def __init__(self, texts: Iterable[Fields]) -> None:
        self._database = database = sqlite3.connect(":memory:", check_same_thread=False)
        finalize(self, database.close).atexit = False  # a thread may still be building it
        # Without diacritics removed, since å is not a; and without a copy of the text.
        database.executescript(f"""
            CREATE VIRTUAL TABLE text USING fts5({", ".join(Fields._fields)}, content='',
                columnsize=0, tokenize="unicode61 remove_diacritics 0 tokenchars '{JOINT}'");
            CREATE VIRTUAL TABLE words USING fts5vocab(text, row);
            CREATE VIRTUAL TABLE occurrences USING fts5vocab(text, instance);
        """)
        insert = f"INSERT INTO text(rowid, {', '.join(Fields._fields)}) VALUES "
        sizes: list[int] = []
        numbered = enumerate(texts)
        while batch := list(islice(numbered, _ROWS_AT_A_TIME)):
            values = [value for row, fields in batch for value in (row, *map(searchable, fields))]
            database.execute(insert + ", ".join(["(?, ?, ?, ?, ?)"] * len(batch)), values)
            sizes += (len(fields.body) + 1 for _, fields in batch)
        usual = sum(sizes) / max(len(sizes), 1)
        self._lengths = [1 - LENGTH_PENALTY + LENGTH_PENALTY * size / usual for size in sizes]
        self._vocabulary = Vocabulary(w for (w,) in database.execute("SELECT term FROM words"))

    def rank(self, query: str) -> Ranked:
        words = words_of(query)[:MOST_WORDS]
        scores: dict[int, float] = defaultdict(float)
        matched: set[str] = set()
        for weight, forms in self._terms(words):
            matched.update(forms)
            self._add(scores, weight, self._database.execute(_COUNTS, (json.dumps(forms),)))
        for pair in dict.fromkeys(pairwise(words)):
            self._add(scores, WORDS_SIDE_BY_SIDE, self._side_by_side(*pair))
        return Ranked(sorted(scores, key=lambda row: (-scores[row], row)), matched)

    def _terms(self, words: list[str]) -> Iterator[tuple[float, Forms]]:
        vocabulary = self._vocabulary
        for word in dict.fromkeys(words):
            forms = vocabulary.forms(word)
            yield 1, forms
            # A word that the collection uses as it stands says most as a whole.
            weight = PART_OF_COMPOUND / 2 if word in forms else PART_OF_COMPOUND
            yield from ((weight, vocabulary.forms(part)) for part in vocabulary.parts(word))
        for first, second in dict.fromkeys(pairwise(words)):
            yield 1, vocabulary.forms(first + second) if (first + second).isalpha() else {}

    def _side_by_side(self, first: str, second: str) -> Iterator[tuple[int, str, float]]:
        for field in Fields._fields:
            # A word holds no quotation mark, so nothing in a query is FTS5 syntax.
            phrase = f'{field}: "{first} {second}"'
            rows = self._database.execute("SELECT rowid FROM text WHERE text MATCH ?", (phrase,))
            yield from ((row, field, 1) for (row,) in rows)

    def _add(
        self, scores: dict[int, float], weight: float, counts: Iterable[tuple[int, str, float]]
    ) -> None:
        frequencies = self._frequencies(counts)
        rarity = log(1 + (len(self._lengths) - len(frequencies) + 0.5) / (len(frequencies) + 0.5))
        for row, frequency in frequencies.items():
            scores[row] += weight * rarity * frequency / (frequency + SATURATION)

    def _frequencies(self, counts: Iterable[tuple[int, str, float]]) -> Mapping[int, float]:
        frequencies: dict[int, float] = defaultdict(float)
        for row, field, count in counts:
            length = self._lengths[row] if field == "body" else 1
            frequencies[row] += _WEIGHTS[field] * count / length
        return frequencies
