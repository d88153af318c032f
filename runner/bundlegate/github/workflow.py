"""Writes a step's log and outputs in the forms that the Actions runner reads."""

import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import TextIO

_REFUSED_IN_UPLOADS = re.compile('[":<>|*?\r\n]')


@contextmanager
def commands_stopped(log: TextIO) -> Iterator[None]:
    """Stop the runner from obeying workflow commands in the log. A crash leaves them stopped."""
    token = token_hex(16)
    print(f"::stop-commands::{token}", file=log, flush=True)
    yield
    print(f"\n::{token}::", file=log, flush=True)


def output_lines(outputs: Mapping[str, object]) -> str:
    """Format outputs for `GITHUB_OUTPUT`, so that no value can end early and set another."""
    end = token_hex(16)
    return "".join(f"{name}<<{end}\n{value}\n{end}\n" for name, value in outputs.items())


def uploadable(path: Path) -> Path:
    """Zip a folder if it holds a name that would fail the upload, such as `Møte: mai.html`."""
    if any(_REFUSED_IN_UPLOADS.search(each.name) for each in path.rglob("*")):
        return Path(shutil.make_archive(str(path), "zip", path))
    return path
