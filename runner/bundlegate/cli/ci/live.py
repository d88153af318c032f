"""A request's three stages: announce it, run its shards, and merge their records.

One job does all three, or a matrix shares the second. The ledger carries everything between them.
"""

import shutil
from collections.abc import Callable
from pathlib import Path

from bundlegate.base.errors import Failure, Refusal, ServiceFailure
from bundlegate.base.json_file import read_json
from bundlegate.base.writing import write_text
from bundlegate.cli.ci.claims import lost_claim
from bundlegate.cli.ci.pushing import PushingOutbox
from bundlegate.cli.ci.reporting import redraw_run, standings_of, until_current
from bundlegate.cli.ci.step import Result, output_folder
from bundlegate.cli.ci.trees import Trees
from bundlegate.cli.runs.connecting import open_models
from bundlegate.cli.runs.ordering import order_of
from bundlegate.cli.runs.planning import matrix
from bundlegate.cli.runs.profiles import ModelChoice, profile_of
from bundlegate.cli.runs.running import resume_job, run_job
from bundlegate.cli.runs.scoring import key_in, record_score
from bundlegate.cli.runs.telling import exit_code_of, show_announcement
from bundlegate.cli.terminal import show, warn
from bundlegate.formats.announcement import Announcement
from bundlegate.formats.outbox import Run
from bundlegate.formats.request import Part, PartFailure, RunRequest
from bundlegate.measures.inbox import Inbox
from bundlegate.report.comment.run import Standing, announcing_comment
from bundlegate.report.terminal.runs import run_text
from bundlegate.report.terminal.score import score_text


def serve(trees: Trees, request_id: str, order: Callable[[], RunRequest]) -> Result:
    """`order` makes the request, unless an earlier job already has."""
    step, inputs = trees.step, trees.step.inputs
    if inputs.mode == "lint":
        raise Refusal("This workflow only lints. A run needs `mode: live`.")
    path = step.ledger.request(request_id)
    if not path.exists():
        if inputs.stage in ("run", "merge"):
            raise Refusal("The ledger holds no plan for this request; `stage: plan` comes first.")
        request = order()
        if inputs.mode != "live":
            return Result("done", _announce(trees, request, is_live=False))
        write_text(path, request.to_json())  # goes with the claim, so the claimant's plan stands
    if rival := lost_claim(step, request_id):
        url = step.url_of(rival.workflow_run)
        words = f"Another job has this request, so this one spends nothing. See {url}"
        warn(words)
        return Result("skipped", words)
    request = read_json(path, RunRequest).value
    if inputs.stage in ("all", "plan"):
        announcement = _announce(trees, request, is_live=True)
        if inputs.stage == "plan" and (jobs := matrix(request.parts))["include"]:
            return Result("planned", announcement, {"matrix": jobs})
    return _finish(trees, request)


def _announce(trees: Trees, request: RunRequest, is_live: bool) -> str:
    """Also for a plan that an earlier try recorded and failed to announce, but never in place of
    that try's outcomes."""
    announcement = announcing_comment(request, is_live, trees.step.job_url)
    if request.pull_request:
        thread = trees.step.thread(request.pull_request)
        if not (thread.find(request.id) and any(each.run for each in _own(trees, request))):
            thread.say(request.id, announcement)
    return announcement


def _finish(trees: Trees, request: RunRequest) -> Result:
    """Work that was paid for reaches the outputs, whatever becomes of ledger and comment."""
    stage, unrecorded = trees.step.inputs.stage, None
    try:
        if stage in ("all", "run"):
            _run_shard(trees, request)
    except Failure as failure:
        unrecorded = failure
    result = _result(trees, request)
    if unrecorded:
        result = result.with_failure("The records are only in this job's download", unrecorded)
    if stage == "run":
        return result
    try:
        summary, proposals = until_current(trees.step.ledger, lambda: redraw_run(trees, request))
    except Failure as failure:
        return result.with_failure("The comment may be out of date", failure)
    outputs = {**result.outputs, "pending": len(proposals.waiting)}
    return result._replace(summary=summary, outputs=outputs)


def _own(trees: Trees, request: RunRequest) -> list[Standing]:
    shard = trees.step.inputs.shard
    standings = standings_of(trees.step.ledger, request)
    return [
        each for each in standings if not shard or (each.part.caps and each.part.shard == shard)
    ]


def _run_shard(trees: Trees, request: RunRequest) -> None:
    ledger = trees.step.ledger
    for standing in _own(trees, request):
        part, settlement = standing.part, standing.settlement
        if part.not_run or (settlement and settlement.stopped not in ("service", "interrupted")):
            continue
        failed = ledger.failure(part.run_id)
        failed.unlink(missing_ok=True)
        try:
            run = _run(trees, request, part, standing.run)
        except Failure as failure:
            warn(f"{part.name}: {failure}")
            write_text(failed, PartFailure(reason=str(failure)).to_json())
            continue
        finally:
            ledger.push(f"Record {part.run_id}")
        show([*run_text(run), *(score_text(run.score) if run.score else ())])
        if run.settlement and run.settlement.stopped == "interrupted":
            return


def _run(trees: Trees, request: RunRequest, part: Part, earlier: Run | None) -> Run:
    ledger, inputs = trees.step.ledger, trees.step.inputs
    assert part.caps
    assert part.dry_run
    if inputs.mode != "live":
        raise Refusal("the job that was to run it does not say `mode: live`")
    with trees.reading(request.commit):
        job = order_of(Path(part.folder)).job(part.caps, inbox=Inbox(ledger.inbox).verdicts())
        key = key_in(Path(part.folder))
    choice = ModelChoice(profile=request.profile, mcp_config=inputs.mcp_config)
    models = open_models(choice, trees.settings, part.caps.max_tokens)
    servers = models.outside.servers if models.outside else ()
    contacts = {*profile_of(choice, trees.settings).contacts(), *(s.contact for s in servers)}
    if contacts != {*part.dry_run.announcement.contacts}:
        raise Refusal("its job would contact others than were announced; order a new run")

    def announce(announcement: Announcement) -> None:
        show_announcement(announcement)
        ledger.push(f"Start {part.run_id}")  # nothing is spent that cannot be recorded

    outbox = PushingOutbox(ledger, part.caps.max_tokens)
    if earlier:
        run = resume_job(job, models, outbox, earlier, announce)
    else:
        run = run_job(job, models, outbox, part.run_id, announce)
    if key and not exit_code_of([run]):
        models.outside = None
        is_announced = models.profile.model_of("scorer") in models.profile.model_names()
        score = record_score(run, job, key, models if is_announced else None, outbox)
        return run._replace(score=score)
    return run


def _result(trees: Trees, request: RunRequest) -> Result:
    standings = _own(trees, request)
    runs = [each.run for each in standings if each.run]
    outbox = output_folder()
    for record in trees.step.ledger.outbox.glob(f"{request.id}-*"):
        shutil.copy(record, outbox)
    problems = [f"{each.part.name}: {why}" for each in standings if (why := _problem(each))]
    exit_code = exit_code_of(runs)
    if any(each.is_lost for each in standings):
        exit_code = exit_code or ServiceFailure.exit_code
    exit_code = exit_code or int(bool(problems))
    validated = sum(done.outcome_type == "validated" for s in standings for done in s.finished)
    return Result(
        "failed" if exit_code else "done",
        outputs={"outbox": outbox, "validated": validated},
        problems=tuple(problems),
        exit_code=exit_code,
    )


def _problem(standing: Standing) -> str:
    if standing.is_lost:
        return f"NOT EVALUATED: shard {standing.part.shard} left no settlement"
    if standing.failure or not (settlement := standing.settlement):
        return standing.part.not_run if standing.part.refused else standing.failure
    if settlement.stopped == "service":
        return next((line.reason for line in settlement.approaches if line.unfinished), "")
    return ""
