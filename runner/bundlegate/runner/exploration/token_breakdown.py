"""Splits a call's tokens by what they carried: instructions, documents, replies and so on."""

from collections import Counter
from collections.abc import Iterable

from bundlegate.formats.exploration import Content
from bundlegate.formats.work import TokenUsage
from bundlegate.llm.chat import Request
from bundlegate.llm.tool_history import ToolExchange


def tokens_by_content(
    request: Request, usage: TokenUsage, looked_up: Iterable[ToolExchange], evidence: Iterable[str]
) -> Counter[Content]:
    """Divide the input tokens in proportion to bytes. The parts add up to the call's total."""
    stable, *others = (message["content"] or "" for message in request.messages)
    rest = "".join(others)
    quoted = sum(_size(text) for text in evidence if text in stable)
    sizes: dict[Content, int] = {
        "instructions": _size(stable) - quoted,
        "definitions": _size(request.structure),
        "listings": 0,
        "documents": quoted,
    }
    for result in (entry.result for entry in looked_up):
        if result.text in rest:
            sizes["documents" if result.path else "listings"] += _size(result.text)
            rest = rest.replace(result.text, "", 1)
    whole = sum(sizes.values()) + _size(rest)
    shares = Counter[Content]()
    for kind, size in sizes.items():
        shares[kind] = usage.input_tokens * size // whole
    shares["task"] = usage.input_tokens - shares.total()
    shares["replies"] = usage.output_tokens
    return shares


def _size(text: str) -> int:
    return len(text.encode())
