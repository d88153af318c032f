"""Runs a coroutine to its end from ordinary code, also where an event loop is already running."""

import asyncio
import signal
import threading
from collections.abc import Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import FrameType
from typing import Any, TypeVar

T = TypeVar("T")


def run_blocking(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine and wait for its result. Ctrl-C or SIGTERM cancels it.

    If the coroutine does not handle the cancellation, KeyboardInterrupt is raised.
    """
    if not _is_loop_running():
        with _sigterm_as_ctrl_c():
            return asyncio.run(work)
    with ThreadPoolExecutor(1) as thread:  # a thread can run only one loop
        return thread.submit(asyncio.run, work).result()


def _is_loop_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


@contextmanager
def _sigterm_as_ctrl_c() -> Iterator[None]:
    """Treat SIGTERM as Ctrl-C, so that a job that is told to stop records what it has paid for."""

    def interrupt(number: int, frame: FrameType | None) -> None:
        ctrl_c = signal.getsignal(signal.SIGINT)  # asyncio's, unless a background job ignores it
        (ctrl_c if callable(ctrl_c) else signal.default_int_handler)(number, frame)

    if threading.current_thread() is not threading.main_thread():  # which alone gets signals
        yield
        return
    earlier = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)
