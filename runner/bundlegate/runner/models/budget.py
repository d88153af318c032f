"""The one meter. Tokens are reserved before a call, so the cap holds however calls overlap."""

import asyncio

from bundlegate.runner.models.chat import BEFORE_EVALUATION, BudgetSpent


class Budget:
    def __init__(self, cap: int) -> None:
        self.cap = cap
        self.spent = 0
        self._reserved = 0
        self._waiting: list[asyncio.Event] = []

    @property
    def left(self) -> int:
        return max(0, self.cap - self.spent)

    async def reserve(self, wanted: int, least: int) -> int:
        """Hold `wanted` tokens, or all that is left if that is at least `least`.

        Calls under way mostly use less than they hold, so wait for them before settling for less.
        """
        while self._reserved and self._reserved + wanted > self.left:
            self._waiting.append(settled := asyncio.Event())
            await settled.wait()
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
        while self._waiting:
            self._waiting.pop(0).set()
