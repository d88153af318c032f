"""The types of a tool that a model can call, and of its result."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from bundlegate.formats.work import ExternalCall
from bundlegate.llm.chat import Call, Json, compact

# The tools that read a bundle. No MCP server's tool may take one of these names.
TOOL_NAMES = ("list_bundles", "read_bundle", "read_dir", "search", "read_file", "find_cost_lines")


class ToolResult(NamedTuple):
    text: str
    summary: str = ""  # what later steps are told, once the text is no longer shown
    keep: bool = False  # shown again when the answer is asked for
    path: str | None = None  # the file that was read, which may now be cited
    failed: bool = False
    external: ExternalCall | None = None
    leads: tuple[tuple[str, Call], ...] = ()  # the calls that it suggests, each with a label


class ToolError(Exception):
    """The call was wrong. The model is told why, and may try another."""


class Tool(NamedTuple):
    name: str
    description: str
    parameters: Json
    run: Callable[[Json], Awaitable[ToolResult]]
    # For an MCP tool: makes the record of a call that is under way, in case it never returns.
    unanswered: Callable[[Json], ExternalCall] | None = None

    @property
    def is_external(self) -> bool:
        return self.unanswered is not None

    @property
    def definition(self) -> Json:
        """The tool as a request describes it to the model."""
        function = {"name": self.name, "description": self.description}
        return {"type": "function", "function": {**function, "parameters": self.parameters}}


def tool_call(name: str, /, **arguments: object) -> Call:
    """A call that the program makes on a model's behalf."""
    return Call(name, name, compact(arguments))


def clipped(text: str, most: int) -> str:
    """One line of at most `most` characters, with a mark where it was cut."""
    line = " ".join(text.split())
    return line if len(line) <= most else line[:most] + "…[cut]"
