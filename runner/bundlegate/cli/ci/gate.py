"""A pull request or a push: the gate, on the workspace. It never calls a model."""

import json
from importlib.metadata import version
from pathlib import Path

from bundlegate.base.errors import Denied, Failure, Refusal, UsageError
from bundlegate.base.writing import write_text
from bundlegate.cli.changes.comparing import diff_against
from bundlegate.cli.changes.scope import Scope, scope_of
from bundlegate.cli.ci.step import Result, Step, output_folder, variable
from bundlegate.cli.gating import gate_docket, run_gate
from bundlegate.cli.output import Output
from bundlegate.cli.terminal import show, warn
from bundlegate.cli.workspace import extra_roots, find, lint_found, read_settings
from bundlegate.formats.reports import GateReport
from bundlegate.formats.settings import SETTINGS_FILE, Settings
from bundlegate.git.clone import Clone, GitFailure
from bundlegate.git.revision import Revision
from bundlegate.github.payloads import PullRequest
from bundlegate.github.stamp import Stamp
from bundlegate.measures.pending import subjects_in
from bundlegate.report.comment.gate import KEY, OnGitHub, gate_comment, unchecked_comment
from bundlegate.report.sarif import sarif
from bundlegate.report.terminal.findings import lint_text
from bundlegate.report.terminal.gate import mandates_text
from bundlegate.runner.outbox import Outbox

READ_ONLY = (
    "There is no comment, because this job's token may not write one. That is so for forks and"
    " Dependabot; elsewhere, give the job `pull-requests: write`."
)


def on_change(step: Step) -> Result:
    if step.inputs.stage != "all":
        raise UsageError("`stage` shares out live runs, and a pull request or push starts none")
    pull = step.event.pull_request
    return _on_pull_request(step, pull) if pull else _on_push(step)


def _on_pull_request(step: Step, pull: PullRequest) -> Result:
    workspace = Clone(step.remote, Path.cwd())
    checked, base = _commits(workspace, pull)
    stamp = Stamp(pull.head.sha, checked)
    try:
        settings = step.inputs.over(read_settings())
        changed = Revision.named(base).fork_point().changed_paths()
        scope = scope_of(find(step.inputs.paths, settings), changed, step.inputs.roots(settings))
        if not scope.found.folders:
            body = unchecked_comment("✅ bundlegate: nothing to check", f"{scope}.")
            return _posted(step, pull, stamp, Result("skipped", body), only_update=True)
        report, output = _gate(step, scope, settings, base)
    except Failure as failure:  # an earlier "may merge" must not be left standing
        body = unchecked_comment("❌ bundlegate: could not check this commit", str(failure))
        failed = Result("failed", body, problems=(str(failure),), exit_code=failure.exit_code)
        return _posted(step, pull, stamp, failed)
    on = OnGitHub(
        files_url=f"{step.web_url}/blob/{checked}",
        job_url=step.job_url,
        commit=pull.head.sha,
        scope=str(scope),
        changes_settings=SETTINGS_FILE in changed,
        hears_replies=any(
            b"issue_comment" in file.read_bytes()
            for file in Path(".github/workflows").glob("*.y*ml")
        ),
    )
    result = _posted(step, pull, stamp, _result(step, report, output, on))
    return _with_site(step, result, report, output, settings)


def _on_push(step: Step) -> Result:
    settings = step.inputs.over(read_settings())
    scope = scope_of(find(step.inputs.paths, settings), None, ())
    report, output = _gate(step, scope, settings, None)
    on = OnGitHub(f"{step.web_url}/blob/{variable('GITHUB_SHA')}", step.job_url)
    result = _result(step, report, output, on)
    return _with_site(step, result, report, output, settings)


def _commits(workspace: Clone, pull: PullRequest) -> tuple[str, str]:
    """The commit that is checked out, and its base, which is fetched if the checkout lacks it."""
    try:
        checked = workspace.git("rev-parse", "HEAD")
    except GitFailure as failure:
        raise Refusal(f"the job needs `actions/checkout` before this step: {failure}") from None
    # Read from the object, since a shallow clone hides its parents.
    header = workspace.git("cat-file", "commit", checked).partition("\n\n")[0].splitlines()
    parents = [line.removeprefix("parent ") for line in header if line.startswith("parent ")]
    if parents[1:] == [pull.head.sha]:
        base = parents[0]
    elif checked == pull.head.sha:
        base = pull.base.sha
    else:
        raise Refusal(f"the workspace holds {checked}, not this pull request; check out no `ref`")
    if workspace.git("cat-file", "--batch-check", given=base).endswith("missing"):
        workspace.fetch(base)
    return checked, base


def _gate(
    step: Step, scope: Scope, settings: Settings, base: str | None
) -> tuple[GateReport, Output]:
    inputs = step.inputs
    lint = lint_found(scope.found, settings, inputs.paths)
    lint = lint._replace(strict=lint.strict or inputs.fail_on == "warning")
    output = Output.claim(output_folder(), lint)
    report = GateReport(lint, (), ())
    if inputs.mode != "lint":
        report = run_gate(lint, output, settings, step.first_verdicts)
        recorded = subjects_in(step.ledger.outbox)
        report = report._replace(
            docket=gate_docket(report, recorded, step.first_verdicts, settings)
        )
    if base:
        # The diff looks in the extra roots itself, and those may lie outside the repository.
        roots, extra = (linted.bundle.root for linted in lint.bundles), set(extra_roots())
        loaded = [*scope.found.folders, *(root for root in roots if extra.isdisjoint(root.parents))]
        compared = inputs.paths if scope.is_everything else loaded
        diff = diff_against(base, lint, compared, read_settings())
        report = report._replace(diff=diff._replace(new="this pull request"))
    show([*lint_text(lint), *mandates_text(report)])
    return report, output


def _result(step: Step, report: GateReport, output: Output, on: OnGitHub) -> Result:
    findings, file = report.lint.findings, output.folder / "findings.sarif"
    write_text(file, json.dumps(sarif(findings, Path.cwd(), version("bundlegate"))))
    errors = sum(finding.severity == "error" for finding in findings)
    outputs = {"errors": errors, "warnings": len(findings) - errors, "sarif": file}
    if step.inputs.mode != "lint":
        outputs |= {name: output.folder / name for name in ("artefacts", "outbox")}
        outputs["validated"] = sum(
            len(run.settlement.validated) for run in report.runs if run.settlement
        )
    if report.docket:
        outputs["pending"] = len(report.docket.waiting)
    return Result(
        "passed" if report.passed else "failed",
        gate_comment(report, on),
        outputs,
        tuple(findings),
        exit_code=int(not report.passed and step.inputs.fail_on != "never"),
    )


def _posted(
    step: Step, pull: PullRequest, stamp: Stamp, result: Result, only_update: bool = False
) -> Result:
    """Whatever becomes of the comment, the summary and the annotations still appear."""
    thread = step.thread(pull.number)
    try:
        earlier = thread.find(KEY)
        if only_update and not earlier:
            return result
        if step.repository.pull_request(pull.number).head.sha != pull.head.sha:
            note = "The comment is left to the check of a newer commit."
        else:
            thread.say(KEY, stamp.after(earlier).put_in(result.summary))
            return result
    except Denied as denied:
        warn(str(denied))
        note = READ_ONLY
    except Failure as failure:
        return result.with_failure("The comment was not posted", failure)
    warn(note)
    return result._replace(summary=f"{result.summary}\n> {note}\n")


def _with_site(
    step: Step, result: Result, report: GateReport, output: Output, settings: Settings
) -> Result:
    """With the ledger's runs and verdicts; for a pull request, those on the gated bundles."""
    if step.inputs.mode == "lint":
        return result
    gated, verdicts = None, step.first_verdicts
    if step.event.pull_request and report.docket:
        gated = {linted.bundle.bundle_id for linted in report.lint.bundles}
        shown = {verdict.verdict_id for verdict in report.docket.answered}
        verdicts = [v for v in verdicts if v.proposal.bundle_id in gated or v.verdict_id in shown]
    try:
        runs = [*Outbox(step.ledger.outbox).runs(gated), *report.runs]
        front = output.write_site(report.lint, report.artefacts, runs, settings, verdicts)
    except Failure as failure:
        return result.with_failure("The site was not built", failure)
    return result._replace(outputs={**result.outputs, "site": front.parent})
