"""The search index: sorted words in shards, so that a query loads only the few that it needs.

Each file is a script, because a page opened from disk may load scripts but not data.
"""

import json
import re
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from itertools import accumulate, filterfalse, repeat
from unicodedata import normalize

from bundlegate.site.addresses import GENERATED
from bundlegate.site.page import SearchText
from bundlegate.site.translator import Translator

FOLDER = f"{GENERATED}/search"
FILE_BYTES = 8_000  # only a file with a single entry is larger

_LONGEST_WORD = 40
_WORD = re.compile(rf"[^\W_]{{1,{_LONGEST_WORD}}}")  # search.js splits a query in the same way
_IN_TITLE = "!"  # opens a word of a title, so that those sort together

_FIRST_MARK = 0x100  # a page's mark is one character; search.js counts from here too
_SURROGATES = range(0xD800, 0xE000)
# Lowers ASCII letters, and makes a space of every other ASCII character that no word holds.
_FOLDED = bytes(b if b > 127 or chr(b).isalnum() else 32 for b in range(256)).lower()

_ENCODER = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False)

# A page's title, address, place and summary, and then its words with spaces between them.
Indexed = tuple[tuple[str, str, str, str], bytes]
# For each word the marks of its pages, in order. Like the words above, both are in UTF-8.
Postings = dict[bytes, bytes]


def index_page(title: str, address: str, page: SearchText) -> Indexed:
    words = _words(f"{title} {page.text}")
    words.update(_IN_TITLE + word for word in _words(title))
    summary = " ".join(page.summary[:400].split())
    summary = summary if len(summary) <= 160 else summary[:160].rpartition(" ")[0] + " …"
    return (title[:200], address, page.place[:200], summary), " ".join(words).encode()


def search_files(pages: Sequence[Indexed], t: Translator) -> dict[str, bytes]:
    """Each file by its address."""
    # Among equal matches the lowest number wins, and a short title is the closer match.
    pages = sorted(pages, key=lambda page: len(page[0][0]))
    postings = _postings([text for _, text in pages])

    files: dict[str, bytes] = {}
    first_pages, shards = [], []

    def add(data: bytes) -> str:
        """Named by its content, so that an older index can never be read with a newer file."""
        name = blake2b(data, digest_size=6).hexdigest()
        files[name] = data
        return name

    results = [_json(result) for result, _ in pages]
    for start, part in _in_files(results):
        first_pages.append((start, add(b"[%b]" % part)))
    words = _in_javascript_order(postings)
    # Neither a word nor a mark needs an escape.
    entries = [b'"%b":"%b"' % (word, postings[word]) for word in words]
    for start, shard in _in_files(entries):
        shards.append((words[start].decode(), len(shard), add(b"{%b}" % shard)))
    phrases = {
        "found": t("Pages that match: {n}"),
        "none": t("No page matches"),
        "partial": t("Only part of the index was searched."),
        "whole": t("Search all of it"),
        "failed": t("The search could not be loaded. Reload the page and try again."),
        "more": t("Show more"),
        "prompt": t("Type to start searching"),
    }
    files["index"] = _json({"shards": shards, "results": first_pages, "t": phrases})
    return {
        f"{FOLDER}/{name}.js": b'searchData("%b",%b)' % (name.encode(), data)
        for name, data in files.items()
    }


def _json(value: object) -> bytes:
    return _ENCODER.encode(value).encode(errors="replace")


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


def _postings(texts: Sequence[bytes]) -> Postings:
    found: dict[bytes, bytearray] = defaultdict(bytearray)
    for number, text in enumerate(texts):
        # Adds the page's mark to each of its words. One core does this alone, so C runs the loop.
        marks_so_far = map(found.__getitem__, text.split())
        deque(map(bytearray.extend, marks_so_far, repeat(_mark(number).encode())), maxlen=0)
    return {word: bytes(marks) for word, marks in found.items()}


def _in_javascript_order(postings: Postings) -> list[bytes]:
    """It compares UTF-16, which orders differently only where a character takes four bytes."""
    if re.search(rb"[\xf0-\xf4]", b"".join(postings)):
        return sorted(postings, key=lambda word: word.decode().encode("utf-16-be"))
    return sorted(postings)


def _in_files(entries: Sequence[bytes]) -> Iterator[tuple[int, bytes]]:
    """For each file the number of its first entry, and its entries with commas between them."""
    offsets, start = [0, *accumulate(map(len, entries))], 0
    while start < len(entries):
        end = max(start + 1, bisect_right(offsets, offsets[start] + FILE_BYTES) - 1)
        yield start, b",".join(entries[start:end])
        start = end
