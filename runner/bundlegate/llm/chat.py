"""The types of a request to a model, its reply, and the ways in which it can fail."""

import json
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from decimal import Decimal
from typing import Any, NamedTuple, Protocol

from bundlegate.formats.outbox import Stop
from bundlegate.formats.profile import Role
from bundlegate.formats.work import TokenUsage

Json = Mapping[str, Any]
BEFORE_EVALUATION = " before this approach was evaluated"
FILTERED = "the provider's content filter stopped the call"
EXCERPT_CHARACTERS = 300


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
    extra_content: Json | None = None  # Gemini's signature, which it needs to get back

    @property
    def as_sent(self) -> Json:
        """The call as it stands in an assistant message."""
        function = {"name": self.name, "arguments": self.arguments}
        extra = {"extra_content": self.extra_content} if self.extra_content else {}
        return {"id": self.id, "type": "function", "function": function, **extra}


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

    async def send(self, request: Request, output_cap: int, on_chunk: Callable[[], None]) -> Reply:
        """Send the request once, and report each chunk of a streamed reply. Raises Unanswered."""


class Unanswered(Exception):
    """No usable answer came. The message is the reason that the settlement gives."""

    stop: Stop | None = None  # None if only this question is lost
    may_be_billed = False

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


class CapIgnored(ProviderFailure):
    """The server wrote more than the output cap allows, so the budget cannot be kept."""

    def __init__(self, what: str) -> None:
        reason = f"{what}, so the budget cannot be kept; check output_cap_parameter in the profile"
        super().__init__(reason, may_be_billed=True)


def reported_usage(
    read: int | None, written: int | None, total: int | None, cached: int | None
) -> TokenUsage | None:
    """Record a server's token counts. None if it does not count, and sends nothing or zeros."""
    if not read or written is None:
        return None
    written = max(written, (total or 0) - read)  # some servers count reasoning in the total alone
    return TokenUsage(input_tokens=read, output_tokens=written, cached_tokens=cached or 0, calls=1)


def refusal_of(words: str | None) -> str:
    return f"the model refused: {excerpt(words)}" if words else ""


def excerpt(text: str) -> str:
    """Shorten a server's text to one line for a message."""
    line = valid_unicode(" ".join(text.split()))
    return line if len(line) <= EXCERPT_CHARACTERS else line[:EXCERPT_CHARACTERS] + "…"


def valid_unicode(text: str) -> str:
    """Join the halves of an emoji that a stream split, and replace a half that stands alone."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def compact(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"), default=_number)


def _number(value: Decimal) -> int | float:
    """Turn a script's decimal into a JSON number. A tool may insist that 2 is not 2.0."""
    return int(value) if str(value).removeprefix("-").isdigit() else float(value)
