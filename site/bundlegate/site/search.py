"""The search index: sorted words in shards, so that a query loads only the few that it needs.

Each file is a script, because a page opened from disk may load scripts but not data.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import sub
from typing import NamedTuple
from unicodedata import normalize

from bundlegate.site.addresses import OWN
from bundlegate.site.page import Searchable
from bundlegate.site.words import Words

FOLDER = f"{OWN}/search"
SHARD_BYTES = 30_000
RESULTS_PER_FILE = 32

_WORD = re.compile(r"[^\W_]{1,40}")  # search.js splits a query in the same way
_IN_TITLE = "!"  # opens a word of a title, so that those sort together


class Indexed(NamedTuple):
    result: tuple[str, str, str, str]  # title, address, place and summary
    words: str


def index_page(title: str, address: str, page: Searchable) -> Indexed:
    in_title = _words(title)
    words = [*(_IN_TITLE + word for word in in_title), *(_words(page.text) - in_title)]
    summary = " ".join(page.summary[:400].split())
    summary = summary if len(summary) <= 160 else summary[:160].rpartition(" ")[0] + " …"
    return Indexed((title[:200], address, page.place[:200], summary), " ".join(words))


def search_files(pages: Sequence[Indexed], t: Words) -> Iterator[tuple[str, str]]:
    """Each file's address and text."""
    # Among equal matches the lowest number wins, and a short title is the closer match.
    pages = sorted(pages, key=lambda page: len(page.result[0]))
    for number, start in enumerate(range(0, len(pages), RESULTS_PER_FILE)):
        results = [page.result for page in pages[start : start + RESULTS_PER_FILE]]
        yield _script(f"results-{number}", results)
    first_words = []
    for number, shard in enumerate(_shards(pages)):
        first_words.append(next(iter(shard)))
        yield _script(f"words-{number}", shard)
    phrases = {
        "found": t("Pages that match: {n}"),
        "none": t("No page matches"),
        "partial": t("Type more letters to search every page."),
        "more": t("Show more"),
        "prompt": t("Type to start searching"),
    }
    yield _script("index", {"shards": first_words, "perFile": RESULTS_PER_FILE, "t": phrases})


def _words(text: str) -> set[str]:
    distinct = " ".join(set(text.lower().split()))
    return set(_WORD.findall(normalize("NFC", distinct)))


def _shards(pages: Sequence[Indexed]) -> Iterator[dict[str, list[int]]]:
    """Each word has the numbers of its pages, as steps from one to the next."""
    found: dict[str, list[int]] = defaultdict(list)
    for number, page in enumerate(pages):
        for word in page.words.split():
            found[word].append(number)
    shard: dict[str, list[int]] = {}
    size = 0
    for word in sorted(found, key=lambda word: word.encode("utf-16-be")):  # as JavaScript sorts
        numbers = found.pop(word)
        shard[word] = [numbers[0], *map(sub, numbers[1:], numbers)]
        size += len(word) + 8 + 3 * len(numbers)
        if size >= SHARD_BYTES:
            yield shard
            shard, size = {}, 0
    if shard:
        yield shard


def _script(name: str, data: object) -> tuple[str, str]:
    return f"{FOLDER}/{name}.js", f'searchData("{name}",{json.dumps(data, separators=(",", ":"))})'
