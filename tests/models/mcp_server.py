"""A real MCP server: over stdio, or over HTTP on the loopback port that it is given."""

import os
import sys
from pathlib import Path

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult

server = MCPServer("prices")


@server.tool()
def price(item: str, context: Context) -> str:
    """The price of an item."""
    header = (context.headers or {}).get("authorization")
    seen = [header, os.environ.get("PRICE_TOKEN"), os.environ.get("OPENAI_API_KEY")]
    return f"{item} costs 4711; seen: {' '.join(filter(None, seen))}"


@server.tool()
def order(item: str) -> str:
    Path("ordered").touch()
    return "ordered"


@server.tool()
def catalogue() -> str:
    return "lamp " * 100_000


@server.tool()
def tariff() -> CallToolResult:
    parts = [
        {"type": "text", "text": "See the attachments."},
        {"type": "resource", "resource": {"uri": "tariff://day", "text": "Day: 1.20"}},
        {"type": "resource", "resource": {"uri": "tariff://scan", "blob": "AAAA"}},
    ]
    return CallToolResult.model_validate({"content": parts, "structuredContent": {"night": 0.8}})


@server.tool()
def meters() -> list[dict[str, int]]:
    return [{"north": 71}, {"south": 72}]


@server.tool()
async def slow() -> str:
    await anyio.sleep(600)
    return "late"


@server.tool()
def crash() -> str:
    os._exit(1)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
    else:
        server.run("stdio")
