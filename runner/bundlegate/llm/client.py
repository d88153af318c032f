"""Sends requests to a model, with retries, and charges every try to the budget."""

from asyncio import sleep
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING, TypeVar

from bundlegate.base.blocking import run_blocking
from bundlegate.base.phrases import format_whole
from bundlegate.base.text import estimate_tokens
from bundlegate.formats.outbox import Mode
from bundlegate.formats.profile import Profile
from bundlegate.formats.work import TokenUsage
from bundlegate.llm.budget import Budget
from bundlegate.llm.chat import (
    CapIgnored,
    ProviderFailure,
    Reply,
    Request,
    Transport,
    Unanswered,
    Window,
)
from bundlegate.llm.tokens import (
    LEAST_REPLY_TOKENS,
    WINDOW_HINT,
    least_tokens,
    most_tokens,
    window_tokens,
)

if TYPE_CHECKING:
    from bundlegate.llm.mcp_client import McpTools

T = TypeVar("T")
# Called before each try with the most that it can cost (False), and then with its cost (True).
OnCharge = Callable[[TokenUsage, bool], None]

FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 120
RETRIES = 2
RATE_LIMIT_SECONDS = 60  # limits are set by the minute, so one should have lifted by then


@dataclass
class Models:
    """A profile's models with their connection and budget, which several jobs may share."""

    profile: Profile
    transport: Transport
    budget: Budget
    window: Window
    mode: Mode = "live"
    mcp_tools: "McpTools | None" = None
    on_progress: Callable[[str], None] = lambda _: None
    _failure: ProviderFailure | None = field(default=None, init=False)
    _overrun: ProviderFailure | None = field(default=None, init=False)

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        """Keep the model's server and any MCP servers connected."""
        self._failure = self._overrun  # the next job may try again, unless that risks the cap
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(self.transport.connected())
            if self.mcp_tools:
                await stack.enter_async_context(self.mcp_tools.connected())
            yield

    def run(self, work: Callable[[], Awaitable[T]]) -> T:
        """Connect, do the work and disconnect. Ctrl-C or SIGTERM raises KeyboardInterrupt."""

        async def while_connected() -> T:
            async with self.connected():
                return await work()

        return run_blocking(while_connected())

    async def call(
        self, request: Request, charge: OnCharge, on_chunk: Callable[[], None] = lambda: None
    ) -> Reply:
        """Send a request, and try again after a failure that may pass. Raises Unanswered."""
        waited = 0.0
        for tries in count(1):
            try:
                return await self._try(request, charge, on_chunk)
            except ProviderFailure as failure:
                if isinstance(failure, CapIgnored):
                    self._overrun = failure
                if (pause := self._pause_after(failure, tries, waited)) is None:
                    if failure.lasting:
                        self._failure = failure
                    raise
                self.on_progress(f"{failure}; trying again in {pause:g} s")
                await sleep(pause)
                waited += pause
        raise AssertionError

    def _pause_after(self, failure: ProviderFailure, tries: int, waited: float) -> float | None:
        """Choose the seconds to wait before another try, or None to give up."""
        if failure.retry_after is None or failure.retry_after > LONGEST_PAUSE_SECONDS:
            return None
        if self.profile.retries is not None:
            goes_on = tries <= self.profile.retries
        else:
            goes_on = tries <= RETRIES or (failure.status == 429 and waited < RATE_LIMIT_SECONDS)
        doubled: float = min(FIRST_PAUSE_SECONDS * 2 ** (tries - 1), LONGEST_PAUSE_SECONDS)
        return max(failure.retry_after, doubled) if goes_on else None

    async def _try(self, request: Request, charge: OnCharge, on_chunk: Callable[[], None]) -> Reply:
        prompt, wanted = most_tokens(request), self._output_cap(request)
        self._raise_lasting_failure()
        held = await self.budget.reserve(prompt + wanted, prompt + min(wanted, LEAST_REPLY_TOKENS))
        # Until the server says otherwise, a call is taken to have cost all that it could.
        cost = worst = TokenUsage(
            input_tokens=prompt, output_tokens=held - prompt, estimated_tokens=held, calls=1
        )
        try:
            if self._failure:  # while this call waited for the budget
                cost = TokenUsage()
                self._raise_lasting_failure()
            charge(worst, False)
            reply = await self.transport.send(request, held - prompt, on_chunk)
            cost = reply.usage or worst
        except Unanswered as failure:
            if not failure.may_be_billed:
                cost = TokenUsage(calls=cost.calls if self.mode == "live" else 0)
            raise
        finally:
            self.budget.settle(held, cost.total)
            charge(cost, True)
        self._check_usage(request, cost, held)
        return reply

    def _raise_lasting_failure(self) -> None:
        if self._failure:
            raise ProviderFailure(str(self._failure))

    def _output_cap(self, request: Request) -> int:
        needed, most = window_tokens(request), self.profile.max_output_tokens
        room = self.window.tokens - needed
        if room < min(most, LEAST_REPLY_TOKENS):
            raise Unanswered(
                f"the prompt, of about {format_whole(needed)} tokens, leaves no room for a reply in"
                f" a window of {format_whole(self.window.tokens)} ({self.window.source}), so it was"
                f" not sent. {WINDOW_HINT}"
            )
        return min(most, room)

    def _check_usage(self, request: Request, usage: TokenUsage, held: int) -> None:
        """Refuse a reply that cost more than was reserved, or whose prompt the server cut."""
        if usage.total > held:
            raise CapIgnored(
                f"the server counted {format_whole(usage.total)} tokens"
                f" for a call capped at {format_whole(held)}"
            )
        if not usage.estimated_tokens and self._was_cut(request, usage.input_tokens):
            raise ProviderFailure(
                f"the server cut the prompt: it read {format_whole(usage.input_tokens)} tokens of"
                f" about {format_whole(window_tokens(request))}, so its reply was not used."
                f" {WINDOW_HINT}",
                lasting=False,
            )

    def _was_cut(self, request: Request, counted: int) -> bool:
        if not least_tokens(request) <= counted < self.window.tokens:
            return True
        if self.window.source != "assumed" or counted.bit_count() != 1:
            return False
        # A server gives its window away by reading exactly a power of two. Hosted ones refuse
        # rather than cut, so there the count must also be too low to be chance.
        expected = estimate_tokens(len(request.text.encode()))
        return counted < expected * (1 if self.profile.ask_for_window else 0.75)
