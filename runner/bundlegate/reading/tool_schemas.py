"""The library's methods, as a model is offered them."""

from collections.abc import Callable
from inspect import Parameter, signature

from bundlegate.base.phrases import join_names
from bundlegate.llm.chat import Json
from bundlegate.llm.tools import Tool, ToolError, ToolResult, clipped
from bundlegate.reading.reading_tools import ReadingTools

LAST_PAGE = 1_000_000


def reading_tools(library: ReadingTools) -> list[Tool]:
    return [
        _tool(library.list_bundles, "List the bundles."),
        _tool(library.read_bundle, "A bundle's top folder and its index."),
        _tool(library.read_dir, "List a folder's concepts and subfolders."),
        _tool(library.search, "Find concepts by a few keywords."),
        _tool(library.read_file, "Read a concept, or the section under one heading."),
    ]


def cost_line_tool(library: ReadingTools) -> Tool:
    return _tool(library.find_cost_lines, "Cost lines whose code or description holds every word.")


def _tool(method: Callable[..., ToolResult], description: str) -> Tool:
    """Each parameter is text, or the page number."""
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
