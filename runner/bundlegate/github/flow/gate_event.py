"""Handles a pull request or a push: runs the gate and posts its comment. No model is called."""

import json
from importlib.metadata import version

from bundlegate.api import Workspace
from bundlegate.app.output import OutputFolder
from bundlegate.app.scope import Scope, scope_of
from bundlegate.base.errors import Denied, Failure, Refusal, UsageError
from bundlegate.base.writing import write_text
from bundlegate.formats.reports import GateReport
from bundlegate.formats.settings import SETTINGS_FILE
from bundlegate.git.clone import Clone, GitFailure
from bundlegate.git.revision import Revision, parents_of
from bundlegate.github.commit_marker import CommitMarker
from bundlegate.github.flow.job_site import Gated, build_site
from bundlegate.github.flow.step import Result, Step
from bundlegate.github.payloads import PullRequest
from bundlegate.report.comment.gate import KEY, OnGitHub, gate_comment, unchecked_comment
from bundlegate.report.sarif import cap_note, sarif
from bundlegate.report.terminal.findings import lint_text
from bundlegate.report.terminal.gate import mandates_text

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
    root = step.checkout.root
    checked, base = _commits(Clone(step.remote, root.resolve()), pull)
    marker = CommitMarker(pull.head.sha, checked)
    try:
        with step.publishing_failures():
            workspace = step.inputs.over(step.checkout)
            changed = Revision.named(base, root).fork_point().changed_paths()
            scope = scope_of(workspace, step.inputs.paths, changed)
            if not scope.found.folders:
                body = unchecked_comment("✅ bundlegate: nothing to check", f"{scope}.")
                return _posted(step, pull, marker, Result("skipped", body), only_update=True)
            report, output = _gate(step, workspace, scope, base)
    except Failure as failure:  # an earlier "may merge" must not be left standing
        body = unchecked_comment("❌ bundlegate: could not check this commit", str(failure))
        failed = Result("failed", body, problems=(str(failure),), exit_code=failure.exit_code)
        return _posted(step, pull, marker, failed)
    on = OnGitHub(
        files_url=step.files_url(checked),
        job_url=step.job_url,
        root=root,
        commit=pull.head.sha,
        scope=str(scope),
        changes_settings=SETTINGS_FILE in changed,
        handles_comments=any(
            b"issue_comment" in file.read_bytes()
            for file in (root / ".github/workflows").glob("*.y*ml")
        ),
    )
    result = _posted(step, pull, marker, _result(step, report, output, on))
    return _with_site(step, result, Gated(workspace, checked, changed, scope, report), output)


def _on_push(step: Step) -> Result:
    workspace = step.inputs.over(step.checkout)
    scope = scope_of(workspace, step.inputs.paths, None)
    report, output = _gate(step, workspace, scope, None)
    commit = step.variable("GITHUB_SHA")
    on = OnGitHub(step.files_url(commit), step.job_url, workspace.root)
    result = _result(step, report, output, on)
    return _with_site(step, result, Gated(workspace, commit, None, scope, report), output)


def _commits(clone: Clone, pull: PullRequest) -> tuple[str, str]:
    """Find the commit that is checked out and its base, and fetch the base if it is lacking."""
    try:
        checked = clone.git("rev-parse", "HEAD")
    except GitFailure as failure:
        raise Refusal(f"the job needs `actions/checkout` before this step: {failure}") from None
    parents = parents_of(checked, clone.folder)
    if parents[1:] == [pull.head.sha]:
        base = parents[0]
    elif checked == pull.head.sha:
        base = pull.base.sha
    else:
        raise Refusal(f"the workspace holds {checked}, not this pull request; check out no `ref`")
    if clone.git("cat-file", "--batch-check", given=base).endswith("missing"):
        clone.fetch(base)
    return checked, base


def _gate(
    step: Step, workspace: Workspace, scope: Scope, base: str | None
) -> tuple[GateReport, OutputFolder]:
    inputs, out = step.inputs, step.output_folder()
    settle = inputs.mode != "lint"
    report = (step.with_ledger(workspace) if settle else workspace).gate(
        *inputs.paths,
        base=base,
        strict=inputs.fail_on == "warning",
        out=out,
        site=False,  # the comment goes first, so that a site that fails cannot cost it
        settle=settle,
        scope=scope,
    )
    if report.diff:
        report = report._replace(diff=report.diff._replace(new="this pull request"))
    step.log([*lint_text(report.lint), *mandates_text(report)])
    return report, OutputFolder(out)


def _result(step: Step, report: GateReport, output: OutputFolder, on: OnGitHub) -> Result:
    findings, file = report.lint.findings, output.folder / "findings.sarif"
    write_text(
        file, json.dumps(sarif(findings, step.checkout.root.resolve(), version("bundlegate")))
    )
    errors = sum(finding.severity == "error" for finding in findings)
    outputs = {"errors": errors, "warnings": len(findings) - errors, "sarif": file}
    if step.inputs.mode != "lint":
        outputs |= {name: output.folder / name for name in ("artefacts", "outbox")}
        outputs["validated"] = sum(
            len(run.settlement.validated) for run in report.runs if run.settlement
        )
    if report.standings:
        outputs["pending"] = len(report.standings.pending)
    return Result(
        "passed" if report.passed else "failed",
        gate_comment(report, on),
        outputs,
        tuple(findings),
        exit_code=int(not report.passed and step.inputs.fail_on != "never"),
        warnings=tuple(filter(None, [cap_note(findings)])),
    )


def _posted(
    step: Step, pull: PullRequest, marker: CommitMarker, result: Result, only_update: bool = False
) -> Result:
    """Post the comment. If that fails, the summary and the annotations still appear."""
    thread = step.thread(pull.number)
    try:
        earlier = thread.find(KEY)
        if only_update and not earlier:
            return result
        if step.repository.pull_request(pull.number).head.sha != pull.head.sha:
            note = "The comment is left to the check of a newer commit."
        else:
            thread.say(KEY, marker.after(earlier).put_in(result.summary))
            return result
    except Denied as denied:
        step.checkout.notify(str(denied))
        note = READ_ONLY
    except Failure as failure:
        return result.with_failure("The comment was not posted", failure)
    step.checkout.notify(note)
    return result._replace(summary=f"{result.summary}\n> {note}\n")


def _with_site(step: Step, result: Result, gated: Gated, output: OutputFolder) -> Result:
    """Build the site, and add it to the outputs."""
    if step.inputs.mode == "lint" or step.inputs.site == "none":
        return result
    try:
        site = build_site(step, gated._replace(workspace=step.with_ledger(gated.workspace)), output)
    except Failure as failure:
        return result.with_failure("The site was not built", failure)
    return result._replace(outputs={**result.outputs, "site": site})
