"""The one place that starts git."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from bundlegate.base.errors import Refusal


class GitOutput(NamedTuple):
    output: bytes
    failure: str | None  # in git's words, on one line

    @property
    def text(self) -> str:
        return os.fsdecode(self.output).removesuffix("\n")

    @property
    def names(self) -> list[str]:
        """The names that a command printed with `-z`."""
        return os.fsdecode(self.output).split("\0")[:-1]


def run_git(
    *arguments: str,
    folder: Path,
    given: bytes = b"",
    environment: Mapping[str, str] | None = None,
    index_file: Path | None = None,
    seconds: float | None = None,
) -> GitOutput:
    """Run git in a folder. With `index_file`, git leaves the repository's own index alone."""
    if index_file:
        environment = {**(environment or os.environ), "GIT_INDEX_FILE": str(index_file)}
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
        return GitOutput(b"", f"it did not end in {seconds} seconds")
    words = " ".join(done.stderr.decode(errors="replace").split())
    return GitOutput(
        done.stdout, (words or f"exit code {done.returncode}") if done.returncode else None
    )
