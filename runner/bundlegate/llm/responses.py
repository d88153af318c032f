"""Writes requests for the Responses API, and reads its answers, whole or streamed."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

from pydantic import BaseModel, NonNegativeInt

from bundlegate.formats.profile import Profile
from bundlegate.llm.chat import FILTERED, Call, Json, Reply, Request, refusal_of, reported_usage
from bundlegate.llm.server_errors import ServerError

PATH = "/responses"
STREAMING = {"stream": True}

_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")
# Chat Completions parameters that stand inside an object here.
_NESTED = {"reasoning_effort": ("reasoning", "effort"), "verbosity": ("text", "verbosity")}


def request_body(request: Request, profile: Profile, output_cap: int) -> dict[str, Any]:
    body = {
        **profile.parameters_for(with_tools=bool(request.tools)),
        "model": profile.model_of(request.role),
        "input": [item for message in request.messages for item in _items(message)],
        "max_output_tokens": output_cap,
    }
    if "store" not in profile.unset_parameters:
        body.setdefault("store", False)  # or else the provider keeps the prompt for 30 days
    for name, (outer, inner) in _NESTED.items():
        if name in body:
            body[outer] = {**body.get(outer, {}), inner: body.pop(name)}
    if request.tools:
        # Strict tools could have no optional arguments.
        body["tools"] = [
            {"type": "function", "strict": False, **tool["function"]} for tool in request.tools
        ]
    if request.schema:
        schema = {"name": request.role, "strict": True, "schema": request.schema}
        body["text"] = {**body.get("text", {}), "format": {"type": "json_schema", **schema}}
    return body


def join_stream(events: Sequence[Json]) -> Json | None:
    """Find the whole answer in a stream's last event. None if the stream ended before it."""
    deltas = [event for event in events if event.get("type", "").endswith(".delta")]
    for event in events:
        if event.get("type") == "error" or event.get("error"):
            return {"error": event, "output": deltas}
        if event.get("type") in _LAST_EVENTS:
            answer: Json = event["response"]
            return {**answer, "output": deltas} if answer.get("error") else answer
    return None


def read_reply(answer: Json) -> Reply:
    """Raises ServerError for an error in the answer, and ValueError for anything unexpected."""
    if answer.get("error") or answer.get("status") == "failed":
        raise ServerError(answer.get("error"), after_output=bool(answer.get("output")))
    response = _Response.model_validate(answer)
    usage = response.usage or _Usage()
    # Earlier messages are the model's commentary on its way to the answer.
    parts = next((i.content for i in reversed(response.output) if i.type == "message"), None) or ()
    calls = (item for item in response.output if item.type == "function_call")
    is_filtered = (response.incomplete_details or {}).get("reason") == "content_filter"
    return Reply(
        text="".join(part.text for part in parts),
        calls=tuple(Call(call.call_id, call.name, call.arguments) for call in calls),
        usage=reported_usage(
            usage.input_tokens,
            usage.output_tokens,
            usage.total_tokens,
            (usage.input_tokens_details or _InputDetails()).cached_tokens,
        ),
        truncated=response.status == "incomplete",
        refusal=FILTERED if is_filtered else refusal_of("".join(part.refusal for part in parts)),
    )


def _items(message: Json) -> Iterator[Json]:
    """Turn a Chat Completions message into input items.

    A call goes back without its item id, which would oblige us to send the model's reasoning too.
    """
    if message["role"] == "tool":
        output = {"call_id": message["tool_call_id"], "output": message["content"]}
        yield {"type": "function_call_output", **output}
    elif message["content"] is not None:
        yield {"type": "message", "role": message["role"], "content": message["content"]}
    for call in message.get("tool_calls", ()):
        yield {"type": "function_call", "call_id": call["id"], **call["function"]}


class _Part(BaseModel):
    text: str = ""
    refusal: str = ""


class _Item(BaseModel):
    type: str
    content: list[_Part] | None = None
    call_id: str = ""
    name: str = ""
    arguments: str = ""


class _InputDetails(BaseModel):
    cached_tokens: NonNegativeInt | None = None


class _Usage(BaseModel):
    input_tokens: NonNegativeInt | None = None
    output_tokens: NonNegativeInt | None = None
    total_tokens: NonNegativeInt | None = None
    input_tokens_details: _InputDetails | None = None


class _Response(BaseModel):
    status: Literal["completed", "incomplete"] = "completed"
    output: list[_Item]
    incomplete_details: dict[str, Any] | None = None
    usage: _Usage | None = None
