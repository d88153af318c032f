"""Searches a bundle's concepts for the words that an answer key says are absent (Regel U)."""

from collections.abc import Collection, Iterator, Mapping
from unicodedata import normalize

from bundlegate.compiler.load.bundle import read_content
from bundlegate.compiler.load.cache import Cache
from bundlegate.compiler.parallel import parallel_map
from bundlegate.formats.bundle import Bundle
from bundlegate.formats.context_set import Occurrence


def find_words(bundle: Bundle, anchors: Collection[str], cache: Cache | None) -> list[Occurrence]:
    """Find every line that holds one of the words. The cache remembers files that hold none."""
    if not anchors:
        return []
    words = {anchor: _folded(anchor.encode()) for anchor in sorted(anchors)}
    topic = f"without {list(words)!a}"
    known_clean = cache.read(topic, bundle.root) if cache else {}
    clean = {path: bundle.documents[path].checksum for path in bundle.concepts}
    unknown = [path for path, content in clean.items() if known_clean.get(path) != content]
    results = parallel_map(lambda path: _search(bundle, path, words), unknown)
    occurrences = [occurrence for found in results for occurrence in found]
    for occurrence in occurrences:
        clean.pop(occurrence.path, None)
    if cache and clean != known_clean:
        cache.write(topic, bundle.root, clean)
    return occurrences


def _search(bundle: Bundle, path: str, words: Mapping[str, str]) -> list[Occurrence]:
    text = _folded(read_content(bundle, path))
    return [
        Occurrence(anchor, path, line)
        for anchor, word in words.items()
        if word in text
        for line in _lines_with(word, text)
    ]


def _folded(content: bytes) -> str:
    return normalize("NFC", content.decode(errors="replace")).casefold()


def _lines_with(word: str, text: str) -> Iterator[int]:
    line, line_end = 1, 0
    while (start := text.find(word, line_end)) >= 0:
        line += text.count("\n", line_end, start)
        yield line
        if (line_end := text.find("\n", start + 1)) < 0:
            return
