"""Counts tokens without a tokenizer, and works out how many a model's window has room for."""

import re
import string

from bundlegate.base.text import estimate_tokens
from bundlegate.formats.profile import Profile
from bundlegate.llm.chat import Request, Window

LEAST_REPLY_TOKENS = 512
SMALL_WINDOW = 8_192  # below it, a prompt has room for about one page of a bundle
WINDOW_HINT = (
    "Give the server a larger window (for Ollama, OLLAMA_CONTEXT_LENGTH),"
    " and if it does not report it, set context_window in the profile"
)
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


def window_of(profile: Profile, reported: int | None = None) -> Window:
    """Choose the smaller of the server's and the profile's window, or else the assumed one."""
    stated = profile.context_window
    if reported and reported < (stated or reported + 1):
        return Window(reported, "as the server reports")
    if stated:
        return Window(stated, "from the profile")
    return Window(profile.assumed_window, "assumed")


def prompt_room(profile: Profile, window: Window) -> int:
    """The tokens that a prompt may fill and still leave the reply a fair share."""
    reply = min(profile.max_output_tokens, max(window.tokens // 4, LEAST_REPLY_TOKENS))
    return window.tokens - reply


def _size(request: Request) -> int:
    return len(request.text.encode()) + len(request.structure.encode())
