"""Holds a context set's run, or the search alone, against the set's answer key."""

from pathlib import Path

from bundlegate.app.artefacts import read_dimension
from bundlegate.app.events import Announced
from bundlegate.app.models import open_models, report_unused_replies
from bundlegate.app.profiles import ModelChoice, caps_of
from bundlegate.app.run_target import Selection, open_target
from bundlegate.app.workspace import Workspace
from bundlegate.app.workspace_base import AnyPath
from bundlegate.base.blocking import run_blocking
from bundlegate.base.errors import Refusal
from bundlegate.compiler.load.context_set import load_context_set
from bundlegate.compiler.load.discover import is_context_set
from bundlegate.formats.answer_key import AnswerKey
from bundlegate.formats.bundle import ANSWER_KEY
from bundlegate.formats.outbox import Run
from bundlegate.formats.score import Retrieval, Score
from bundlegate.llm.client import Models
from bundlegate.runner.job import Job
from bundlegate.runner.outbox import Outbox
from bundlegate.runner.scoring.questions import ROLES
from bundlegate.runner.scoring.retrieval import retrieval_of
from bundlegate.runner.scoring.run_score import run_to_score, score_run


class Scorer:
    """One context set with its answer key."""

    def __init__(
        self,
        workspace: Workspace,
        context: AnyPath,
        bundle: AnyPath | None,
        dimension: AnyPath | None,
        max_tokens: int | None,
    ) -> None:
        bundles = workspace.paths(bundle) if bundle else ()
        selection = Selection(bundles, context=workspace.path(context), allow_unanchored=True)
        target = open_target(workspace, selection)
        caps = caps_of(workspace.settings, max_tokens=max_tokens)
        self._workspace = workspace
        self._job = target.job(caps, read_dimension(workspace, dimension))
        if not (key := answer_key_in(target.folder)):
            raise Refusal(f"{context} has no {ANSWER_KEY} with anything to score")
        self._key = key

    def score_search(self) -> Retrieval:
        """Say whether search finds the required concepts. It needs no run and no model."""
        if not self._key.must_cite:
            raise Refusal(f"{ANSWER_KEY} requires no concept, so there is nothing to search for")
        return retrieval_of(self._job, self._key)

    def score_run(self, run_id: str | None, choice: ModelChoice) -> Score:
        """Score the named run, or else the set's latest."""
        workspace, job, models = self._workspace, self._job, None
        run = run_to_score(job, Outbox(workspace.ledger.outbox), run_id)
        if self._key.unanswerable:
            models = run_blocking(open_models(workspace, choice, job.caps.max_tokens, ROLES))
        score = record_score(workspace, run, job, self._key, models)
        report_unused_replies(workspace, models)
        return score


def answer_key_in(folder: Path) -> AnswerKey | None:
    """Read a context set's answer key, if it has one with anything to score."""
    file = load_context_set(folder).answer_key if is_context_set(folder) else None
    return file.value if file and (file.value.must_cite or file.value.unanswerable) else None


def record_score(
    workspace: Workspace, run: Run, job: Job, key: AnswerKey, models: Models | None
) -> Score:
    now = workspace.timestamp()
    score = score_run(run, job, key, models, now, lambda it: workspace.emit(Announced(it)))
    Outbox(workspace.ledger.outbox).write_score(score)
    return score
