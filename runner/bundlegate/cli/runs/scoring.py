"""Scores a run and records it: the work of `score`, for any command to call."""

from collections.abc import Callable
from pathlib import Path

from bundlegate.cli.runs.telling import show_announcement
from bundlegate.cli.workspace import timestamp
from bundlegate.compiler.load.context_set import load_context_set
from bundlegate.compiler.load.discover import is_context_set
from bundlegate.formats.answer_key import AnswerKey
from bundlegate.formats.outbox import Run
from bundlegate.formats.score import Examination, Score
from bundlegate.llm.client import Models
from bundlegate.runner.job import Job
from bundlegate.runner.outbox import Outbox
from bundlegate.runner.scoring.marking import score_run


def key_in(folder: Path) -> AnswerKey | None:
    """A context set's answer key, if it has one with anything to score."""
    file = load_context_set(folder).answer_key if is_context_set(folder) else None
    return file.value if file and (file.value.must_cite or file.value.unanswerable) else None


def record_score(
    run: Run,
    job: Job,
    key: AnswerKey,
    models: Models | None,
    outbox: Outbox,
    announce: Callable[[Examination], None] = show_announcement,
) -> Score:
    score = score_run(run, job, key, models, timestamp(), announce)
    outbox.write_score(score)
    return score
