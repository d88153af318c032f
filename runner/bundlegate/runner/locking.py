"""Keeps two processes from working on one run, and so from spending its budget twice."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from bundlegate.base.errors import Refusal
from bundlegate.formats.outbox import RunConfig
from bundlegate.runner.outbox import Outbox

_PAST_THE_END = 1 << 30  # on Windows, locked bytes cannot be read


def whole_run_of(config: RunConfig, outbox: Outbox) -> str:
    """The run's id, or that of the run over several bundles that it is a part of."""
    whole = config.run_id.removesuffix(f"-{config.announcement.reads.bundle_id}")
    return whole if outbox.path(whole, "portfolio").exists() else config.run_id


@contextmanager
def working_on(run_id: str, outbox: Outbox) -> Iterator[None]:
    """Locks the run's first record. The system lets go however the process ends, and no lock
    file is left to be published with the outbox."""
    plan = outbox.path(run_id, "portfolio")
    with (plan if plan.exists() else outbox.path(run_id, "runconfig")).open("r+b") as record:
        try:
            _lock(record)
        except (BlockingIOError, PermissionError):
            raise Refusal(
                f"{run_id} is still going in another process; let it end, or stop it, first"
            ) from None
        yield


def _lock(file: BinaryIO) -> None:
    if sys.platform == "win32":
        import msvcrt

        file.seek(_PAST_THE_END)
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
