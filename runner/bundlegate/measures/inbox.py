"""The inbox folder: one file for each verdict, so writers need no lock and lose nothing."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from pathlib import Path

from bundlegate.base import limits
from bundlegate.base.errors import Refusal
from bundlegate.base.json_file import parse_json
from bundlegate.base.phrases import pluralise
from bundlegate.base.writing import atomic_file
from bundlegate.formats.verdict import Verdict

MOST_PROBLEMS_SHOWN = 20
_LEFT_BY_WINDOWS = ("thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Inbox:
    folder: Path

    def path(self, verdict: Verdict) -> Path:
        return self.folder / verdict.file_name

    def add(self, verdict: Verdict) -> bool:
        """Says whether it is new: the same verdict is recorded once, however often it is given."""
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with atomic_file(self.path(verdict), replace=False) as file:
                file.write(verdict.to_json().encode())
                file.flush()
                os.fsync(file.fileno())  # unlike a run's records, it cannot be made again
        except FileExistsError:
            return False
        return True

    def verdicts(self) -> list[Verdict]:
        """All of them, oldest first, whatever their files are called. Refuses, by name, every
        file that is no verdict."""
        verdicts, problems = [], []
        entries = os.scandir(self.folder) if self.folder.exists() else ()
        for entry in sorted(entries, key=lambda entry: entry.name):
            if entry.name.startswith(".") or entry.name.casefold() in _LEFT_BY_WINDOWS:
                continue
            try:
                verdicts.append(_read(entry))
            except Refusal as refusal:
                problems.append(str(refusal).partition("\n")[0])
        if problems:
            raise Refusal(self._refusal(problems))
        return sorted(verdicts, key=_age)

    def _refusal(self, problems: list[str]) -> str:
        files = pluralise(len(problems), "file that is no verdict", "files that are no verdicts")
        lines = [f"the inbox {self.folder} holds {files}; correct or move:"]
        lines += problems[:MOST_PROBLEMS_SHOWN]
        if len(problems) > MOST_PROBLEMS_SHOWN:
            lines.append(f"and {len(problems) - MOST_PROBLEMS_SHOWN} more")
        return "\n  ".join(lines)


def _read(entry: os.DirEntry[str]) -> Verdict:
    if not entry.is_file():
        raise Refusal(f"{entry.path} is not a file")
    with open(entry, "rb", buffering=0) as file:
        content = file.read(min(entry.stat().st_size, limits.JSON_BYTES + 1))
    return parse_json(entry.path, content, Verdict).value


def _age(verdict: Verdict) -> tuple[datetime, str, bool, bool, Decimal]:
    """Of two from one moment, as when a file was copied and edited, the warier is the later."""
    is_rejection, rate = verdict.decision == "rejected", verdict.realization_rate or Decimal(1)
    return verdict.given_at, verdict.origin, verdict.confirmed, is_rejection, -rate


def standing(verdicts: Iterable[Verdict]) -> dict[str, Verdict]:
    """The verdict that counts for each proposal: its latest confirmed one. Takes oldest first."""
    return {verdict.verdict_id: verdict for verdict in verdicts if verdict.confirmed}


def open_drafts(verdicts: Iterable[Verdict]) -> dict[str, Verdict]:
    """The drafts that nothing has followed. Takes oldest first."""
    latest = {verdict.verdict_id: verdict for verdict in verdicts}
    return {verdict_id: v for verdict_id, v in latest.items() if not v.confirmed}
