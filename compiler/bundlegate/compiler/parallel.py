"""Spreads work over the machine's cores when there is enough of it.

Workers are forked, so the work and all it refers to reach them without being copied. Only Linux
forks safely: Windows cannot, and macOS's system libraries start threads unseen. So there, and
beside other threads, this process does all the work.
"""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Fewer items than this are shared out only once they have proved slow: a worker costs time too.
MANY_ITEMS = 300
SLOW_SECONDS = 0.04
MOST_WORKERS = 8
BATCHES = 128  # each has a one-byte ticket, and any pipe holds them all


def parallel_map(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    meanwhile: Callable[[], object] | None = None,
) -> list[Result]:
    """`map`, in order. If workers start, this process calls `meanwhile` before it joins them."""
    done: list[Result] = []
    slow_from = time.process_time() + SLOW_SECONDS
    while len(done) < len(items) < MANY_ITEMS and time.process_time() < slow_from:
        done.append(work(items[len(done)]))
    left = items[len(done) :]
    if len(left) < 2 or (count := min(len(left), _usable_cores(), MOST_WORKERS)) < 2:
        return done + list(map(work, left))
    return done + _shared_out(work, left, count, meanwhile)


def _shared_out(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    count: int,
    meanwhile: Callable[[], object] | None,
) -> list[Result]:
    # Whoever is free takes the next ticket, so that neither a slow core nor `meanwhile` is awaited.
    tickets, ticket_writer = os.pipe()
    os.write(ticket_writer, bytes(range(BATCHES)))
    os.close(ticket_writer)
    parent = os.getpid()

    def next_ticket() -> bytes:
        is_orphan = parent not in (os.getpid(), os.getppid())
        return b"" if is_orphan else os.read(tickets, 1)

    def take_batches() -> dict[int, list[Result]]:
        # A batch is every nth item, so that a folder of large files is shared out too.
        taken = iter(next_ticket, b"")
        return {ticket[0]: list(map(work, items[ticket[0] :: BATCHES])) for ticket in taken}

    with ExitStack() as stack:
        stack.callback(os.close, tickets)
        answers = [stack.enter_context(_worker(take_batches)) for _ in range(1, count)]
        if meanwhile:
            meanwhile()
        batches = take_batches()
        for answer in answers:
            batches |= answer()
    return [batches[place % BATCHES][place // BATCHES] for place in range(len(items))]


@contextmanager
def in_background(work: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Gives a function that waits for the result. The work is finished even if the block fails."""
    if _usable_cores() < 2:
        result = work()
        yield lambda: result
        return
    with _worker(work, may_be_killed=False) as answer:
        yield cache(answer)


def _usable_cores() -> int:
    import threading

    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return len(os.sched_getaffinity(0))


@contextmanager
def _worker(
    work: Callable[[], Result], *, may_be_killed: bool = True
) -> Iterator[Callable[[], Result]]:
    import pickle
    import signal

    reader, writer = os.pipe()
    if not (pid := os.fork()):
        try:
            os.close(reader)
            try:
                outcome: Result | Exception = work()
            except Exception as error:
                outcome = error
            with open(writer, "wb") as pipe:
                pickle.dump(outcome, pipe, pickle.HIGHEST_PROTOCOL)
        finally:
            os._exit(0)  # the parent's clean-up is the parent's to run
    os.close(writer)

    def answer() -> Result:
        try:
            with open(reader, "rb", closefd=False) as pipe:
                outcome: Result | Exception = pickle.load(pipe)
        except (EOFError, pickle.UnpicklingError):
            raise ChildProcessError("a worker process was killed; is memory short?") from None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    try:
        yield answer
    finally:
        os.close(reader)
        if may_be_killed:
            os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
