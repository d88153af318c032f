"""The addresses of the site's pages and files, and the URLs that lead to them."""

from collections.abc import Iterable
from functools import cache
from itertools import count
from urllib.parse import quote

FRONT = "index.html"
GENERATED = "_site"  # the folder of everything but the front page and the bundles' documents
MISSING = f"{GENERATED}/missing.html"

# Every URL starts with this mark, which is replaced by `../../` when a page is written. So the same
# link can be used on any page, and the site works from any folder or prefix.
ROOT = "\0"

_LONGEST_NAME = 200  # in bytes; file systems stop at 255


@cache
def url(address: str) -> str:
    return ROOT + quote(address)


def with_relative_urls(html: bytes, address: str) -> bytes:
    """Make the URLs in a page relative to its address."""
    return html.replace(ROOT.encode(), b"../" * address.count("/") or b"./")


def list_page_address(address: str, number: int) -> str:
    """The address of one page of a long list. Lists have no dot in their names, so none collide."""
    return address if number == 1 else f"{address.removesuffix('.html')}.{number}.html"


def safe_file_name(text: str) -> str:
    """Turn any text into a file name that every system accepts."""
    return "".join(c if c.isalnum() else "-" for c in text[:60]).strip("-") or "-"


class UniqueNames:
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
