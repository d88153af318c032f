"""The types of a request to a model, its reply, and the ways in which it can fail."""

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
    """One request, with its messages and tools in their Chat Completions form.

    It has tools or a schema but never both, since servers ignore the tools when given a schema.
    """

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
        """The tools, earlier tool calls and schema as JSON, which a server also charges for."""
        calls = [call for message in self.messages for call in message.get("tool_calls", ())]
        return "".join(compact(part) for part in (*self.tools, *calls, self.schema) if part)


class Call(NamedTuple):
    """A tool call that a model asks for."""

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
    """The size of a model's context window."""

    tokens: int
    source: str  # where the figure comes from, for the announcement


class Transport(Protocol):
    """Whatever answers requests: a model server or a script."""

    def connected(self) -> AbstractAsyncContextManager[object]: ...

    async def send(self, request: Request, output_cap: int) -> Reply:
        """Send the request once. Raises Unanswered."""


class Unanswered(Exception):
    """No usable answer came. The message is the reason that the settlement gives."""

    stop: Stop | None = None  # None if only this question is lost

    @property
    def general_reason(self) -> str:
        """The reason without its mention of an approach, for exploring and scoring."""
        return str(self).replace(BEFORE_EVALUATION, "")


class BudgetSpent(Unanswered):
    """The budget has no room for the call."""

    stop = "budget"


class ScriptEnded(Unanswered):
    """The scripted replies for a role are used up."""

    stop = "script"


class Unparsable(Unanswered):
    """The reply is not the JSON that was asked for."""


class ProviderFailure(Unanswered):
    """The model server failed, refused the request or could not be reached."""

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
    """Turn a script's decimal into a JSON number. A tool may insist that 2 is not 2.0."""
    return int(value) if str(value).removeprefix("-").isdigit() else float(value)
