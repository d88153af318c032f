"""The token budget. Each call reserves its tokens first, so concurrent calls keep the cap."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile

from bundlegate.base.phrases import format_whole
from bundlegate.llm.chat import BEFORE_EVALUATION, BudgetSpent, Request
from bundlegate.llm.tokens import LEAST_REPLY_TOKENS, most_tokens, window_tokens


def needed_for(request: Request, later: int = 0) -> int:
    """The tokens that must be left to make this call and still have `later` tokens after it."""
    return LEAST_REPLY_TOKENS + max(most_tokens(request), window_tokens(request) + later)


class Budget:
    """Counts the tokens that are spent and reserved under one cap."""

    def __init__(self, cap: int) -> None:
        self.cap = cap
        self.spent = 0
        self._reserved = 0
        self._queue: dict[object, int] = {}  # the work under way, with what each needs to end
        self._waiting: list[asyncio.Event] = []

    @property
    def left(self) -> int:
        return max(0, self.cap - self.spent)

    async def reserve(self, wanted: int, least: int) -> int:
        """Hold `wanted` tokens, or all that is left if that is at least `least`.

        Calls under way mostly use less than they hold, so wait for them before settling for less.
        """
        while self._reserved and self._reserved + wanted > self.left:
            await self._change()
        if least > self.left:
            raise BudgetSpent(
                f"budget exhausted{BEFORE_EVALUATION}"
                f" (a call needs room for {format_whole(least)} tokens;"
                f" {format_whole(self.left)} of {format_whole(self.cap)} are left)"
            )
        held = min(wanted, self.left)
        self._reserved += held
        return held

    def settle(self, held: int, used: int) -> None:
        """Release a reservation, and count what the call used."""
        self._reserved -= held
        self.spent += used
        self._wake()

    @contextmanager
    def queued(self, work: object) -> Iterator[None]:
        """Give the work a place in the queue for the remaining tokens.

        Later work leaves enough for earlier work, so that a short budget finishes one approach
        and does not stop several halfway. The first in the queue never waits.
        """
        self._queue[work] = 0
        try:
            yield
        finally:
            del self._queue[work]
            self._wake()

    async def affords(self, work: object, tokens: int) -> bool:
        """Wait until earlier work has what it needs, then say whether `tokens` are left."""
        if work in self._queue:
            self._queue[work] = tokens
            while (ahead := self._needed_ahead_of(work)) and self.left < ahead + tokens:
                await self._change()
        return tokens <= self.left

    def put_first(self, work: object) -> None:
        self._queue = {work: self._queue[work]} | self._queue

    def _needed_ahead_of(self, work: object) -> int:
        return sum(self._queue[other] for other in takewhile(lambda w: w is not work, self._queue))

    async def _change(self) -> None:
        self._waiting.append(changed := asyncio.Event())
        await changed.wait()

    def _wake(self) -> None:
        while self._waiting:
            self._waiting.pop(0).set()
