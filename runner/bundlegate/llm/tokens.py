"""Counts tokens without a tokenizer: an upper bound for the budget, and several estimates."""

import re
import string

from bundlegate.base.text import estimate_tokens
from bundlegate.llm.chat import Request

TEMPLATE_TOKENS = 256  # what a chat template adds, its instructions on tools included
MESSAGE_TOKENS = 16
_LETTERS_PER_TOKEN = 3.0
_LETTERS = (string.ascii_letters + " ").encode()
_WORD = re.compile(r"[^\W\d_]+|\d{1,3}")


def most_tokens(request: Request) -> int:
    """The most input tokens that a request can cost: no tokenizer makes two of one byte."""
    return _size(request) + TEMPLATE_TOKENS + MESSAGE_TOKENS * len(request.messages)


def likely_tokens(request: Request) -> int:
    """The input tokens that a request is expected to cost with a hosted model."""
    return estimate_tokens(_size(request))


def least_tokens(request: Request) -> int:
    """The fewest input tokens that a server can count without having cut the prompt."""
    # Every word or number is at least one token.
    return len(_WORD.findall(request.text)) * 9 // 10


def window_tokens(request: Request) -> int:
    """A high estimate of how much of the context window a request fills."""
    structure = estimate_tokens(len(request.structure.encode()))  # common words, in any vocabulary
    return cautious_tokens(request.text) + structure + MESSAGE_TOKENS * len(request.messages)


def cautious_tokens(text: str) -> int:
    """A high estimate for a text, with a token for each digit, mark and byte beyond ASCII."""
    content = text.encode()
    others = len(content.translate(None, _LETTERS))
    return others + round((len(content) - others) / _LETTERS_PER_TOKEN)


def _size(request: Request) -> int:
    return len(request.text.encode()) + len(request.structure.encode())
