"""Where each page and file stands in the site."""

from collections.abc import Iterable
from functools import cache
from itertools import count
from urllib.parse import quote

FRONT = "index.html"
OWN = "_site"  # holds everything but the front page and the bundles' own pages

# Opens every URL until a page is written, when it becomes that page's way up to the front page.
# So a link is made once, wherever it is used, and the site works from any folder or prefix.
ROOT = "\0"

_LONGEST_NAME = 200  # in bytes; file systems stop at 255


@cache
def url(address: str) -> str:
    return ROOT + quote(address)


def rooted(html: bytes, address: str) -> bytes:
    return html.replace(ROOT.encode(), b"../" * address.count("/") or b"./")


def numbered(address: str, number: int) -> str:
    """The address of a list's later page. No name that `Names` gives for a list holds a dot."""
    return address if number == 1 else f"{address.removesuffix('.html')}.{number}.html"


def plain_name(text: str) -> str:
    """Any text as a file name that every system accepts."""
    return "".join(c if c.isalnum() else "-" for c in text[:60]).strip("-") or "-"


class Names:
    """Hands out names that differ even where the file system ignores letter case."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = {name.casefold() for name in taken}
        self._repeats: dict[str, count[int]] = {}

    def claim(self, stem: str, suffix: str = "") -> str:
        folder, slash, name = stem.rpartition("/")
        stem = folder + slash + name.encode()[:_LONGEST_NAME].decode(errors="ignore")
        claimed = stem + suffix
        while claimed.casefold() in self._taken:
            claimed = f"{stem}-{next(self._repeats.setdefault(stem.casefold(), count(2)))}{suffix}"
        self._taken.add(claimed.casefold())
        return claimed
