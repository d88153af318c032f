"""Spreads work over the machine's cores, where that is safe and there is enough of it.

Workers are forked. Any other way to start them runs the caller's main script again, which a library
may not do. Forking is safe only on Linux and with no other thread or event loop running, so in
every other case this process does the work itself.
"""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Item = TypeVar("Item")
Result = TypeVar("Result")

# Fewer items than this are shared out only once they have proved slow: a worker costs time too.
MANY_ITEMS = 300
SLOW_SECONDS = 0.03
MOST_WORKERS = 8
MOST_BATCHES = 128  # each is numbered by one byte


def parallel_map(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Like `map`, in order. Results must be picklable; `work` and the items need not be."""
    done: list[Result] = []
    slow_from = time.process_time() + SLOW_SECONDS
    while len(done) < len(items) < MANY_ITEMS and time.process_time() < slow_from:
        done.append(work(items[len(done)]))
    left = items[len(done) :]
    processes = min(len(left), _usable_cores(), MOST_WORKERS)
    return done + (_shared(work, left, processes) if processes > 1 else list(map(work, left)))


def _shared(work: Callable[[Item], Result], items: Sequence[Item], processes: int) -> list[Result]:
    """Have this process and its workers each take the next batch, until none is left."""
    size = len(items) // MOST_BATCHES + 1
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    waiting, filler = os.pipe()
    os.write(filler, bytes(range(len(batches))))
    os.close(filler)

    def take_batches() -> dict[int, list[Result]]:
        taken = iter(lambda: os.read(waiting, 1), b"")
        return {number: list(map(work, batches[number])) for (number,) in taken}

    with ExitStack() as stack:
        stack.callback(os.close, waiting)
        workers = [stack.enter_context(_worker(take_batches)) for _ in range(processes - 1)]
        results = take_batches()
        for wait in workers:
            results |= wait()
    return [result for number in range(len(batches)) for result in results[number]]


@contextmanager
def in_background(work: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Start `work` on another core, and give a function that waits for its result."""
    if _usable_cores() > 1:
        with _worker(work) as wait:
            yield wait
    else:
        result = work()
        yield lambda: result


def _usable_cores() -> int:
    if sys.platform != "linux":
        return 1
    # No module is imported just to ask: that would cost more than a small lint.
    if (threading := sys.modules.get("threading")) and threading.active_count() > 1:
        return 1
    if asyncio := sys.modules.get("asyncio"):
        with suppress(RuntimeError):
            asyncio.get_running_loop()
            return 1
    if (processes := sys.modules.get("multiprocessing")) and processes.parent_process():
        return 1
    return len(os.sched_getaffinity(0))


@contextmanager
def _worker(work: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Fork a process for `work`, and give a function that returns or raises what it did.

    If the system allows no more processes, that function does the work itself.
    """
    from multiprocessing import get_context

    context = get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_run_worker, args=(work, sender))

    def wait() -> Result:
        try:
            result: Result
            result, error = receiver.recv()
        except (EOFError, OSError):
            raise ChildProcessError("a worker process was killed; is memory short?") from None
        if error:
            raise error
        return result

    try:
        with sender, _ctrl_c_held_back(), suppress(OSError):
            process.start()
        yield wait if process.pid else work
    finally:
        if process.pid:
            process.kill()
            process.join()
        receiver.close()


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Delay Ctrl-C. A process that is forked meanwhile never gets one: its parent answers it."""
    import signal

    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _run_worker(work: Callable[[], object], sender: "Connection") -> None:
    import signal
    import threading
    from multiprocessing import parent_process

    def end_with_parent() -> None:  # or a killed command's workers would keep its locks for ever
        if parent := parent_process():
            parent.join()
            signal.raise_signal(signal.SIGKILL)

    with suppress(RuntimeError):  # a limit on processes counts threads too
        threading.Thread(target=end_with_parent, daemon=True).start()
    try:
        sender.send((work(), None))
    except Exception as error:
        import traceback

        sent = _picklable(error)
        sent.add_note(f"In a worker process:\n{traceback.format_exc()}")
        sender.send((None, sent))


def _picklable(error: Exception) -> Exception:
    """Copy the error. If it cannot be pickled, give its message to the nearest class that can."""
    import pickle

    for kind in type(error).__mro__:
        with suppress(Exception):
            copy = pickle.loads(pickle.dumps(error if kind is type(error) else kind(str(error))))
            if isinstance(copy, Exception) and str(copy) == str(error):
                return copy
    return Exception(repr(error))
