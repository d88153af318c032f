"""A Chat Completions server, through the OpenAI SDK."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2
import openai

from bundlegate.base.errors import ServiceFailure
from bundlegate.formats.profile import Profile, is_loopback
from bundlegate.llm.chat import Json, ProviderFailure, Reply, Request, Unanswered
from bundlegate.llm.completion import FILTERED, excerpt, read_completion
from bundlegate.llm.window import WINDOW_HINT

Key = Callable[[], Awaitable[str]]

_OVERFLOW = ("context_length_exceeded", "exceed_context_size_error")
_NO_KEY = "none"  # given no key, the SDK would take OPENAI_API_KEY
# A shorter key is a placeholder, such as `x`, and striking it out would garble every reply.
_SHORTEST_SECRET = 8


class _Sdk(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The SDK's own would add OPENAI_CUSTOM_HEADERS, OPENAI_ORG_ID and OPENAI_PROJECT_ID."""
        json = "application/json"
        return {"Accept": json, "Content-Type": json, "User-Agent": "bundlegate"}


class Endpoint:
    def __init__(self, profile: Profile, key: Key | None) -> None:
        self.profile = profile
        self._key = key
        self._secrets: set[str] = set()

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        """Raises ServiceFailure."""
        async with _Sdk(
            base_url=self.profile.base_url,
            api_key=self._current_key,
            admin_api_key="",
            max_retries=0,  # every try must pass the budget
            timeout=httpx2.Timeout(None, connect=10),
            http_client=_http_client(self.profile.base_url),
        ) as self._sdk:
            yield

    async def send(self, request: Request, output_cap: int) -> Reply:
        answer = await self._exchange(
            self._sdk.post(
                "/chat/completions", body=self._body(request, output_cap), cast_to=httpx2.Response
            )
        )
        return read_completion(answer)

    async def get(self, path: str) -> str:
        return await self._exchange(self._sdk.get(path, cast_to=httpx2.Response))

    async def post(self, path: str, body: Json) -> str:
        """For requests that generate nothing."""
        return await self._exchange(self._sdk.post(path, body=body, cast_to=httpx2.Response))

    def _body(self, request: Request, output_cap: int) -> dict[str, Any]:
        profile = self.profile
        body = {
            **profile.parameters,
            "model": profile.model_of(request.role),
            "messages": list(request.messages),
            profile.output_cap_parameter: output_cap,
        }
        if request.tools:
            body |= {**profile.tool_parameters, "tools": list(request.tools)}
        if request.schema:
            schema = {"name": request.role, "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body

    async def _current_key(self) -> str:
        if self._key is None:
            return _NO_KEY
        key = await self._key()
        if len(key) >= _SHORTEST_SECRET:
            self._secrets.add(key)
        return key

    def _without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return text

    async def _exchange(self, sending: Awaitable[httpx2.Response]) -> str:
        url, seconds = self.profile.base_url, self.profile.timeout_seconds
        try:
            # The SDK's timeout is for each read, so a server that drips bytes would never meet it.
            async with asyncio.timeout(seconds):
                return self._without_secrets((await sending).text)
        except TimeoutError:
            reason = f"{url} gave no answer in {seconds:g} s (the profile's timeout_seconds)"
            raise ProviderFailure(reason, may_be_billed=True) from None
        except openai.APIStatusError as error:
            failure = self._failure(error)
            if isinstance(failure, ProviderFailure):
                failure.status = error.status_code
            raise failure from None
        except openai.APIConnectionError as error:
            cause = error.__cause__
            if isinstance(cause, Unanswered):  # from signing in
                raise cause from None
            why = self._without_secrets(str(cause or error) or type(cause).__name__)
            if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
                reason = f"could not connect to {url}: {why}. Is the server running?"
                raise ProviderFailure(reason, retry_after=0) from None
            reason = f"the connection to {url} broke: {why}"
            raise ProviderFailure(reason, may_be_billed=True, retry_after=0) from None

    def _failure(self, error: openai.APIStatusError) -> Unanswered:
        status, body, kinds = error.status_code, error.body, (error.code, error.type)
        message = body.get("message", body) if isinstance(body, dict) else body
        said = f"HTTP {status}: {excerpt(self._without_secrets(str(message or 'no message')))}"
        if "content_filter" in kinds:
            return Unanswered(f"{FILTERED} ({said})")
        if status == 413 or any(kind in _OVERFLOW for kind in kinds):
            reason = f"the prompt overflowed the model's window ({said}). {WINDOW_HINT}"
            return ProviderFailure(reason, lasting=False)
        if "insufficient_quota" in kinds:
            return ProviderFailure(f"the account's quota is exhausted ({said})")
        if status in (401, 403):
            key = self.profile.api_key_env if self.profile.auth == "key" else None
            check = f"; check {key}" if key else ""
            return ProviderFailure(f"the model server refused access ({said}){check}")
        if status == 429:
            pause = _retry_after(error.response.headers)
            asked = f" and asks for a pause of {pause:g} s" if pause else ""
            return ProviderFailure(
                f"the model server is rate limited{asked} ({said})", retry_after=pause
            )
        if status in (408, 409) or status >= 500:
            return ProviderFailure(
                f"the model server failed ({said})",
                may_be_billed=status >= 500 and status != 503,
                retry_after=_retry_after(error.response.headers),
            )
        if status < 400:
            return ProviderFailure(f"the model server redirects (HTTP {status}), which is refused")
        hint = "; check the address, and that it has the model" if status == 404 else ""
        return ProviderFailure(f"the model server refused the request ({said}){hint}")


def _http_client(url: str) -> httpx2.AsyncClient:
    """A redirect would hand the prompt to an address that was never announced, and a proxy from
    the environment would take loopback traffic off the machine."""
    is_near = is_loopback(url)
    # Loading the certificates is slow, and plain http needs none. This context trusts nobody.
    needs_none = is_near and url.startswith("http:")
    verify = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if needs_none else True
    try:
        return httpx2.AsyncClient(follow_redirects=False, trust_env=not is_near, verify=verify)
    except (ImportError, ValueError, OSError, httpx2.InvalidURL) as error:
        # A proxy's address may hold a password, so an error that quotes it is not repeated.
        why = f": {error}" if isinstance(error, ImportError | OSError) else ""
        raise ServiceFailure(
            f"cannot connect to {url} with what HTTPS_PROXY, HTTP_PROXY, ALL_PROXY or"
            f" SSL_CERT_FILE holds{why}"
        ) from None


def _retry_after(headers: httpx2.Headers) -> float:
    """The header holds seconds, or a date on the server's own clock."""
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0, float(value))
    with suppress(ValueError, TypeError):
        pause = parsedate_to_datetime(value) - parsedate_to_datetime(headers.get("date", ""))
        return max(0, pause.total_seconds())
    return 0
