"""What `init` wrote, and what it still needs to know."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bundlegate.authoring.scaffold.bundle import OPEN_QUESTIONS_FILE
from bundlegate.authoring.scaffold.questions import QUESTIONS, Question, by_role
from bundlegate.base.phrases import pluralise
from bundlegate.formats.derivation import Derivation
from bundlegate.formats.ingestion import IngestResult
from bundlegate.report.json import JSON_FORMAT
from bundlegate.report.terminal.derivation import derivation_json, derivation_text
from bundlegate.report.terminal.ingestion import ingestion_json, ingestion_text
from bundlegate.report.terminal.text import printable, styled


@dataclass
class Started:
    folder: Path
    derivation: Derivation | None = None
    ingested: Sequence[IngestResult] = ()
    notes: list[str] = field(default_factory=list)
    open_questions: Sequence[Question] = ()
    files: Sequence[str] = ()


def started_text(started: Started) -> Iterator[str]:
    if started.derivation:
        yield from (*derivation_text(started.derivation), "")
    if started.ingested:
        yield from (*ingestion_text(started.ingested), "")
    yield from map(printable, started.notes)
    yield printable(f"Wrote {pluralise(len(started.files), 'file')} for {started.folder}")
    if started.open_questions:
        count = f"{len(started.open_questions)} of {len(QUESTIONS)}"
        yield printable(f"{count} questions are open; {OPEN_QUESTIONS_FILE} there has the list:")
    for role, asked in by_role(started.open_questions).items():
        yield styled(f"  {role}", "bold")
        for question in asked:
            needed = styled(" needed for a run", "yellow") if question.is_needed else ""
            yield f"    {question.text} (--{question.flag}){needed}"
    folder = printable(shlex.quote(str(started.folder)))
    if any(question.is_needed for question in started.open_questions):
        yield f"Not run-ready yet. Answer with: bundlegate init {folder}"
    else:
        yield f"Next: bundlegate gate {folder}"


def started_json(started: Started) -> dict[str, Any]:
    return {
        "format": JSON_FORMAT,
        "path": started.folder.as_posix(),
        "changed": started.files,
        "baseline": started.derivation and derivation_json(started.derivation),
        **ingestion_json(started.ingested),
        "notes": started.notes,
        "open_questions": [
            {"role": it.role, "question": it.text, "option": f"--{it.flag}", "needed": it.is_needed}
            for it in started.open_questions
        ],
    }
