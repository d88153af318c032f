"""What goes to a model and what comes back, whoever answers."""

import json
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager
from decimal import Decimal
from typing import Any, NamedTuple, Protocol

from bundlegate.formats.outbox import Stop
from bundlegate.formats.profile import Role
from bundlegate.formats.work import TokenUsage

Json = Mapping[str, Any]
BEFORE_EVALUATION = " before this approach was evaluated"


class Request(NamedTuple):
    """Messages, tools and schema stand in their Chat Completions form. Servers let a schema
    silence the tools, so a request has one or the other."""

    role: Role
    messages: tuple[Json, ...]
    tools: tuple[Json, ...] = ()
    schema: Json | None = None

    @property
    def text(self) -> str:
        """The messages, as a person would read them."""
        return "\n\n".join(message["content"] or "" for message in self.messages)

    @property
    def structure(self) -> str:
        """All but the messages' text that a server may show the model, and charge for."""
        calls = [call for message in self.messages for call in message.get("tool_calls", ())]
        return "".join(compact(part) for part in (*self.tools, *calls, self.schema) if part)


class Call(NamedTuple):
    id: str
    name: str
    arguments: str


class Reply(NamedTuple):
    text: str
    calls: tuple[Call, ...] = ()
    usage: TokenUsage | None = None
    truncated: bool = False
    refusal: str = ""  # the model's own, or a content filter's


class Window(NamedTuple):
    tokens: int
    source: str  # where the figure comes from, for the announcement


class Transport(Protocol):
    def connected(self) -> AbstractAsyncContextManager[object]: ...

    async def send(self, request: Request, output_cap: int) -> Reply:
        """One try. Raises Unanswered."""


class Unanswered(Exception):
    """No usable answer came. The message is the reason that the settlement gives."""

    stop: Stop | None = None  # None if only this question is lost

    @property
    def plainly(self) -> str:
        """The reason, for work that is no approach."""
        return str(self).replace(BEFORE_EVALUATION, "")


class BudgetSpent(Unanswered):
    stop = "budget"


class ScriptEnded(Unanswered):
    stop = "script"


class Unparsable(Unanswered):
    pass


class ProviderFailure(Unanswered):
    stop = "service"
    status: int | None = None  # the HTTP status, if the server gave one

    def __init__(
        self,
        reason: str,
        *,
        may_be_billed: bool = False,
        retry_after: float | None = None,  # None if another try cannot help
        lasting: bool = True,  # every other question would fail too
    ) -> None:
        super().__init__(reason)
        self.may_be_billed, self.retry_after, self.lasting = may_be_billed, retry_after, lasting


def compact(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"), default=_number)


def _number(value: Decimal) -> int | float:
    """Scripts are read with exact decimals, and a tool may insist that 2 is not 2.0."""
    return int(value) if str(value).removeprefix("-").isdigit() else float(value)
