"""Connects to a model server through the OpenAI SDK, and sends it requests."""

import asyncio
import json
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from typing import Any

import httpx2
import openai

from bundlegate.base.errors import ServiceFailure
from bundlegate.formats.profile import Profile, is_loopback
from bundlegate.llm import chat_completions, responses
from bundlegate.llm.chat import (
    CapIgnored,
    Json,
    ProviderFailure,
    Reply,
    Request,
    Unanswered,
    excerpt,
    valid_unicode,
)
from bundlegate.llm.server_errors import ServerError

Key = Callable[[], Awaitable[str]]

_NO_KEY = "none"  # given no key, the SDK would take OPENAI_API_KEY
# A shorter key is a placeholder, such as `x`, and striking it out would garble every reply.
_SHORTEST_SECRET = 8
_EXTRA_CHUNKS = 1_000  # those of a stream that carry no token
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class _Sdk(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """Leave out OPENAI_CUSTOM_HEADERS, OPENAI_ORG_ID and OPENAI_PROJECT_ID."""
        kind = "application/json"
        return {"Accept": kind, "Content-Type": kind, "User-Agent": "bundlegate"}


class Endpoint:
    """The server of one profile. Its key is struck out of everything that the server says."""

    def __init__(self, profile: Profile, key: Key | None) -> None:
        self.profile = profile
        self._key = key
        self._secrets: set[str] = set()
        self._api = responses if profile.api == "responses" else chat_completions
        self._streams = profile.stream

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        """Keep an HTTP client open. Raises ServiceFailure."""
        async with _Sdk(
            base_url=self.profile.base_url,
            api_key=self._current_key,
            admin_api_key="",
            max_retries=0,  # every try must pass the budget
            timeout=httpx2.Timeout(None, connect=10),
            http_client=_http_client(self.profile.base_url),
        ) as self._sdk:
            yield

    async def send(self, request: Request, output_cap: int, on_chunk: Callable[[], None]) -> Reply:
        body, streams = self._api.request_body(request, self.profile, output_cap), self._streams
        headers = httpx2.Headers()
        try:
            async with self._time_limit() as limit:
                response = await self._sdk.post(
                    self._api.PATH,
                    body={**self._api.STREAMING, **body} if streams else body,
                    cast_to=httpx2.Response,
                    stream=True,  # leaves the body unread, whichever kind it is
                )
                headers = response.headers
                async with aclosing(response):
                    return await self._read(response, limit, output_cap, on_chunk)
        except openai.APIStatusError as refusal:
            error, headers = (
                ServerError(refusal.body, refusal.status_code),
                refusal.response.headers,
            )
        except ServerError as inside:
            error = inside
        if error.is_truncation:
            return Reply("", truncated=True)
        if streams and (error.refuses("stream") or error.refuses("stream_options")):
            self._streams = False  # a refused request costs nothing, so the reservation still holds
            return await self.send(request, output_cap, on_chunk)
        raise self._failure(error, headers)

    async def get(self, path: str) -> str:
        return await self._text(self._sdk.get(path, cast_to=httpx2.Response))

    async def post(self, path: str, body: Json) -> str:
        """Post a request that generates no tokens, and so needs no budget."""
        return await self._text(self._sdk.post(path, body=body, cast_to=httpx2.Response))

    async def _text(self, sending: Awaitable[httpx2.Response]) -> str:
        try:
            async with self._time_limit():
                return self._without_secrets((await sending).text)
        except openai.APIStatusError as refusal:
            error = ServerError(refusal.body, refusal.status_code)
            raise self._failure(error, refusal.response.headers) from None

    async def _read(
        self,
        response: httpx2.Response,
        limit: asyncio.Timeout,
        output_cap: int,
        on_chunk: Callable[[], None],
    ) -> Reply:
        """Read an answer by its content type, since a server may ignore a request to stream."""
        text = ""
        try:
            if "text/event-stream" in response.headers.get("content-type", ""):
                chunks: list[Any] = []
                async for event in httpx2.EventSource(response):
                    if (text := event.data) == "[DONE]":
                        break
                    if text:
                        chunks.append(json.loads(text))
                        limit.reschedule(_loop_time() + self.profile.timeout_seconds)
                        on_chunk()
                    if len(chunks) > 2 * output_cap + _EXTRA_CHUNKS:
                        raise CapIgnored(f"the server kept writing past a cap of {output_cap}")
                if (answer := self._api.join_stream(chunks)) is None:
                    raise httpx2.ReadError("the stream ended before the reply did")
            else:
                await response.aread()
                answer = json.loads(text := response.text)
            # Cleaned only now, since a stream can split a key or an emoji between chunks.
            cleaned = valid_unicode(self._without_secrets(json.dumps(answer, ensure_ascii=False)))
            reply: Reply = self._api.read_reply(json.loads(cleaned))
        except _MALFORMED:
            said = excerpt(self._without_secrets(text))
            reason = f"the server's answer is no model reply; check the address: {said}"
            raise ProviderFailure(reason, may_be_billed=True) from None
        return reply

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

    @asynccontextmanager
    async def _time_limit(self) -> AsyncIterator[asyncio.Timeout]:
        """Raise ProviderFailure if the server stays silent, or the connection fails."""
        url, seconds = self.profile.base_url, self.profile.timeout_seconds
        try:
            # The SDK's timeout is for each read, so a server's keep-alive bytes would defeat it.
            async with asyncio.timeout(seconds) as limit:
                yield limit
        except TimeoutError:
            reason = f"{url} gave no answer in {seconds:g} s (the profile's timeout_seconds)"
            raise ProviderFailure(reason, may_be_billed=True) from None
        except (openai.APIConnectionError, httpx2.RequestError) as error:
            cause = error.__cause__ if isinstance(error, openai.APIConnectionError) else error
            if isinstance(cause, Unanswered):  # from signing in
                raise cause from None
            why = self._without_secrets(str(cause or error) or type(cause).__name__)
            if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
                reason = f"could not connect to {url}: {why}. Is the server running?"
                raise ProviderFailure(reason, retry_after=0) from None
            reason = f"the connection to {url} broke: {why}"
            raise ProviderFailure(reason, may_be_billed=True, retry_after=0) from None

    def _failure(self, error: ServerError, headers: httpx2.Headers) -> Unanswered:
        error.message = self._without_secrets(error.message)
        return error.failure(self.profile, headers)


def _loop_time() -> float:
    return asyncio.get_running_loop().time()


def _http_client(url: str) -> httpx2.AsyncClient:
    """Make a client that follows no redirect, and uses no proxy for loopback.

    Either would hand the prompt to an address that was never announced.
    """
    is_local = is_loopback(url)
    # Loading the certificates is slow, and plain http needs none. This context trusts nobody.
    needs_none = is_local and url.startswith("http:")
    verify = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if needs_none else True
    try:
        return httpx2.AsyncClient(follow_redirects=False, trust_env=not is_local, verify=verify)
    except (ImportError, ValueError, OSError, httpx2.InvalidURL) as error:
        # A proxy's address may hold a password, so an error that quotes it is not repeated.
        why = f": {error}" if isinstance(error, ImportError | OSError) else ""
        raise ServiceFailure(
            f"cannot connect to {url} with what HTTPS_PROXY, HTTP_PROXY, ALL_PROXY or"
            f" SSL_CERT_FILE holds{why}"
        ) from None
