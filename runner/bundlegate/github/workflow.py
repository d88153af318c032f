"""What a step says to the runner, apart from annotations on findings."""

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
    """Whatever is logged inside stays text. After a crash it stays so, for the traceback too."""
    token = token_hex(16)
    print(f"::stop-commands::{token}", file=log, flush=True)
    yield
    print(f"\n::{token}::", file=log, flush=True)


def output_lines(outputs: Mapping[str, object]) -> str:
    """For the file at `GITHUB_OUTPUT`. No value can end early and set another."""
    end = token_hex(16)
    return "".join(f"{name}<<{end}\n{value}\n{end}\n" for name, value in outputs.items())


def uploadable(path: Path) -> Path:
    """One file such as `Møte: mai.html` would fail the whole upload, so its folder goes zipped."""
    if any(_REFUSED_IN_UPLOADS.search(each.name) for each in path.rglob("*")):
        return Path(shutil.make_archive(str(path), "zip", path))
    return path
