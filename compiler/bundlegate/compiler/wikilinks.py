"""Finds the file that a `[[wikilink]]` means, and writes it as an ordinary link."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from unicodedata import normalize

from bundlegate.base.markdown import href
from bundlegate.base.slugs import slugs
from bundlegate.base.text import spliced
from bundlegate.compiler.load.text_links import wikilinks
from bundlegate.formats.bundle import Bundle

_PICTURE = re.compile(r"\.(?:avif|bmp|gif|jpe?g|png|svg|webp)\Z", re.IGNORECASE)


class WikilinkTargets:
    """As in Obsidian, a wikilink gives the end of a path, in any case and with or without `.md`."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def matches(self, source: str, written: str) -> list[str]:
        """Every file that a wikilink in `source` could mean."""
        name = _folded(written.partition("#")[0].strip())
        if not name:
            return [source]
        if name.startswith(("./", "../")):
            name = "/" + posixpath.normpath(_folded(source.rpartition("/")[0] or ".") + "/" + name)
        exact = self._by_ending.get("/" + name) if "/" in name else None
        return exact or self._by_ending.get(name, [])

    def address(self, source: str, written: str) -> str | None:
        """The target of the ordinary link that says the same. None unless one file matches."""
        matches, heading = self.matches(source, written), written.rpartition("#")[2]
        if len(matches) != 1:
            return None
        fragment = "#" + next(slugs([heading.strip()])) if "#" in written else ""
        return fragment if fragment and matches == [source] else href(source, matches[0]) + fragment

    def rewrites(
        self, source: str, body: bytes, may_link: Callable[[str], bool] = bool
    ) -> Iterator[tuple[int, int, bytes]]:
        """The span of each wikilink in a body that has one target, and the link to put there."""
        for match in wikilinks(body):
            written = match["target"].decode()
            address = self.address(source, written)
            if address and may_link(target := self.matches(source, written)[0]):
                # An embedded page becomes a link to it, and an embedded picture stays a picture.
                mark = match["embed"] if _PICTURE.search(target) else b""
                label = (match["label"] or match["target"]).strip()
                yield *match.span(), b"%b[%b](%b)" % (mark, label, address.encode())

    def as_links(self, source: str, body: str) -> str:
        """The body with each wikilink that has one target written as an ordinary link."""
        if "[[" not in body:
            return body
        content = body.encode()
        return spliced(content, self.rewrites(source, content)).decode()

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        """`a/b.md` stands under `b`, `a/b` and `/a/b`."""
        found = defaultdict(list)
        for path in self._bundle.files:
            parts = ["", *_folded(path).split("/")]
            for start in range(len(parts)):
                found["/".join(parts[start:])].append(path)
        return found


def _folded(path: str) -> str:
    return normalize("NFC", path).casefold().removesuffix(".md")
