"""The search index: sorted words in shards, so that a query loads only the few that it needs.

Each file is a script, because a page opened from disk may load scripts but not data.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import filterfalse
from typing import Any
from unicodedata import normalize

from bundlegate.site.addresses import OWN
from bundlegate.site.page import Searchable
from bundlegate.site.words import Words

FOLDER = f"{OWN}/search"
SHARD_CHARACTERS = 20_000  # of up to three bytes each
RESULTS_PER_FILE = 32

_LONGEST_WORD = 40
_WORD = re.compile(rf"[^\W_]{{1,{_LONGEST_WORD}}}")  # search.js splits a query in the same way
_IN_TITLE = "!"  # opens a word of a title, so that those sort together
_MOST_EDITS = 20  # past this many pages, indexing them all again is quicker than mending

_FIRST_MARK = 0x100  # a page's mark is one character; search.js counts from here too
_SURROGATES = range(0xD800, 0xE000)
# Lowers ASCII letters, and makes a space of every other ASCII character that no word holds.
_FOLDED = bytes(b if b > 127 or chr(b).isalnum() else 32 for b in range(256)).lower()

_json = json.JSONEncoder(separators=(",", ":")).encode

# A page's title, address, place and summary, and then its words with spaces between them.
Indexed = tuple[tuple[str, str, str, str], str]
# For each word the marks of its pages, in order.
Postings = dict[str, str]


def index_page(title: str, address: str, page: Searchable) -> Indexed:
    in_title, words = _words(title), _words(page.text)
    words -= in_title
    words.update(_IN_TITLE + word for word in in_title)
    summary = " ".join(page.summary[:400].split())
    summary = summary if len(summary) <= 160 else summary[:160].rpartition(" ")[0] + " …"
    return (title[:200], address, page.place[:200], summary), " ".join(words)


def search_files(pages: Sequence[Indexed], t: Words, memory: dict[str, Any]) -> dict[str, str]:
    """Each file's text by its address. `memory` is read and brought up to date."""
    # Among equal matches the lowest number wins, and a short title is the closer match.
    pages = sorted(pages, key=lambda page: len(page[0][0]))
    words = [page[1] for page in pages]
    postings = _mended(memory.pop("postings", {}), memory.get("words", ()), words)
    memory.update(words=words, postings=postings or _postings(words))

    files, first_words = {}, []
    for number, start in enumerate(range(0, len(pages), RESULTS_PER_FILE)):
        files[f"results-{number}"] = _json([p[0] for p in pages[start : start + RESULTS_PER_FILE]])
    for number, (first_word, shard) in enumerate(_shards(memory["postings"])):
        first_words.append(first_word)
        files[f"words-{number}"] = shard
    phrases = {
        "found": t("Pages that match: {n}"),
        "none": t("No page matches"),
        "partial": t("Type more letters to search every page."),
        "more": t("Show more"),
        "prompt": t("Type to start searching"),
    }
    files["index"] = _json({"shards": first_words, "perFile": RESULTS_PER_FILE, "t": phrases})
    return {f"{FOLDER}/{name}.js": f'searchData("{name}",{data})' for name, data in files.items()}


def _words(text: str) -> set[str]:
    """What `_WORD` finds. Bytes split several times as fast, and leave it little to look at."""
    tokens = b" ".join(set(text.encode(errors="replace").translate(_FOLDED).split())).decode()
    words = set(normalize("NFC", tokens.lower()).split())
    long = max(map(len, words), default=0) > _LONGEST_WORD
    mixed = list(words if long else filterfalse(str.isalnum, words))
    words.difference_update(mixed)
    words.update(_WORD.findall(" ".join(mixed)))
    return words


def _mark(number: int) -> str:
    code = _FIRST_MARK + number
    return chr(code if code < _SURROGATES.start else code + len(_SURROGATES))


def _postings(pages: Sequence[str]) -> Postings:
    found: dict[str, list[str]] = defaultdict(list)
    for number, words in enumerate(pages):
        mark = _mark(number)
        for word in words.split():
            found[word].append(mark)
    return {word: "".join(marks) for word, marks in found.items()}


def _mended(postings: Postings, before: Sequence[str], pages: Sequence[str]) -> Postings | None:
    """The postings of `before`, changed to those of `pages`; None if too much has changed."""
    if not postings or len(before) != len(pages):
        return None
    edited = [number for number, words in enumerate(pages) if words != before[number]]
    if len(edited) > _MOST_EDITS:
        return None
    for number in edited:
        for word in set(before[number].split()) ^ set(pages[number].split()):
            if marks := set(postings.pop(word, "")) ^ {_mark(number)}:
                postings[word] = "".join(sorted(marks))
    return postings


def _shards(postings: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each shard's first word, and its JSON. Neither a word nor a mark needs an escape."""
    words = sorted(postings)
    if re.search("[\U00010000-\U0010ffff]", "".join(words)):
        words.sort(key=lambda word: word.encode("utf-16-be"))  # as JavaScript compares these
    entries = [f'"{word}":"{postings[word]}"' for word in words]
    start = size = 0
    for end, entry in enumerate(entries, 1):
        size += len(entry)
        if size >= SHARD_CHARACTERS or end == len(entries):
            yield words[start], "{" + ",".join(entries[start:end]) + "}"
            start, size = end, 0
