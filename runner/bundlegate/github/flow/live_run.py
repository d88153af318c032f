"""Serves a request for live runs in three stages: announce, run the shards, and merge.

One job does all three, or a matrix shares the second. The ledger carries everything between them.
"""

import shutil
from collections.abc import Callable
from dataclasses import replace

from bundlegate.api import Announced, Event
from bundlegate.app.models import mcp_servers
from bundlegate.app.profiles import ModelChoice, profile_of
from bundlegate.app.run import exit_code_after, gravest_stop
from bundlegate.app.score import answer_key_in, record_score
from bundlegate.app.shards import matrix
from bundlegate.base.errors import Failure, Refusal, ServiceFailure
from bundlegate.base.json_file import read_json
from bundlegate.base.writing import write_text
from bundlegate.formats.outbox import Run
from bundlegate.formats.request import Part, PartFailure, RunRequest
from bundlegate.github.flow.claims import lost_claim
from bundlegate.github.flow.job_site import after_command, gate_commit
from bundlegate.github.flow.pushed_outbox import PushingOutbox
from bundlegate.github.flow.run_comments import progress_of_parts, redraw_run, until_current
from bundlegate.github.flow.step import Result
from bundlegate.github.flow.trees import Trees
from bundlegate.report.comment.run import PartProgress, announcing_comment
from bundlegate.report.terminal.runs import run_text
from bundlegate.report.terminal.score import score_text


def serve(trees: Trees, request_id: str, order: Callable[[], RunRequest]) -> Result:
    """Do this job's stage of a request. `order` makes the request, if no earlier job has."""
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
        trees.trusted.notify(words)
        return Result("skipped", words)
    request = read_json(path, RunRequest).value
    if inputs.stage in ("all", "plan"):
        announcement = _announce(trees, request, is_live=True)
        if inputs.stage == "plan" and (jobs := matrix(request.parts))["include"]:
            return Result("planned", announcement, {"matrix": jobs})
    return _finish(trees, request)


def _announce(trees: Trees, request: RunRequest, is_live: bool) -> str:
    """Post the announcement, unless it would replace the outcomes of an earlier try."""
    announcement = announcing_comment(request, is_live, trees.step.job_url)
    if request.pull_request:
        thread = trees.step.thread(request.pull_request)
        if not (thread.find(request.id) and any(each.run for each in _own(trees, request))):
            thread.say(request.id, announcement)
    return announcement


def _finish(trees: Trees, request: RunRequest) -> Result:
    """Run this job's parts and report them, also if the ledger or the comment then fails."""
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
        summary, standings = until_current(trees.step.ledger, lambda: redraw_run(trees, request))
    except Failure as failure:
        return result.with_failure("The comment may be out of date", failure)
    outputs = {**result.outputs, "pending": len(standings.pending)}
    result = result._replace(summary=summary, outputs=outputs)
    folders = [str(part.folder) for part in request.parts]
    return after_command(trees.step, result, lambda: gate_commit(trees, request.commit, folders))


def _own(trees: Trees, request: RunRequest) -> list[PartProgress]:
    shard = trees.step.inputs.shard
    parts = progress_of_parts(trees.step.ledger, request)
    return [each for each in parts if not shard or (each.part.caps and each.part.shard == shard)]


def _run_shard(trees: Trees, request: RunRequest) -> None:
    ledger = trees.step.ledger
    for progress in _own(trees, request):
        part, settlement = progress.part, progress.settlement
        if part.not_run or (settlement and settlement.stopped not in ("service", "interrupted")):
            continue
        failed = ledger.failure(part.run_id)
        failed.unlink(missing_ok=True)
        try:
            with trees.step.publishing_failures():
                run = _run(trees, request, part, progress.run)
        except Failure as failure:
            trees.trusted.notify(f"{part.name}: {failure}")
            write_text(failed, PartFailure(reason=str(failure)).to_json())
            continue
        finally:
            ledger.push(f"Record {part.run_id}")
        trees.step.log([*run_text(run), *(score_text(run.score) if run.score else ())])
        if run.settlement and run.settlement.stopped == "interrupted":
            return


def _run(trees: Trees, request: RunRequest, part: Part, earlier: Run | None) -> Run:
    ledger, inputs = trees.step.ledger, trees.step.inputs
    assert part.caps
    assert part.dry_run
    if inputs.mode != "live":
        raise Refusal("the job that was to run it does not say `mode: live`")
    choice = ModelChoice(profile=request.profile, mcp_config=inputs.mcp_config)
    servers = (server.contact for server in mcp_servers(trees.trusted, choice))
    contacts = {*profile_of(trees.trusted, choice).contacts(), *servers}
    if contacts != {*part.dry_run.announcement.contacts}:
        raise Refusal("its job would contact others than were announced; order a new run")

    def push_when_announced(event: Event) -> None:
        trees.trusted.emit(event)
        if isinstance(event, Announced):  # nothing is spent that cannot be recorded
            ledger.push(f"Start {part.run_id}")

    with trees.reading(request.commit) as reviewed:
        plan = reviewed.with_changes(on_event=push_when_announced).plan(
            part.folder,
            **choice._asdict(),
            **part.caps.model_dump(),
            run_id=part.run_id,
            resume=earlier is not None,
        )
        key = answer_key_in(reviewed.path(part.folder))
    outbox = PushingOutbox(ledger, part.caps.max_tokens, trees.trusted.notify)
    result = replace(plan, outbox=outbox).run()
    run, job, models = result.runs[0], plan.jobs[0].job, result.models
    if key and job and models and not exit_code_after(result.stopped):
        models.mcp_tools = None
        is_announced = models.profile.model_of("scorer") in models.profile.model_names()
        score = record_score(reviewed, run, job, key, models if is_announced else None)
        return run._replace(score=score)
    return run


def _result(trees: Trees, request: RunRequest) -> Result:
    parts = _own(trees, request)
    runs = [each.run for each in parts if each.run]
    outbox = trees.step.output_folder()
    for record in trees.step.ledger.outbox.glob(f"{request.id}-*"):
        shutil.copy(record, outbox)
    problems = [f"{each.part.name}: {why}" for each in parts if (why := _problem(each))]
    exit_code = exit_code_after(gravest_stop(runs))
    if any(each.is_lost for each in parts):
        exit_code = exit_code or ServiceFailure.exit_code
    exit_code = exit_code or int(bool(problems))
    validated = sum(done.outcome_type == "validated" for s in parts for done in s.finished)
    return Result(
        "failed" if exit_code else "done",
        outputs={"outbox": outbox, "validated": validated},
        problems=tuple(problems),
        exit_code=exit_code,
    )


def _problem(progress: PartProgress) -> str:
    if progress.is_lost:
        return f"NOT EVALUATED: shard {progress.part.shard} left no settlement"
    if progress.failure or not (settlement := progress.settlement):
        return progress.part.not_run if progress.part.refused else progress.failure
    if settlement.stopped == "service":
        return next((line.reason for line in settlement.approaches if line.unfinished), "")
    return ""
