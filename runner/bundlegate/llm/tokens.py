"""Token counts with no tokenizer: a bound for the budget, and estimates for the window."""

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
    """No tokenizer makes more than one token of a byte."""
    return _size(request) + TEMPLATE_TOKENS + MESSAGE_TOKENS * len(request.messages)


def likely_tokens(request: Request) -> int:
    return estimate_tokens(_size(request))


def least_tokens(request: Request) -> int:
    """A word or number is a token at least, so a server that counts fewer has cut the prompt."""
    return len(_WORD.findall(request.text)) * 9 // 10


def window_tokens(request: Request) -> int:
    structure = estimate_tokens(len(request.structure.encode()))  # common words, in any vocabulary
    return cautious_tokens(request.text) + structure + MESSAGE_TOKENS * len(request.messages)


def cautious_tokens(text: str) -> int:
    """What a small vocabulary needs: a token for each digit, mark and byte beyond ASCII."""
    content = text.encode()
    others = len(content.translate(None, _LETTERS))
    return others + round((len(content) - others) / _LETTERS_PER_TOKEN)


def _size(request: Request) -> int:
    return len(request.text.encode()) + len(request.structure.encode())
