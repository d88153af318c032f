"""Spreads work over the machine's cores, where that is safe and there is enough of it.

Workers are forked. Any other way to start them runs the caller's main script again, which a library
may not do. Forking is safe only on Linux and with no other thread or event loop running, so in
every other case this process does the work itself.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor

Item = TypeVar("Item")
Result = TypeVar("Result")

# Fewer items than this are shared out only once they have proved slow: a worker costs time too.
MANY_ITEMS = 300
SLOW_SECONDS = 0.03
MOST_WORKERS = 8
BATCHES_PER_WORKER = 16

_work: Callable[..., Any]  # set in each worker, which inherits it and so needs no pickled copy


def parallel_map(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Like `map`, in order. Results must be picklable; `work` and the items need not be."""
    done: list[Result] = []
    slow_from = time.process_time() + SLOW_SECONDS
    while len(done) < len(items) < MANY_ITEMS and time.process_time() < slow_from:
        done.append(work(items[len(done)]))
    left = range(len(done), len(items))
    workers = min(len(left), _usable_cores(), MOST_WORKERS)
    with _pool(lambda place: work(items[place]), workers if workers > 1 else 0) as pool:
        if pool is None:
            return done + [work(items[place]) for place in left]
        batch = len(left) // (workers * BATCHES_PER_WORKER) + 1
        return done + list(pool.map(_call_work, left, chunksize=batch))


@contextmanager
def in_background(work: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Start `work` on another core, and give a function that waits for its result."""
    with _pool(work, int(_usable_cores() > 1)) as pool:
        if pool is None:
            result = work()
            yield lambda: result
            return
        future = pool.submit(_call_work)

        def wait() -> Any:
            pool.shutdown()  # which ends its threads, so that later work can fork again
            return future.result()

        yield wait


def _usable_cores() -> int:
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    # Neither module is imported just to ask: that would cost more than a small lint.
    if asyncio := sys.modules.get("asyncio"):
        with suppress(RuntimeError):
            asyncio.get_running_loop()
            return 1
    if (processes := sys.modules.get("multiprocessing")) and processes.parent_process():
        return 1
    return len(os.sched_getaffinity(0))


@contextmanager
def _pool(work: Callable[..., object], workers: int) -> Iterator["Executor | None"]:
    """None if no worker is wanted, or the system has no semaphores for a pool."""
    if not workers:
        yield None
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    try:
        pool = ProcessPoolExecutor(workers, get_context("fork"), _start_worker, (work,))
    except (OSError, NotImplementedError):
        yield None
        return
    try:
        yield pool
    except BrokenProcessPool:
        raise ChildProcessError("a worker process was killed; is memory short?") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[..., object]) -> None:
    import signal
    from multiprocessing import parent_process

    def end_with_parent() -> None:  # or a killed command's workers would keep its locks for ever
        if parent := parent_process():
            parent.join()
            signal.raise_signal(signal.SIGKILL)

    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=end_with_parent, daemon=True).start()


def _call_work(*arguments: int) -> Any:
    return _work(*arguments)
