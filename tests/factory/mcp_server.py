"""A real MCP server: over stdio, or over HTTP on the loopback port that it is given."""

import sys

from mcp.server import MCPServer
from pydantic import StrictFloat, StrictInt

server = MCPServer("meters")


@server.tool()
def readings(year: StrictInt, factor: StrictFloat) -> list[dict[str, str | float]]:
    return [{"meter": f"M{n}|{year}", "kWh": n * factor} for n in range(1, 300)]


@server.tool()
def broken() -> str:
    raise ValueError("no meters")


if len(sys.argv) > 1:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
else:
    server.run("stdio")
