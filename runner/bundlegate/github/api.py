"""GitHub's REST API: paging, rate limits, and retries that never repeat a POST blindly."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from itertools import count
from typing import Any, TypeVar

import httpx2

from bundlegate.base.errors import Denied, ServiceFailure
from bundlegate.base.limits import SERVICE_ATTEMPTS

T = TypeVar("T")

LONGEST_WAIT = 600  # seconds; a runner is paid for while it waits
PAGE = 100


class Missing(ServiceFailure):
    """GitHub answered that the thing does not exist, or that the token may not see it."""


class _Unanswered(ServiceFailure):
    """A request got no answer, so it may or may not have taken effect."""


@dataclass(frozen=True)
class Api:
    http: httpx2.Client
    wait: Callable[[float, str], None]  # seconds, and why

    def get(self, path: str, **query: str | int) -> Any:
        return self._repeated("GET", path, params=query).json()

    def patch(self, path: str, body: dict[str, Any]) -> Any:
        return self._repeated("PATCH", path, json=body).json()

    def pages(self, path: str, **query: str) -> Iterator[Any]:
        # By number, not by the address in `Link`, so that the token goes to one host only.
        for page in count(1):
            response = self._repeated("GET", path, params={**query, "per_page": PAGE, "page": page})
            yield from response.json()
            if "next" not in response.links:
                return

    def post(self, path: str, body: dict[str, Any], look: Callable[[], Any | None]) -> Any:
        """Create something once. If the answer is lost, `look` checks whether it was created."""

        def again() -> Any:
            return look() or self._send("POST", path, json=body).json()

        return self._retried(lambda: self._send("POST", path, json=body).json(), again)

    def _repeated(self, method: str, path: str, **parts: Any) -> httpx2.Response:
        def send() -> httpx2.Response:
            return self._send(method, path, **parts)

        return self._retried(send, send)

    def _retried(self, attempt: Callable[[], T], again: Callable[[], T]) -> T:
        for failures in range(SERVICE_ATTEMPTS - 1):
            try:
                return attempt()
            except _Unanswered as failure:
                self.wait(2**failures, str(failure))
                attempt = again
        return attempt()

    def _send(self, method: str, path: str, **parts: Any) -> httpx2.Response:
        request = f"{method} {path}"
        for earlier in range(SERVICE_ATTEMPTS):
            try:
                response = self.http.request(method, path, **parts)
            except httpx2.RequestError as error:
                cause = str(error) or type(error).__name__
                raise _Unanswered(
                    f"{self.http.base_url} did not answer {request}: {cause}"
                ) from None
            seconds = _rate_limit_wait(response, earlier)
            if seconds is None:
                return _checked(response, request)
            if seconds > LONGEST_WAIT or earlier == SERVICE_ATTEMPTS - 1:
                break
            self.wait(seconds, f"GitHub's rate limit stopped {request}")
        raise ServiceFailure(
            f"GitHub's rate limit stopped {request}, for another {seconds} seconds."
            " Run this job again after that."
        )


def connect(url: str, token: str) -> httpx2.Client:
    headers = {
        "Accept": "application/vnd.github+json",
        "Authorization": f"Bearer {token}",
        "User-Agent": "bundlegate",
        "X-GitHub-Api-Version": "2022-11-28",
    }
    return httpx2.Client(base_url=url, headers=headers, timeout=30)


def _rate_limit_wait(response: httpx2.Response, earlier: int) -> int | None:
    """Give the seconds that GitHub asks us to wait, or None if this is no rate limit."""
    headers = response.headers
    if response.status_code not in (403, 429):
        return None
    if headers.get("retry-after", "").isdecimal():
        return int(headers["retry-after"])
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal() and "date" in headers:
        now = int(parsedate_to_datetime(headers["date"]).timestamp())
        return max(int(reset) - now, 0) + 1
    if response.status_code == 429 or "rate limit" in response.text.lower():
        return 60 << earlier
    return None


def _checked(response: httpx2.Response, request: str) -> httpx2.Response:
    status = response.status_code
    try:
        body = response.json()
    except ValueError:
        kind = _Unanswered if status >= 500 or response.is_success else ServiceFailure
        raise kind(f"GitHub answered {request} with {status} and no JSON") from None
    if response.is_success:
        return response
    causes = [body, *body.get("errors", ())] if isinstance(body, dict) else []
    words = (cause.get("message") if isinstance(cause, dict) else cause for cause in causes)
    failure = _Unanswered if status >= 500 else {403: Denied, 404: Missing}.get(status)
    raise (failure or ServiceFailure)(
        f"GitHub answered {request} with {status}: {'; '.join(map(str, filter(None, words)))}"
    )
