"""The inbox folder. Each verdict or result has its own file, so writers need no lock."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from bundlegate.base import limits
from bundlegate.base.errors import Refusal
from bundlegate.base.json_file import parse_json
from bundlegate.base.phrases import pluralise
from bundlegate.base.writing import atomic_file
from bundlegate.formats.result import MeasuredResult
from bundlegate.formats.verdict import Verdict

R = TypeVar("R", Verdict, MeasuredResult)

RESULTS = "results"  # the subfolder of measured results
MOST_PROBLEMS_SHOWN = 20
_LEFT_BY_WINDOWS = ("thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Inbox:
    folder: Path

    def path(self, record: Verdict | MeasuredResult) -> Path:
        folder = self.folder if isinstance(record, Verdict) else self.folder / RESULTS
        return folder / record.file_name

    def add(self, record: Verdict | MeasuredResult) -> bool:
        """Store a record, and say whether it is new. Giving the same one twice stores it once."""
        path = self.path(record)
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with atomic_file(path, replace=False) as file:
                file.write(record.to_json().encode())
                file.flush()
                os.fsync(file.fileno())  # unlike a run's records, it cannot be made again
        except FileExistsError:
            return False
        return True

    def verdicts(self) -> list[Verdict]:
        """Read every verdict, the oldest first. Any other file is refused by name."""
        return sorted(_read_all(self.folder, Verdict, "verdict"), key=lambda each: each.given_at)

    def results(self) -> list[MeasuredResult]:
        return _read_all(self.folder / RESULTS, MeasuredResult, "result")


def _read_all(folder: Path, kind: type[R], noun: str) -> list[R]:
    records, problems = [], []
    for entry in sorted(os.scandir(folder) if folder.exists() else (), key=lambda e: e.name):
        if entry.name.startswith(".") or entry.name.casefold() in _LEFT_BY_WINDOWS:
            continue
        if kind is Verdict and entry.name == RESULTS and entry.is_dir():
            continue
        try:
            records.append(_read(entry, kind))
        except Refusal as refusal:
            problems.append(str(refusal).partition("\n")[0])
    if problems:
        raise Refusal(_refusal(folder, noun, problems))
    return records


def _read(entry: os.DirEntry[str], kind: type[R]) -> R:
    if not entry.is_file():
        raise Refusal(f"{entry.path} is not a file")
    with open(entry, "rb", buffering=0) as file:
        content = file.read(min(entry.stat().st_size, limits.JSON_BYTES + 1))
    return parse_json(entry.path, content, kind).value


def _refusal(folder: Path, noun: str, problems: list[str]) -> str:
    files = pluralise(len(problems), f"file that is no {noun}", f"files that are no {noun}s")
    lines = [f"the inbox {folder} holds {files}; correct or move:"]
    lines += problems[:MOST_PROBLEMS_SHOWN]
    if len(problems) > MOST_PROBLEMS_SHOWN:
        lines.append(f"and {len(problems) - MOST_PROBLEMS_SHOWN} more")
    return "\n  ".join(lines)
