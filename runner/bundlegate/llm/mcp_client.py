"""Connects to MCP servers, and offers a model those of their tools that are allowed."""

import asyncio
import hashlib
import json
import logging
import os
import re
from collections import Counter
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any, TypeVar

import anyio
import httpx2
import mcp
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from bundlegate.base.errors import ServiceFailure
from bundlegate.base.phrases import join_names
from bundlegate.base.text import encodable
from bundlegate.formats.mcp_config import McpServer
from bundlegate.formats.profile import is_loopback
from bundlegate.formats.work import ExternalCall
from bundlegate.llm.chat import Json, compact, excerpt
from bundlegate.llm.tools import TOOL_NAMES, Tool, ToolResult, clipped

T = TypeVar("T")

CLOSING_SECONDS = 5
RESULT_CHARACTERS = 4_000
DESCRIPTION_CHARACTERS = 500
MOST_LISTING_PAGES = 100

# With no handler, the SDK prints a traceback for each stray line from a server, and quotes the
# line, which may hold a credential. What matters to a run reaches it as an error.
for _logger in ("mcp", "client"):
    logging.getLogger(_logger).addHandler(logging.NullHandler())


class McpTools:
    def __init__(
        self, servers: Sequence[McpServer], credentials: Mapping[str, str], folder: Path = Path()
    ) -> None:
        """`credentials` are by server name. A server's command is started in `folder`."""
        self._folder = folder
        self.servers, self._credentials = tuple(servers), credentials
        self.tools: list[Tool] = []

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        """Connect to every server and fill `tools`.

        Raises ServiceFailure if a server does not answer, or lacks an allowed tool.
        """
        self.tools = []
        names = _names_for_models(self.servers)
        async with AsyncExitStack() as stack:
            for server in self.servers:
                try:
                    opening = _held_open(self._session(server), float(server.timeout_seconds))
                    client, known = await stack.enter_async_context(opening)
                except Exception as error:
                    why = self._why(server, error)
                    raise ServiceFailure(f"the MCP server {server.name} failed: {why}") from None
                if lacking := [name for name in server.allowed_tools if name not in known]:
                    raise ServiceFailure(
                        f"the MCP server {server.name} has no {join_names(lacking)}"
                    )
                self.tools += [
                    self._tool(names[server.name, name], server, client, known[name])
                    for name in dict.fromkeys(server.allowed_tools)
                ]
            yield

    async def call_once(self, server: McpServer, arguments: Json) -> str:
        """Connect, call the server's first allowed tool, and return its whole answer."""
        tool = server.allowed_tools[0]
        try:
            with anyio.fail_after(float(server.timeout_seconds)):
                async with self._session(server) as (client, known):
                    result = (
                        await client.call_tool(tool, dict(arguments)) if tool in known else None
                    )
        except Exception as error:
            raise ServiceFailure(f"the MCP server failed: {self._why(server, error)}") from None
        if result is None:
            raise ServiceFailure(f"the MCP server has no tool {tool}; it has {join_names(known)}")
        if result.is_error:
            why = excerpt(self._without_secrets(_text_of(result)))
            raise ServiceFailure(f"the MCP tool {tool} failed: {why}")
        if (data := _structured(result)) is None:
            return _text_of(result)
        return data if isinstance(data, str) else compact(data)

    @asynccontextmanager
    async def _session(self, server: McpServer) -> AsyncIterator[tuple[mcp.Client, dict[str, Any]]]:
        credential = self._credentials.get(server.name)
        async with AsyncExitStack() as stack:
            if server.url:
                http = httpx2.AsyncClient(
                    headers={"Authorization": f"Bearer {credential}"} if credential else {},
                    timeout=httpx2.Timeout(None, connect=10),
                    trust_env=not is_loopback(server.url),
                )
                await stack.enter_async_context(http)
                transport = streamable_http_client(server.url, http_client=http)
            else:
                # A child inherits only a few harmless variables, and so no other key.
                passed = {server.credential_env: credential} if server.credential_env else None
                program, *words = *server.command, *server.args
                command = mcp.StdioServerParameters(
                    command=program, args=words, env=passed, cwd=self._folder
                )
                # What it prints may hold its credential, and a log gets published.
                transport = stdio_client(command, stack.enter_context(open(os.devnull, "w")))  # noqa: SIM115
            client = await stack.enter_async_context(mcp.Client(transport, cache=None))
            known: dict[str, Any] = {}
            cursor = None
            for _ in range(MOST_LISTING_PAGES):
                listing = await client.list_tools(cursor=cursor)
                known |= {tool.name: tool for tool in listing.tools}
                if not (cursor := listing.next_cursor):
                    break
            yield client, known

    def _tool(self, name: str, server: McpServer, client: mcp.Client, known: Any) -> Tool:
        def record(arguments: Json, text: str = "", failed: bool = True) -> ExternalCall:
            return ExternalCall(
                server=server.name,
                tool=known.name,
                failed=failed,
                result_bytes=len(text.encode()),
                result_sha256=hashlib.sha256(text.encode()).hexdigest(),
                arguments=compact(arguments) if server.keep_bodies else None,
                result=text if server.keep_bodies else None,
            )

        async def run(arguments: Json) -> ToolResult:
            try:
                with anyio.fail_after(float(server.timeout_seconds)):
                    result = await client.call_tool(known.name, dict(arguments))
                text, failed = self._without_secrets(_text_of(result)), result.is_error
            except Exception as error:
                text, failed = self._why(server, error), True
            shown = f"Error: {text}" if failed else text
            if len(shown) > RESULT_CHARACTERS:
                cut = f"\n[cut: the first {RESULT_CHARACTERS} of {len(shown)} characters]"
                shown = shown[:RESULT_CHARACTERS] + cut
            external = record(arguments, text, failed)
            return ToolResult(shown, keep=not failed, failed=failed, external=external)

        about = clipped(f"From {server.name}: {known.description or name}", DESCRIPTION_CHARACTERS)
        return Tool(name, about, known.input_schema, run, record)

    def _why(self, server: McpServer, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, TimeoutError):
            return f"no answer in {float(server.timeout_seconds):g} s"
        return excerpt(self._without_secrets(str(error) or type(error).__name__))

    def _without_secrets(self, text: str) -> str:
        for secret in self._credentials.values():
            text = text.replace(secret, "[credential]")
        return encodable(text)


def _names_for_models(servers: Sequence[McpServer]) -> dict[tuple[str, str], str]:
    """Name each tool for the model: by its own name, or `server__tool` if that is shared."""
    pairs = list(dict.fromkeys((s.name, tool) for s in servers for tool in s.allowed_tools))
    uses = Counter([*TOOL_NAMES, *(tool for _, tool in pairs)])
    names: dict[tuple[str, str], str] = {}
    for server, tool in pairs:
        wanted = tool if uses[tool] == 1 else f"{server}__{tool}"
        name = re.sub(r"[^A-Za-z0-9_-]", "_", wanted)[:60]  # the names that OpenAI accepts
        while name in (*TOOL_NAMES, *names.values()):
            name = f"{name[:56]}_{len(names)}" if len(name) > 56 else f"{name}_"
        names[server, tool] = name
    return names


def _text_of(result: Any) -> str:
    """Put a tool's whole result in words: its parts, and its structured content."""
    texts = list(map(_text_of_part, result.content))
    data = _structured(result)
    if data is not None and not _is_repeated(data, texts):
        texts.append(data if isinstance(data, str) else compact(data))
    return "\n".join(texts)


def _text_of_part(part: Any) -> str:
    if part.type == "resource_link":
        return f"[a link to {part.uri}, which is not opened]"
    text = getattr(part.resource if part.type == "resource" else part, "text", None)
    return f"[{part.type} content, which is not shown]" if text is None else str(text)


def _structured(result: Any) -> Any:
    """Get a result's structured content. Servers wrap a list or a text as `{"result": …}`."""
    data = result.structured_content
    return data["result"] if isinstance(data, dict) and list(data) == ["result"] else data


def _is_repeated(data: Any, texts: list[str]) -> bool:
    """Whether the texts say just what the data does, as a whole or with one text for each item."""
    if not texts:
        return False
    if texts in ([data], data):
        return True
    try:
        values = list(map(json.loads, texts))
    except (ValueError, RecursionError):
        return False
    return values in ([data], data)


@asynccontextmanager
async def _held_open(
    connection: AbstractAsyncContextManager[T], seconds: float
) -> AsyncIterator[T]:
    """Open a connection within `seconds`, in a task of its own.

    An MCP client that loses its server cancels the task that opened it, which must not be the run.
    """
    opened: asyncio.Future[T] = asyncio.get_running_loop().create_future()
    finished = asyncio.Event()

    async def hold() -> None:
        async with connection as value:
            opened.set_result(value)
            await finished.wait()

    holder = asyncio.create_task(hold())
    try:
        either: list[asyncio.Future[T] | asyncio.Task[None]] = [opened, holder]
        await asyncio.wait(either, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        if not opened.done():
            raise (holder.done() and holder.exception()) or TimeoutError
        yield opened.result()
    finally:
        finished.set()
        if opened.done():
            await asyncio.wait([holder], timeout=CLOSING_SECONDS)
        holder.cancel()
        await asyncio.gather(holder, return_exceptions=True)
