"""Turns a chat completion into a stream, or into the answer of the Responses API."""

WIRES = {
    f"{api}-{'streamed' if stream else 'whole'}": {"api": api, "stream": stream}
    for api in ("chat", "responses")
    for stream in (False, True)
}
INCOMPLETE = {"length": "max_output_tokens", "content_filter": "content_filter"}


def pieces(text):
    """A short first piece, so that a key or a word near the start is split."""
    return [piece for piece in (text[:9], text[9:60], text[60:]) if piece]


def chunk(delta, finish_reason=None):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}


def chat_chunks(completion, options):
    [choice] = completion["choices"]
    message = choice["message"]
    yield chunk({"role": "assistant", "content": ""})
    for key in ("content", "refusal"):
        value = message.get(key) or ""
        parts = pieces(value) if isinstance(value, str) else [[part] for part in value]
        yield from (chunk({key: part}) for part in parts)
    for index, call in enumerate(message.get("tool_calls", ())):
        if "extra_content" in call:  # Gemini sends a call whole, with no index
            yield chunk({"tool_calls": [call]})
            continue
        function = call["function"]
        opening = {**call, "index": index, "function": {**function, "arguments": ""}}
        yield chunk({"tool_calls": [opening]})
        for piece in pieces(function["arguments"]):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    yield chunk({}, choice["finish_reason"])
    if options.get("include_usage"):
        yield {"choices": [], "usage": completion["usage"]}
    yield "data: [DONE]"


def as_response(completion):
    [choice], usage = completion["choices"], completion["usage"]
    message, cut = choice["message"], INCOMPLETE.get(choice["finish_reason"])
    output = [{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "x"}]
    parts = []
    if message["content"]:
        parts.append({"type": "output_text", "text": message["content"], "annotations": []})
    if message.get("refusal"):
        parts.append({"type": "refusal", "refusal": message["refusal"]})
    if parts:
        said = {"id": "msg_1", "role": "assistant", "status": "completed", "content": parts}
        output.append({"type": "message", **said})
    output += (
        {"type": "function_call", "id": f"fc_{c['id']}", "call_id": c["id"], **c["function"]}
        for c in message.get("tool_calls", ())
    )
    return {
        "id": "resp_1",
        "object": "response",
        "created_at": 0,
        "model": "m",
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "status": "incomplete" if cut else "completed",
        "error": None,
        "incomplete_details": cut and {"reason": cut},
        "output": output,
        "usage": usage
        and {
            "input_tokens": usage["prompt_tokens"],
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": usage["completion_tokens"],
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": sum(usage.values()),
        },
    }


def response_events(response):
    begun = {**response, "status": "in_progress", "output": [], "usage": None}
    yield {"type": "response.created", "response": begun}
    for item in response["output"]:
        for part in item.get("content", ()):
            for piece in pieces(part.get("text", "")):
                yield {"type": "response.output_text.delta", "delta": piece}
        yield {"type": "response.output_item.done", "item": item}
    yield {"type": f"response.{response['status']}", "response": response}
