"""The one meter. Tokens are reserved before a call, so the cap holds however calls overlap."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from functools import reduce
from typing import NamedTuple

from bundlegate.runner.models.chat import BEFORE_EVALUATION, BudgetSpent, Request
from bundlegate.runner.models.tokens import most_tokens, window_tokens

ANSWER_TOKENS = 700


class Earmark(NamedTuple):
    """What it takes to bring some work to its end."""

    spending: int = 0  # that its calls are expected to use
    headroom: int = 0  # that a call must reserve on top of that, and gives back

    def then(self, later: "Earmark") -> "Earmark":
        """Calls take turns at the headroom."""
        return Earmark(self.spending + later.spending, max(self.headroom, later.headroom))


NOTHING = Earmark()


def earmark_for(requests: Iterable[Request]) -> Earmark:
    earmark = NOTHING
    for request in requests:
        prompt = window_tokens(request)
        earmark = earmark.then(Earmark(prompt + ANSWER_TOKENS, most_tokens(request) - prompt))
    return earmark


class Budget:
    def __init__(self, cap: int) -> None:
        self.cap = cap
        self.spent = 0
        self._reserved = 0
        self._earmarks: dict[object, Earmark] = {}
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
                f" (a call needs room for {least} tokens; {self.left} of {self.cap} are left)"
            )
        held = min(wanted, self.left)
        self._reserved += held
        return held

    def settle(self, held: int, used: int) -> None:
        self._reserved -= held
        self.spent += used
        self._wake()

    @asynccontextmanager
    async def earmarked(self, owner: object, earmark: Earmark) -> AsyncIterator[None]:
        """Work does not start on tokens that work under way needs in order to end."""
        while self._earmarks and self._spare(earmark, *self._earmarks.values()) < 0:
            await self._change()
        self._earmarks[owner] = earmark
        try:
            yield
        finally:
            del self._earmarks[owner]
            self._wake()

    def spare_after(self, owner: object, earmark: Earmark) -> int:
        """What nobody needs, once this is the owner's earmark."""
        if owner in self._earmarks:
            self._earmarks[owner] = earmark
        return self._spare(*(self._earmarks | {owner: earmark}).values())

    def _spare(self, *earmarks: Earmark) -> int:
        return self.left - sum(reduce(Earmark.then, earmarks))

    async def _change(self) -> None:
        self._waiting.append(changed := asyncio.Event())
        await changed.wait()

    def _wake(self) -> None:
        while self._waiting:
            self._waiting.pop(0).set()
