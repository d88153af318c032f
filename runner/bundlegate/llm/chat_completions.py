"""Writes requests for the Chat Completions API, and reads its answers, whole or streamed."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, NonNegativeInt

from bundlegate.formats.profile import Profile
from bundlegate.llm.chat import FILTERED, Call, Json, Reply, Request, refusal_of, reported_usage
from bundlegate.llm.server_errors import ServerError

PATH = "/chat/completions"
STREAMING = {"stream": True, "stream_options": {"include_usage": True}}


def request_body(request: Request, profile: Profile, output_cap: int) -> dict[str, Any]:
    body = {
        **profile.parameters_for(with_tools=bool(request.tools)),
        "model": profile.model_of(request.role),
        "messages": list(request.messages),
        profile.output_cap_parameter: output_cap,
    }
    if request.tools:
        body["tools"] = list(request.tools)
    if request.schema:
        schema = {"name": request.role, "strict": True, "schema": request.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    return body


def join_stream(chunks: Sequence[Json]) -> Json | None:
    """Join a stream's chunks into a whole answer. None if the stream ended before the answer."""
    choices = [choice for chunk in chunks for choice in chunk.get("choices") or ()]
    deltas = [choice.get("delta") or {} for choice in choices]
    message = {
        key: "".join(_text_of(delta.get(key)) for delta in deltas)
        for key in ("content", "refusal", "reasoning", "reasoning_content")
    }
    calls = _join_calls([piece for delta in deltas for piece in delta.get("tool_calls") or ()])
    finish_reason, error = _last("finish_reason", choices), _last("error", [*chunks, *choices])
    if not (finish_reason or error):
        return None
    choice = {"message": {**message, "tool_calls": calls}, "finish_reason": finish_reason}
    return {"choices": [choice], "usage": _last("usage", chunks), "error": error}


def read_reply(answer: Json) -> Reply:
    """Raises ServerError for an error in the answer, and ValueError for anything unexpected."""
    first = (answer.get("choices") or [{}])[0]
    error = answer.get("error") or first.get("error")
    if error or first.get("finish_reason") == "error":
        written = (value for key, value in (first.get("message") or {}).items() if key != "role")
        raise ServerError(error, after_output=any(written))
    completion = _Completion.model_validate(answer)
    choice, usage = completion.choices[0], completion.usage or _Usage()
    return Reply(
        text=choice.message.content,
        calls=tuple(
            Call(c.id or f"call-{place}", c.function.name, c.function.arguments, c.extra_content)
            for place, c in enumerate(choice.message.tool_calls or ())
        ),
        usage=reported_usage(
            usage.prompt_tokens,
            usage.completion_tokens,
            usage.total_tokens,
            (usage.prompt_tokens_details or _PromptDetails()).cached_tokens,
        ),
        truncated=choice.finish_reason in ("length", "model_length"),
        refusal=(
            FILTERED
            if choice.finish_reason == "content_filter"
            else refusal_of(choice.message.refusal)
        ),
    )


def _last(key: str, parts: Sequence[Json]) -> Any:
    return next((part[key] for part in reversed(parts) if part.get(key)), None)


def _text_of(content: Any) -> Any:
    """Get the text of a message's content. Mistral sends a list of parts, its thinking included."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part["type"] == "text")
    return content or ""


def _join_calls(pieces: Sequence[Json]) -> list[Json]:
    """Join the pieces of tool calls. Gemini sends each call whole, and with no index."""
    calls: list[list[Json]] = []
    at_index: dict[int, list[Json]] = {}
    for piece in pieces:
        call = at_index.get(piece.get("index", -1))
        if not call or piece.get("id") not in (None, "", call[0].get("id")):
            calls.append(call := [])
        if piece.get("index") is not None:
            at_index[piece["index"]] = call
        call.append(piece)
    return [_join_call(call) for call in calls]


def _join_call(pieces: Sequence[Json]) -> Json:
    functions = [piece.get("function") or {} for piece in pieces]
    arguments = "".join(function.get("arguments") or "" for function in functions)
    return {
        "id": _last("id", pieces),
        "function": {"name": _last("name", functions) or "", "arguments": arguments},
        "extra_content": _last("extra_content", pieces),
    }


class _Function(BaseModel):
    name: str
    arguments: str = ""


class _ToolCall(BaseModel):
    id: str | None = None
    function: _Function
    extra_content: dict[str, Any] | None = None


class _Message(BaseModel):
    content: Annotated[str, BeforeValidator(_text_of)] = ""
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None


class _PromptDetails(BaseModel):
    cached_tokens: NonNegativeInt | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    total_tokens: NonNegativeInt | None = None
    prompt_tokens_details: _PromptDetails | None = None


class _Completion(BaseModel):
    choices: Annotated[list[_Choice], Field(min_length=1)]
    usage: _Usage | None = None
