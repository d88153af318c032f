"""Keeps a connection's failures away from the run that uses it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import TypeVar

T = TypeVar("T")

CLOSING_SECONDS = 5


@asynccontextmanager
async def held_open(connection: AbstractAsyncContextManager[T], seconds: float) -> AsyncIterator[T]:
    """Open it within `seconds`, in a task of its own.

    An MCP client that loses its server cancels the task that opened it, which must not be the run.
    """
    opened: asyncio.Future[T] = asyncio.get_running_loop().create_future()
    finished = asyncio.Event()

    async def hold() -> None:
        async with connection as value:
            opened.set_result(value)
            await finished.wait()

    holder = asyncio.create_task(hold())
    try:
        either: list[asyncio.Future[T] | asyncio.Task[None]] = [opened, holder]
        await asyncio.wait(either, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        if not opened.done():
            raise (holder.done() and holder.exception()) or TimeoutError
        yield opened.result()
    finally:
        finished.set()
        if opened.done():
            await asyncio.wait([holder], timeout=CLOSING_SECONDS)
        holder.cancel()
        await asyncio.gather(holder, return_exceptions=True)
