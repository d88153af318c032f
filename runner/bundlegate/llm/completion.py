"""Reads a server's answer. Status 200 promises nothing about what is in it."""

import json
import re
from typing import Annotated

from pydantic import BaseModel, Field, NonNegativeInt

from bundlegate.formats.work import TokenUsage
from bundlegate.llm.chat import Call, ProviderFailure, Reply

FILTERED = "the provider's content filter stopped the call"
EXCERPT_CHARACTERS = 300

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class _Function(BaseModel):
    name: str
    arguments: str = ""


class _ToolCall(BaseModel):
    id: str = ""
    function: _Function


class _Message(BaseModel):
    content: str | None = None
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


def read_completion(body: str) -> Reply:
    try:
        # A reply that was cut inside an emoji ends in half of one, which UTF-8 cannot hold.
        whole = _LONE_SURROGATE.sub("\ufffd", json.dumps(json.loads(body), ensure_ascii=False))
        completion = _Completion.model_validate_json(whole)
    except (ValueError, RecursionError):
        raise ProviderFailure(
            f"the server's answer is no chat completion; check the address: {excerpt(body)}",
            may_be_billed=True,
        ) from None
    choice = completion.choices[0]
    message = choice.message
    refusal = f"the model refused: {excerpt(message.refusal)}" if message.refusal else ""
    return Reply(
        text=message.content or "",
        calls=tuple(
            Call(call.id or f"call-{place}", call.function.name, call.function.arguments)
            for place, call in enumerate(message.tool_calls or ())
        ),
        usage=_usage(completion.usage),
        truncated=choice.finish_reason == "length",
        refusal=FILTERED if choice.finish_reason == "content_filter" else refusal,
    )


def excerpt(text: str) -> str:
    line = _LONE_SURROGATE.sub("\ufffd", " ".join(text.split()))
    return line if len(line) <= EXCERPT_CHARACTERS else line[:EXCERPT_CHARACTERS] + "…"


def _usage(usage: _Usage | None) -> TokenUsage | None:
    """A server that does not count sends nothing, or zeros."""
    if not usage or not usage.prompt_tokens or usage.completion_tokens is None:
        return None
    details = usage.prompt_tokens_details
    return TokenUsage(
        input_tokens=usage.prompt_tokens,
        # Some servers count reasoning in the total alone.
        output_tokens=max(usage.completion_tokens, (usage.total_tokens or 0) - usage.prompt_tokens),
        cached_tokens=(details and details.cached_tokens) or 0,
        calls=1,
    )
