"""The one place that starts git."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from bundlegate.base.errors import Refusal


class Answer(NamedTuple):
    output: bytes
    failure: str | None  # in git's words, on one line

    @property
    def text(self) -> str:
        return os.fsdecode(self.output).removesuffix("\n")

    @property
    def names(self) -> list[str]:
        """Of a command that was given `-z`."""
        return os.fsdecode(self.output).split("\0")[:-1]


def run_git(
    *arguments: str,
    folder: Path = Path(),
    given: bytes = b"",
    environment: Mapping[str, str] | None = None,
    seconds: float | None = None,
) -> Answer:
    try:
        done = subprocess.run(
            ["git", "-C", folder, *arguments],
            input=given,
            env=environment,
            timeout=seconds,
            capture_output=True,
        )
    except FileNotFoundError:
        raise Refusal("this needs git, which is not installed") from None
    except subprocess.TimeoutExpired:
        return Answer(b"", f"it did not end in {seconds} seconds")
    words = " ".join(done.stderr.decode(errors="replace").split())
    return Answer(
        done.stdout, (words or f"exit code {done.returncode}") if done.returncode else None
    )
