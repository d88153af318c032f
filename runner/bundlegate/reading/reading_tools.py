"""The reading tools. Every result is bounded, and says what it is a part of."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from math import ceil
from unicodedata import normalize

from bundlegate.base.phrases import did_you_mean, join_names, pluralise
from bundlegate.base.text_pages import pages, sections
from bundlegate.formats.bundle import BASELINE
from bundlegate.llm.chat import Window
from bundlegate.llm.tools import ToolError, ToolResult, clipped
from bundlegate.reading.readable_bundle import ReadableBundle
from bundlegate.reading.search import SearchIndex

PAGE_CHARACTERS = 4_000
INDEX_CHARACTERS = 200
TITLE_CHARACTERS = 160
HITS_PER_PAGE = 6


class ReadingTools:
    """With several bundles, every path starts with its bundle's id."""

    def __init__(
        self,
        shelves: Sequence[ReadableBundle],
        window: Window | None = None,
        index: SearchIndex | None = None,
    ) -> None:
        self.shelves = {shelf.bundle_id: shelf for shelf in shelves}
        self.index = index or SearchIndex(shelves)
        self.files = {self.path_of(s, path): (s, path) for s in shelves for path in s.concepts}
        self._page_size = min(PAGE_CHARACTERS, window.tokens // 2) if window else PAGE_CHARACTERS

    @cached_property
    def cost_lines(self) -> list[tuple[ReadableBundle, str]]:
        """Each code with its shelf, the largest line first."""
        every = ((shelf, code) for shelf in self.shelves.values() for code in shelf.cost_lines)
        return sorted(every, key=lambda pair: -pair[0].cost_lines[pair[1]].total)

    def path_of(self, shelf: ReadableBundle, path: str) -> str:
        return f"{shelf.bundle_id}/{path}" if len(self.shelves) > 1 else path

    def overview(self, size: int) -> str:
        """For a prompt: enough of the top folder that no first step need be spent on it."""
        top = self._listing("")
        shown = pages("\n".join(top), size)[0].rstrip("\n")
        return (
            f"{self.list_bundles().text}\n\nToo large to show; use the tools. Its top folder"
            f" ({len(shown.splitlines())} of {pluralise(len(top), 'entry', 'entries')}):\n{shown}"
        )

    def list_bundles(self, page: int = 1) -> ToolResult:
        lines = [
            f"{name} ({pluralise(len(shelf.concepts), 'concept')}):"
            f" {clipped(shelf.introduction, INDEX_CHARACTERS)}"
            for name, shelf in self.shelves.items()
        ]
        return ToolResult(self._page(pluralise(len(lines), "bundle"), "\n".join(lines), page))

    def read_bundle(self, bundle_id: str = "", page: int = 1) -> ToolResult:
        if not bundle_id and len(self.shelves) == 1:
            [bundle_id] = self.shelves
        if bundle_id not in self.shelves:
            raise ToolError(f"no such bundle. Bundles: {join_names(self.shelves)}")
        shelf = self.shelves[bundle_id]
        listing = "\n".join(self._listing(self.path_of(shelf, "")))
        text = f"{listing}\n\nIts index, without headings and links:\n{shelf.introduction}"
        title = f"{bundle_id}, {pluralise(len(shelf.concepts), 'concept')}"
        return ToolResult(self._page(title, text, page), f"showed {title}")

    def read_dir(self, path: str = "", page: int = 1) -> ToolResult:
        folder = tidy_path(path).removesuffix("index.md").rstrip("/")
        folder = "" if folder in ("", ".") else f"{folder}/"
        lines = self._listing(folder)
        if not lines and folder:
            raise ToolError(f"no folder '{clipped(path, 200)}' holds a concept; try search")
        title = f"{folder or 'The top folder'}: {pluralise(len(lines), 'entry', 'entries')}"
        return ToolResult(self._page(title, "\n".join(lines), page), f"listed {title}")

    def search(self, query: str, page: int = 1) -> ToolResult:
        if not query.strip():
            raise ToolError("the query is empty; give a few keywords, or list with read_dir")
        hits, total = self.index.search(query, HITS_PER_PAGE, (page - 1) * HITS_PER_PAGE)
        title = f"{total} of {pluralise(len(self.files), 'concept')} match"
        if not total:
            return ToolResult(f"{title}. Try other words, in the bundle's language.")
        paths = [self.path_of(hit.shelf, hit.path) for hit in hits]
        lines = (
            f"{self._line(path)}\n  {hit.snippet}" for path, hit in zip(paths, hits, strict=True)
        )
        heading = _heading(f"{title}, best first", page, ceil(total / HITS_PER_PAGE))
        return ToolResult("\n".join([heading, *lines]), "found " + ", ".join(paths))

    def read_file(self, path: str, section: str = "", page: int = 1) -> ToolResult:
        path = tidy_path(path)
        if path not in self.files:
            if path.rpartition("/")[2] == "index.md":
                return self.read_dir(path, page)
            # The same words for a file that is hidden and one that does not exist.
            near = [
                known for known in self.files if known[-8:] == path[-8:] or known[:8] == path[:8]
            ]
            hint = did_you_mean(path[:200], near[:500]) or " Try search or read_dir."
            raise ToolError(f"no such concept among the {len(self.files)} that can be read.{hint}")
        shelf, own_path = self.files[path]
        text, title = shelf.body(own_path), self._line(path)
        parts = sections(text)
        headings = join_names((clipped(part.heading, 60) for part in parts), most=20) or "none"
        if wanted := section.strip("# ").casefold():
            matching = [part for part in parts if part.heading.casefold() == wanted] or [
                part for part in parts if wanted in part.heading.casefold()
            ]
            if not matching:
                raise ToolError(f"{path} has no such section. Sections: {headings}")
            outermost = (
                m for n, m in enumerate(matching) if not n or m.start >= matching[n - 1].end
            )
            text = "".join(text[part.start : part.end] for part in outermost)
            title += f", only the section '{clipped(section, 60)}'"
        elif len(text) > self._page_size and page == 1:
            title += f". Sections: {headings}"
        return ToolResult(self._page(title, text, page), "read", keep=True, path=path)

    def find_cost_lines(self, query: str = "", page: int = 1) -> ToolResult:
        words, every = query.casefold().split(), self.cost_lines
        lines = [
            self.path_of(shelf, shelf.cost_line(code))
            for shelf, code in every
            if all(
                w in f"{code} {shelf.cost_lines[code].description or ''}".casefold() for w in words
            )
        ]
        title = f"{BASELINE}: {len(lines)} of {pluralise(len(every), 'line')} match, largest first"
        return ToolResult(self._page(title, "\n".join(lines), page), title, keep=True)

    def _listing(self, folder: str) -> list[str]:
        inside = [path.removeprefix(folder) for path in self.files if path.startswith(folder)]
        folders = Counter(name.partition("/")[0] for name in inside if "/" in name)
        return [
            *(f"{folder}{name}/ ({pluralise(n, 'concept')})" for name, n in folders.items()),
            *(self._line(folder + name) for name in inside if "/" not in name),
        ]

    def _line(self, path: str) -> str:
        shelf, own_path = self.files[path]
        entry = shelf.concepts[own_path]
        return f"{path} — {clipped(f'{entry.type}: {entry.title}', TITLE_CHARACTERS)}"

    def _page(self, title: str, text: str, page: int) -> str:
        every = pages(text.strip("\n"), self._page_size)
        return f"{_heading(title, page, len(every))}\n{every[page - 1]}"


def _heading(title: str, page: int, last: int) -> str:
    if page > last:
        raise ToolError(f"there is no page {page}; the last is {last}")
    return title if last == 1 else f"{title} [page {page} of {last}]"


def tidy_path(path: str) -> str:
    return normalize("NFC", path.strip()).removeprefix("./").lstrip("/")
