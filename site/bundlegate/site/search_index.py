"""The search index: sorted words in small files, so that a query loads only the few that it needs.

The words and their weights are those of the model's search tool, and `assets/search.js` reads the
index. Each file is a script, because a page opened from disk may load scripts but not data.
"""

import json
from bisect import bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import blake2b
from itertools import accumulate, repeat
from typing import NamedTuple

from bundlegate.reading import words as analyser
from bundlegate.site.addresses import GENERATED
from bundlegate.site.page import SearchText

FOLDER = f"{GENERATED}/search"

# With these sizes and search.js's limit on word files, a query and its ten hits stay under 500 kB.
_WORD_FILE_BYTES = 8_000  # only a file with a single entry is larger
_RESULT_FILE_BYTES = 6_000
_PASSAGE_BYTES = 8_000
_LONGEST_INLINE_TEXT = 5_000  # bytes; a longer text gets files of its own

_LONGEST_WORD = 80
_LONGEST_COPIED_POSTINGS = 30  # characters; a commoner word's parts only point to the word
_OWN_CODE = "="  # opens the entry of the pages that bear a code
_SURROGATES = range(0xD800, 0xE000)
_ENCODER = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False)


class IndexedPage(NamedTuple):
    """One page's part of the index. `weights` and `passages` hold a character for each word."""

    result: bytes  # JSON: the title, address, place and summary, and the text or its files' names
    length: int
    words: str  # with spaces between them
    weights: str  # in the text, how often the word occurs; above it, the weight of its fields
    passages: str  # the first passage that holds the word, from 1; 0 is above the text


def index_page(title: str, address: str, page: SearchText) -> tuple[IndexedPage, dict[str, bytes]]:
    """Index one page. Also returns the files, by address, from which hits quote its text."""
    above = Counter[str]()
    for field, weight in zip((page.ref, title, page.about), analyser.FIELD_WEIGHTS, strict=True):
        for word in analyser.words_in(field):
            above[word] += weight
    if code := analyser.own_code(page.ref, title):
        above[_OWN_CODE + code] = 1

    passages, counts, first_seen = list(_passages(page.text)), Counter[str](), []
    for number, passage in enumerate(passages, 1):
        known = len(counts)
        counts.update(analyser.words_in(passage))
        first_seen.append(_character(number) * (len(counts) - known))

    files: dict[str, bytes] = {}
    quoted = list(map(_json, passages)) or [b'""']
    text = quoted[0]
    if len(quoted) > 1 or len(text) > _LONGEST_INLINE_TEXT:
        text = _json([_add_file(files, passage) for passage in quoted])
    summary = " ".join(page.summary[:400].split())
    summary = summary if len(summary) <= 160 else summary[:160].rpartition(" ")[0] + " …"
    shown = map(_json, (title[:200], address, page.place[:200], summary))
    indexed = IndexedPage(
        result=b"[%b]" % b",".join((*shown, text)),
        length=len(page.text) + 1,
        words=" ".join([*above, *counts]),
        weights="".join(map(_character, [*above.values(), *counts.values()])),
        passages=_character(0) * len(above) + "".join(first_seen),
    )
    return indexed, files


def search_files(pages: Sequence[IndexedPage]) -> dict[str, bytes]:
    """The files of the index, by address, apart from those that `index_page` gave."""
    files: dict[str, bytes] = {}
    results = [
        (start, _add_file(files, b"[%b]" % b",".join(part)))
        for start, part in _split([page.result for page in pages], _RESULT_FILE_BYTES)
    ]
    shards = []
    for _, part in _split(sorted(map(str.encode, _entries(pages))), _WORD_FILE_BYTES):
        data = b'"%b"' % b";".join(part)  # no character of an entry needs an escape
        shards.append((part[0].partition(b" ")[0].decode(), len(data), _add_file(files, data)))
    body_weights = analyser.body_weights([page.length for page in pages])
    index = {
        "analyser": analyser.as_data(),
        "shards": shards,
        "results": results,
        "bodyWeights": "".join(_character(max(1, round(100 * w))) for w in body_weights),
    }
    return files | {f"{FOLDER}/index.js": b'searchData("index",%b)' % _json(index)}


def _entries(pages: Sequence[IndexedPage]) -> Iterator[str]:
    """An entry for each word, and one for each later part of it: `kulvert betong <postings>`.

    A posting is three characters: the page's number, the word's weight there, and its passage.
    """
    found: dict[str, list[str]] = defaultdict(list)
    for number, page in enumerate(pages):
        # One core does this alone for every word of every page, so C runs the loop.
        new = map("".join, zip(repeat(_character(number)), page.weights, page.passages))
        deque(map(list.append, map(found.__getitem__, page.words.split()), new), maxlen=0)
    for word, parts in found.items():
        if len(word) <= _LONGEST_WORD:
            postings = "".join(parts)
            yield f"{word}  {postings}"
            copied = postings if len(postings) <= _LONGEST_COPIED_POSTINGS else ""
            for start in () if word[0] == _OWN_CODE else analyser.later_starts(word):
                yield f"{word[start:]} {word[:start]} {copied}"


def _passages(text: str) -> Iterator[str]:
    """Cut a text into pieces of limited size, after a line or else after a word."""
    data, start = text.strip().encode(errors="replace"), 0
    while start < len(data):
        end = start + _PASSAGE_BYTES
        if end < len(data):
            end = data.rfind(b"\n", start, end) + 1 or data.rfind(b" ", start, end) + 1 or end
        yield data[start:end].decode(errors="ignore")
        start = end


def _add_file(files: dict[str, bytes], data: bytes) -> str:
    """Name a file by its content, so that an older index can never be read with a newer file."""
    name = blake2b(data, digest_size=6).hexdigest()
    files[f"{FOLDER}/{name}.js"] = b'searchData("%b",%b)' % (name.encode(), data)
    return name


def _json(value: object) -> bytes:
    return _ENCODER.encode(value).encode(errors="replace")


@cache
def _character(number: int) -> str:
    """A number as one character. They start past every separator and what JSON escapes."""
    code = ord("]") + min(number, 1_000_000)
    return chr(code if code < _SURROGATES.start else code + len(_SURROGATES))


def _split(entries: Sequence[bytes], size: int) -> Iterator[tuple[int, Sequence[bytes]]]:
    """Split entries into runs of at most `size` bytes, each with the number of its first."""
    offsets, start = [0, *accumulate(map(len, entries))], 0
    while start < len(entries):
        end = max(start + 1, bisect_right(offsets, offsets[start] + size) - 1)
        yield start, entries[start:end]
        start = end
