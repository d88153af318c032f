"""The records that describe a page to the builder, and the paging of long lists."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from bundlegate.site.addresses import list_page_address

Row = TypeVar("Row")

ROWS_PER_PAGE = 100


class NavLink(NamedTuple):
    """A titled link."""

    title: str
    address: str


class Section(NamedTuple):
    """A line in a page's table of contents. Its title and id are HTML already."""

    title: str
    id: str
    depth: int = 0


class SearchText(NamedTuple):
    """What the search index holds of a page."""

    place: str  # shown under the title of a result
    summary: str
    text: str
    ref: str = ""
    about: str = ""  # its description, tags and path


class View(NamedTuple):
    """A template, and everything needed to draw one page with it."""

    title: str
    template: str
    values: Mapping[str, Any]
    menu: str
    trail: Sequence[NavLink] = ()
    sections: Sequence[Section] = ()
    search: SearchText | None = None
    copies: tuple[tuple[str, str], ...] = ()  # linked files: the address, and the file on disk


class Page(NamedTuple):
    """A page to draw. Slow work belongs in `view`, which runs in a worker process."""

    address: str
    view: Callable[[], View]
    fingerprint: bytes | None = None  # of all that it shows; with none, every build draws it


class ListPage(NamedTuple, Generic[Row]):
    """One page of a long list."""

    rows: Sequence[Row]
    number: int
    total: int  # rows in the whole list
    first_address: str

    @property
    def address(self) -> str:
        return self.address_of(self.number)

    @property
    def start(self) -> int:
        return (self.number - 1) * ROWS_PER_PAGE

    @property
    def last(self) -> int:
        return max(1, -(-self.total // ROWS_PER_PAGE))

    @property
    def nearby(self) -> list[int]:
        around = range(max(1, self.number - 2), min(self.last, self.number + 2) + 1)
        return sorted({1, *around, self.last})

    def address_of(self, number: int) -> str:
        return list_page_address(self.first_address, number)


def paginate(rows: Sequence[Row], address: str) -> Iterator[ListPage[Row]]:
    """Split a list into pages. An empty list gets one empty page."""
    for number, start in enumerate(range(0, len(rows) or 1, ROWS_PER_PAGE), 1):
        yield ListPage(rows[start : start + ROWS_PER_PAGE], number, len(rows), address)
