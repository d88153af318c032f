"""Reads the errors that model servers report, and decides what each means for a run."""

import re
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2

from bundlegate.formats.profile import Profile
from bundlegate.llm.chat import FILTERED, ProviderFailure, Unanswered, excerpt
from bundlegate.llm.tokens import WINDOW_HINT

_OVERFLOW = {"context_length_exceeded", "exceed_context_size_error"}
_FILTERS = {"content_filter", "invalid_prompt", "bio_policy"}
_STATUS_OF_KIND = {"rate_limit_exceeded": 429, "too_many_requests": 429}


class ServerError(Exception):
    """An error from a model server: an HTTP status, or an `error` inside an answer with 200."""

    def __init__(self, error: Any, status: int | None = None, after_output: bool = False) -> None:
        if isinstance(error, list) and error:  # Gemini wraps its error in a list
            error = error[0]
        if isinstance(error, dict):
            error = error.get("error") or error
        fields = error if isinstance(error, dict) else {}
        self.message = str(fields.get("message", error) or "no message")
        self.kinds = {str(fields.get(key)) for key in ("code", "type")}
        self.status = status or _status_in(self.kinds)
        self.after_output = after_output  # the model had begun to write, which is billed

    @property
    def is_truncation(self) -> bool:
        """Whether the model used its whole output cap, which OpenAI can report as a 400."""
        return "could not finish the message because max_tokens" in self.message.lower()

    def refuses(self, parameter: str) -> bool:
        """Whether this rejects the request, and names the parameter."""
        is_named = re.search(rf"\b{re.escape(parameter)}\b", self.message)
        return self.status in (400, 422) and bool(is_named) and not self.after_output

    def failure(self, profile: Profile, headers: httpx2.Headers) -> Unanswered:
        """Word the error for the settlement, with whether to try again and to count its cost."""
        failure = self._classified(profile, _retry_after(headers))
        if isinstance(failure, ProviderFailure):
            failure.status = self.status
        failure.may_be_billed |= self.after_output
        return failure

    def _classified(self, profile: Profile, pause: float) -> Unanswered:
        status, kinds = self.status, self.kinds
        said = f"HTTP {status}: {excerpt(self.message)}"
        if kinds & _FILTERS:
            return Unanswered(f"{FILTERED} ({said})")
        if status == 413 or kinds & _OVERFLOW:
            reason = f"the prompt overflowed the model's window ({said}). {WINDOW_HINT}"
            return ProviderFailure(reason, lasting=False)
        if status == 402 or "insufficient_quota" in kinds:
            return ProviderFailure(f"the account's quota is exhausted ({said})")
        if status in (401, 403):
            check = f"; check {profile.api_key_env}" if profile.auth == "key" else ""
            return ProviderFailure(f"the model server refused access ({said}){check}")
        if status == 429:
            asked = f" and asks for a pause of {pause:g} s" if pause else ""
            reason = f"the model server is rate limited{asked} ({said})"
            return ProviderFailure(reason, retry_after=pause)
        if status in (408, 409) or status >= 500:
            return ProviderFailure(
                f"the model server failed ({said})",
                may_be_billed=status >= 500 and status != 503,
                retry_after=pause,
            )
        if status < 400:
            return ProviderFailure(f"the model server redirects (HTTP {status}), which is refused")
        hint = self._hint(profile)
        return ProviderFailure(f"the model server refused the request ({said}){hint}")

    def _hint(self, profile: Profile) -> str:
        if self.status == 404:
            chat = '. If it has only Chat Completions, set api = "chat" in the profile'
            return "; check the address, and that it has the model" + chat * (profile.api != "chat")
        if profile.api == "chat" and "/v1/responses" in self.message:
            return '; set api = "responses" in the profile'
        for name in filter(self.refuses, [*profile.parameters, *profile.tool_parameters]):
            return f'; to leave it out, set unset_parameters = ["{name}"] in the profile'
        return ""


def _status_in(kinds: set[str]) -> int:
    """Find the status of an error inside an answer. OpenRouter gives it as the error's code."""
    for kind in sorted(kinds):
        if re.fullmatch("[45][0-9][0-9]", kind):
            return int(kind)
        if kind in _STATUS_OF_KIND:
            return _STATUS_OF_KIND[kind]
    return 400 if "invalid_request_error" in kinds else 500


def _retry_after(headers: httpx2.Headers) -> float:
    """Read the seconds that a server asks us to wait. A date is read by the server's own clock."""
    with suppress(ValueError):
        return max(0, float(headers.get("retry-after-ms", "")) / 1000)
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0, float(value))
    with suppress(ValueError, TypeError):
        pause = parsedate_to_datetime(value) - parsedate_to_datetime(headers.get("date", ""))
        return max(0, pause.total_seconds())
    return 0
