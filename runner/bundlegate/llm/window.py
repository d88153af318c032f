"""The size of a model's context window, and how much of it a prompt may fill."""

from bundlegate.formats.profile import Profile
from bundlegate.llm.chat import Window

LEAST_REPLY_TOKENS = 512
SMALL_WINDOW = 8_192  # below it, a prompt has room for about one page of a bundle
WINDOW_HINT = (
    "Give the server a larger window (for Ollama, OLLAMA_CONTEXT_LENGTH),"
    " and if it does not report it, set context_window in the profile"
)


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
