"""`--mcp-config`: MCP servers, and those of their tools that a model may call."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, StrictBool, model_validator

from bundlegate.base.json_errors import MisplacedError
from bundlegate.base.record import PositiveAmount, Record, SafeName, Text
from bundlegate.formats.profile import Url, check_may_carry


def _as_words(command: object) -> object:
    import shlex

    # Backslashes are kept, for Windows paths.
    return shlex.split(command.replace("\\", "\\\\")) if isinstance(command, str) else command


class McpServer(Record):
    name: SafeName
    transport: Literal["http", "stdio"]
    url: Url | None = None
    command: Annotated[tuple[Text, ...], BeforeValidator(_as_words)] = ()
    args: tuple[str, ...] = ()
    allowed_tools: Annotated[tuple[Text, ...], Field(min_length=1)]
    timeout_seconds: PositiveAmount = Field(default=60, validate_default=True)
    credential_env: Text | None = None
    keep_bodies: StrictBool = False

    @property
    def contact(self) -> str:
        where = self.url or f"the program {self.command[0]}"
        return f"MCP server {self.name} at {where} ({', '.join(self.allowed_tools)})"

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        needs, other = ("url", "command") if self.transport == "http" else ("command", "url")
        if not getattr(self, needs) or getattr(self, other) or (self.url and self.args):
            reason = f"the {self.transport} server '{self.name}' needs '{needs}' and no '{other}'"
            raise MisplacedError(reason, "transport")
        check_may_carry(self.url, self.credential_env)
        return self


class McpConfig(Record):
    servers: Annotated[tuple[McpServer, ...], Field(min_length=1)]

    @model_validator(mode="after")
    def _names_each_once(self) -> Self:
        names = [server.name for server in self.servers]
        for place, name in enumerate(names):
            if name in names[:place]:
                raise MisplacedError(f"server name '{name}' is repeated", "servers", place, "name")
        return self
