"""What a step says to the runner, apart from annotations on findings."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from secrets import token_hex
from typing import TextIO


@contextmanager
def commands_stopped(log: TextIO) -> Iterator[None]:
    """Whatever is logged inside stays text. After a crash it stays so, for the traceback too."""
    token = token_hex(16)
    print(f"::stop-commands::{token}", file=log, flush=True)
    yield
    print(f"\n::{token}::", file=log, flush=True)


def output_lines(outputs: Mapping[str, object]) -> str:
    """For the file at `GITHUB_OUTPUT`. No value can end early and set another."""
    end = token_hex(16)
    return "".join(f"{name}<<{end}\n{value}\n{end}\n" for name, value in outputs.items())
