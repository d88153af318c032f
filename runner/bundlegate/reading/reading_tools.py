"""The tools with which a model lists, searches and reads bundles, a page at a time."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from inspect import Parameter, signature
from math import ceil
from unicodedata import normalize

from bundlegate.base.phrases import did_you_mean, join_names, pluralise
from bundlegate.base.text_pages import pages, sections
from bundlegate.formats.bundle import BASELINE, cited_as
from bundlegate.formats.current import not_current_mark
from bundlegate.llm.chat import Call, Json, Window
from bundlegate.llm.tools import Tool, ToolError, ToolResult, clipped, tool_call
from bundlegate.reading.readable_bundle import ReadableBundle
from bundlegate.reading.search import SearchIndex

PAGE_CHARACTERS = 4_000
INDEX_CHARACTERS = 200
TITLE_CHARACTERS = 160
HITS_PER_PAGE = 6
LAST_PAGE = 1_000_000


class ReadingTools:
    """One method for each tool. With several bundles, a path starts with its bundle's id."""

    def __init__(
        self,
        bundles: Sequence[ReadableBundle],
        window: Window | None = None,
        index: SearchIndex | None = None,
    ) -> None:
        self.bundles = {bundle.bundle_id: bundle for bundle in bundles}
        self.index = index or SearchIndex(bundles)
        self.files = {self.path_of(s, path): (s, path) for s in bundles for path in s.concepts}
        self._references = {  # by how their paths start
            self.path_of(bundle, cited_as(name, "")): reference
            for bundle in bundles
            for name, reference in bundle.artefact.references.items()
        }
        self._page_size = min(PAGE_CHARACTERS, window.tokens // 2) if window else PAGE_CHARACTERS

    @cached_property
    def cost_lines(self) -> list[tuple[ReadableBundle, str]]:
        """Each code with its bundle, the largest line first."""
        every = ((bundle, code) for bundle in self.bundles.values() for code in bundle.cost_lines)
        return sorted(every, key=lambda pair: -pair[0].cost_lines[pair[1]].total)

    def path_of(self, bundle: ReadableBundle, path: str) -> str:
        return f"{bundle.bundle_id}/{path}" if len(self.bundles) > 1 else path

    def overview(self, size: int) -> str:
        """List the top folder in about `size` characters, to save the model a first tool call."""
        top = self._listing("")
        shown = pages("\n".join(top), size)[0].rstrip("\n")
        return (
            f"{self.list_bundles().text}\n\nToo large to show; use the tools. Its top folder"
            f" ({len(shown.splitlines())} of {pluralise(len(top), 'entry', 'entries')}):\n{shown}"
        )

    def list_bundles(self, page: int = 1) -> ToolResult:
        lines = [
            f"{name} ({pluralise(len(bundle.concepts), 'concept')}):"
            f" {clipped(bundle.artefact.introduction, INDEX_CHARACTERS)}"
            for name, bundle in self.bundles.items()
        ]
        lines += (
            f"Reference bundle, with paths that start '{start}':"
            f" {clipped(reference.introduction, INDEX_CHARACTERS)}"
            for start, reference in self._references.items()
        )
        return ToolResult(self._page(pluralise(len(lines), "bundle"), "\n".join(lines), page))

    def read_bundle(self, bundle_id: str = "", page: int = 1) -> ToolResult:
        if not bundle_id and len(self.bundles) == 1:
            [bundle_id] = self.bundles
        if bundle := self.bundles.get(bundle_id):
            start, artefact = self.path_of(bundle, ""), bundle.artefact
        elif (start := cited_as(bundle_id.removesuffix(":"), "")) in self._references:
            artefact = self._references[start]
        else:
            known = join_names([*self.bundles, *self._references])
            raise ToolError(f"no such bundle. Bundles: {known}")
        listing = "\n".join(self._listing(start))
        text = f"{listing}\n\nIts index, without headings and links:\n{artefact.introduction}"
        concepts = sum(path.startswith(start) for path in self.files)
        title = f"{bundle_id}, {pluralise(concepts, 'concept')}"
        return ToolResult(self._page(title, text, page), f"showed {title}")

    def read_dir(self, path: str = "", page: int = 1) -> ToolResult:
        folder = tidy_path(path).removesuffix("index.md").rstrip("/")
        folder = "" if folder in ("", ".") else f"{folder}/"
        start = cited_as(folder.rstrip(":/"), "")
        if start in self._references and not self._listing(folder):
            folder = start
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
        paths = [self.path_of(hit.bundle, hit.path) for hit in hits]
        lines = (
            f"{self._line(path)}\n  {hit.snippet}" for path, hit in zip(paths, hits, strict=True)
        )
        heading = _heading(f"{title}, best first", page, ceil(total / HITS_PER_PAGE))
        leads = tuple((path, tool_call("read_file", path=path)) for path in paths)
        return ToolResult("\n".join([heading, *lines]), "found " + ", ".join(paths), leads=leads)

    def read_file(self, path: str, section: str = "", page: int = 1) -> ToolResult:
        path = tidy_path(path)
        if path not in self.files:
            if path == "index.md" or path.endswith(("/index.md", ":index.md")):
                return self.read_dir(path, page)
            # The same words for a file that is hidden and one that does not exist.
            near = [
                known for known in self.files if known[-8:] == path[-8:] or known[:8] == path[:8]
            ]
            hint = did_you_mean(path[:200], near[:500]) or " Try search or read_dir."
            raise ToolError(f"no such concept among the {len(self.files)} that can be read.{hint}")
        bundle, own_path = self.files[path]
        text, title = bundle.body(own_path), self._line(path)
        if mark := not_current_mark(bundle.concepts[own_path], bundle.as_of):
            title += f". {mark.removesuffix('.')}"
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
        result = ToolResult(self._page(title, text, page), "read", keep=True, path=path)
        if wanted or page >= len(self._pages(text)):
            return result
        more = tool_call("read_file", path=path, page=page + 1)
        return result._replace(leads=((f"{path}, page {page + 1}", more),))

    def find_cost_lines(self, query: str = "", page: int = 1) -> ToolResult:
        words, every = query.casefold().split(), self.cost_lines
        lines = [
            self.path_of(bundle, bundle.cost_line(code))
            for bundle, code in every
            if all(
                w in f"{code} {bundle.cost_lines[code].description or ''}".casefold() for w in words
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
        bundle, own_path = self.files[path]
        entry = bundle.concepts[own_path]
        return f"{path} — {clipped(f'{entry.type}: {entry.title}', TITLE_CHARACTERS)}"

    def _page(self, title: str, text: str, page: int) -> str:
        every = self._pages(text)
        return f"{_heading(title, page, len(every))}\n{every[page - 1]}"

    def _pages(self, text: str) -> list[str]:
        return pages(text.strip("\n"), self._page_size)


def _heading(title: str, page: int, last: int) -> str:
    if page > last:
        raise ToolError(f"there is no page {page}; the last is {last}")
    return title if last == 1 else f"{title} [page {page} of {last}]"


def tidy_path(path: str) -> str:
    return normalize("NFC", path.strip()).removeprefix("./").lstrip("/")


def reading_tools(reader: ReadingTools) -> list[Tool]:
    """The tools for listing, searching and reading concepts, as a model is offered them."""
    return [
        _tool(reader.list_bundles, "List the bundles."),
        _tool(reader.read_bundle, "A bundle's top folder and its index."),
        _tool(reader.read_dir, "List a folder's concepts and subfolders."),
        _tool(reader.search, "Find concepts by a few keywords."),
        _tool(reader.read_file, "Read a concept, or the section under one heading."),
    ]


def first_calls(query: str, cited: Sequence[str] = ()) -> list[Call]:
    """Start a model's reading: search for the task's own words, and open what it cites."""
    return [tool_call("search", query=query), *(tool_call("read_file", path=p) for p in cited[:2])]


def cost_line_tool(reader: ReadingTools) -> Tool:
    return _tool(reader.find_cost_lines, "Cost lines whose code or description holds every word.")


def _tool(method: Callable[..., ToolResult], description: str) -> Tool:
    """Wrap a method as a tool. Its parameters are all text, except for `page`."""
    parameters = signature(method).parameters
    required = [name for name, p in parameters.items() if p.default is Parameter.empty]
    types = {name: {"type": "integer" if name == "page" else "string"} for name in parameters}

    async def run(arguments: Json) -> ToolResult:
        given = {name: value for name, value in arguments.items() if value is not None}
        if unknown := sorted(given.keys() - parameters.keys()):
            raise ToolError(
                f"no argument '{clipped(unknown[0], 40)}'; it takes {join_names(parameters)}"
            )
        if missing := [name for name in required if name not in given]:
            raise ToolError(f"the argument '{missing[0]}' is missing")
        return method(**{n: _page(v) if n == "page" else str(v) for n, v in given.items()})

    schema = {"type": "object", "properties": types, "required": required}
    return Tool(method.__name__, description, schema, run)


def _page(value: object) -> int:
    text = str(value).removesuffix(".0")
    if not (text.isdecimal() and len(text) < 8 and 1 <= int(text) <= LAST_PAGE):
        raise ToolError("pages are whole numbers, counted from 1")
    return int(text)
