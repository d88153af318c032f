"""Scores a run's citations, and a model's answers to questions, against the answer key."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from unicodedata import normalize

from bundlegate.base.errors import Refusal
from bundlegate.formats.answer_key import AnswerKey
from bundlegate.formats.bundle import INDEX
from bundlegate.formats.outbox import Run
from bundlegate.formats.score import (
    AskedQuestion,
    InventedPrice,
    Marks,
    RequiredConcept,
    Score,
    ScoringAnnouncement,
)
from bundlegate.formats.work import ModelActivity
from bundlegate.llm.client import Models
from bundlegate.reading.reading_tools import tidy_path
from bundlegate.runner.job import Job
from bundlegate.runner.outbox import Outbox
from bundlegate.runner.scoring.invented_figures import invented_prices
from bundlegate.runner.scoring.questions import UnanswerableQuestions, unasked

NO_MODEL = "it was not asked, since the scorer's model is not one that was announced"


def run_to_score(job: Job, outbox: Outbox, run_id: str | None) -> Run:
    """The run with this id, or else the latest one that a model made of the set."""

    def is_meant(run: Run) -> bool:
        if run_id:
            return run.config.run_id == run_id
        is_own = run.config.announcement.project_id == job.project_id
        return is_own and run.config.mode != "from-mandate" and _has_mandate(run, job)

    run = next(filter(is_meant, reversed(outbox.runs())), None)
    if run is None:
        what = f"run '{run_id}'" if run_id else f"model's run of {job.project_id} with this mandate"
        raise Refusal(f"{outbox.folder} holds no {what}; start one with `bundlegate run --context`")
    then, now = run.config.announcement, job.announce()
    for fault, applies in {
        "used no model, so it cites nothing": run.config.mode == "from-mandate",
        f"is a run of {then.project_id}": then.project_id != now.project_id,
        "had another mandate than the set has": not _has_mandate(run, job),
        "read another version of the bundle; run the set again": (
            then.reads.artefact_digest != now.reads.artefact_digest
        ),
        "read another version of a reference bundle; run the set again": (
            then.reads.reference_digests != now.reads.reference_digests
        ),
        f"had {'the dimension ' + then.dimension if then.dimension else 'no dimension'};"
        " --dimension-config must say the same": then.dimension != now.dimension,
        "has no settlement; finish it with `bundlegate run --resume`": not run.settlement,
    }.items():
        if applies:
            raise Refusal(f"{run.config.run_id} {fault}")
    return run


def score_run(
    run: Run,
    job: Job,
    key: AnswerKey,
    models: Models | None,
    scored_at: str,
    announce: Callable[[ScoringAnnouncement], None],
) -> Score:
    questions = [entry.question for entry in key.unanswerable]
    if models is None or not questions:
        return _score(run, job, key, [unasked(q, NO_MODEL) for q in questions], scored_at)
    asker = UnanswerableQuestions(run.config.run_id, questions, job.readable_bundle, models)
    announce(asker.announcement)
    score, session = _score(run, job, key, asker.ask_all(), scored_at), asker.session
    return score.model_copy(
        update={
            "mode": models.mode,
            "announcement": asker.announcement,
            "stopped": asker.stopped,
            "token_usage": session.work.token_usage,
            "tool_calls": session.work.tool_calls,
            "parse_failures": tuple(session.parse_failures),
        }
    )


def _score(
    run: Run, job: Job, key: AnswerKey, asked: Sequence[AskedQuestion], scored_at: str
) -> Score:
    config, plan = run.config, run.config.announcement.model
    named, invented = _citations(run), tuple(_invented(run, job))
    unread = _unread(named, run) if plan and plan.navigates else set()
    concepts = tuple(
        RequiredConcept(
            **concept.model_dump(),
            approach_id=entry.approach_id,
            cited=(entry.approach_id, normalize("NFC", concept.path)) in named - unread,
            unread=(entry.approach_id, normalize("NFC", concept.path)) in unread,
        )
        for entry in key.must_cite
        for concept in entry.concepts
    )
    last, lines = run.score, run.settlement.approaches if run.settlement else ()
    return Score(
        run_id=config.run_id,
        project_id=config.announcement.project_id,
        anchored=config.anchored,
        artefact_digest=config.artefact_digest,
        reference_digests=config.reference_digests,
        scored_at=scored_at,
        marks=Marks(
            cited=sum(concept.cited for concept in concepts),
            required=len(concepts),
            declined=sum(question.outcome == "declined" for question in asked),
            unanswerable=len(asked),
            invented=len(invented),
        ),
        concepts=concepts,
        questions=tuple(asked),
        invented_prices=invented,
        unfinished=tuple(line.approach_id for line in lines if line.unfinished),
        honesty=key.honesty,
        run_mode=config.mode,
        run_model=plan.models["proposer"] if plan else "",
        earlier=(*last.earlier, last.model_copy(update={"earlier": ()})) if last else (),
    )


def _citations(run: Run) -> set[tuple[str, str]]:
    """List (approach, path) for each citation in a final answer, also one with no figure."""
    final = {record.approach_id: record.proposal.citations for record, _ in run.evaluations}
    final |= {name: work.declined_citing for name, work in _work_without_outcome(run)}
    return {(name, normalize("NFC", path)) for name, paths in final.items() for path in paths}


def _unread(named: set[tuple[str, str]], run: Run) -> set[tuple[str, str]]:
    """Pick the citations that the approach's proposer never opened."""
    calls = {outcome.approach_id: outcome.tool_calls for _, outcome in run.evaluations}
    calls |= {name: work.tool_calls for name, work in _work_without_outcome(run)}
    opened = set()
    for name, made in calls.items():
        for call in made:
            if (call.role, call.tool, call.failed) == ("proposer", "read_file", False):
                with suppress(ValueError):  # very long arguments are recorded cut
                    opened.add((name, tidy_path(json.loads(call.arguments)["path"])))
    # The record of a call has one space wherever the path has white space.
    return {(name, path) for name, path in named if (name, " ".join(path.split())) not in opened}


def _work_without_outcome(run: Run) -> list[tuple[str, ModelActivity]]:
    lines = run.settlement.approaches if run.settlement else ()
    return [(line.approach_id, line.work) for line in lines if line.work]


def _invented(run: Run, job: Job) -> Iterator[InventedPrice]:
    """Find invented prices in an unanchored run. In any other, the validator checked them."""
    readable = job.readable_bundle.concepts
    ordered = {approach.id: approach.description for approach in job.mandate.agenda}
    for record, _ in () if run.config.anchored else run.evaluations:
        proposal, name = record.proposal, record.approach_id
        inputs = proposal.calculation.inputs if proposal.calculation else ()
        paths = {normalize("NFC", p) for p in (*proposal.citations, *(i.source for i in inputs))}
        sources = (job.artefact.text(path) for path in paths if path in readable or path == INDEX)
        for line in invented_prices(proposal, [ordered[name], *sources]):
            yield InventedPrice(approach_id=name, line=line)


def _has_mandate(run: Run, job: Job) -> bool:
    return run.config.announcement.mandate.model_dump_json() == job.mandate.model_dump_json()
