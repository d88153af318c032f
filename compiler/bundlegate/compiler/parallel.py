"""Spreads work over the machine's cores when there is enough of it."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Below this many items a worker costs more to start than it saves.
ITEMS_PER_WORKER = 150
MOST_WORKERS = 8
BATCHES = 128  # each has a one-byte ticket, and any pipe holds them all


def parallel_map(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    meanwhile: Callable[[], object] | None = None,
) -> list[Result]:
    """`map`, in order. Workers are forked, so `work` and `items` reach them without being copied.

    Only Linux forks safely: Windows cannot, and macOS's system libraries start threads unseen. A
    spawned worker would need `work` and all it refers to pickled, and its own imports. So there,
    and beside other threads, this process does all the work.

    If workers start, this process calls `meanwhile` before it joins them.
    """
    if len(items) < 2 * ITEMS_PER_WORKER:
        return list(map(work, items))

    import threading

    if sys.platform != "linux" or threading.active_count() > 1:
        return list(map(work, items))
    count = min(len(os.sched_getaffinity(0)), len(items) // ITEMS_PER_WORKER, MOST_WORKERS)
    if count < 2:
        return list(map(work, items))

    import pickle
    import signal

    # Whoever is free takes the next ticket, so that neither a slow core nor `meanwhile` is awaited.
    tickets, ticket_writer = os.pipe()
    os.write(ticket_writer, bytes(range(BATCHES)))
    os.close(ticket_writer)

    def take_batches() -> dict[int, list[Result]]:
        # A batch is every nth item, so that a folder of large files is shared out too.
        taken = iter(lambda: os.read(tickets, 1), b"")
        return {ticket[0]: list(map(work, items[ticket[0] :: BATCHES])) for ticket in taken}

    def start_worker() -> tuple[int, int]:
        reader, writer = os.pipe()
        if pid := os.fork():
            os.close(writer)
            return pid, reader
        try:
            os.close(reader)
            try:
                answer: dict[int, list[Result]] | Exception = take_batches()
            except Exception as error:
                answer = error
            with open(writer, "wb") as pipe:
                pipe.write(pickle.dumps(answer, pickle.HIGHEST_PROTOCOL))
        finally:
            os._exit(0)  # the parent's clean-up is the parent's to run

    workers = [start_worker() for _ in range(1, count)]
    try:
        if meanwhile:
            meanwhile()
        batches = take_batches()
        for _, reader in workers:
            with open(reader, "rb", closefd=False) as pipe:
                message = pipe.read()
            if not message:
                raise ChildProcessError("a worker process was killed; is memory short?")
            answer = pickle.loads(message)
            if isinstance(answer, Exception):
                raise answer
            batches |= answer
    finally:
        os.close(tickets)
        for pid, reader in workers:
            os.close(reader)
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
    return [batches[place % BATCHES][place // BATCHES] for place in range(len(items))]
