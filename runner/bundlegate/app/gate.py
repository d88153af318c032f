"""The gate: lints, compares, freezes, settles each mandate's stated figures, and reports."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bundlegate.app.ledger import recorded_proposals, recorded_runs, recorded_verdicts
from bundlegate.app.lint import find, lint_found
from bundlegate.app.output import OutputFolder, lay_out_site
from bundlegate.app.profiles import ModelChoice, caps_of, profile_of
from bundlegate.app.stale_output import clearing_when_refused, remove_stale_artefacts
from bundlegate.app.workspace import Workspace
from bundlegate.base.phrases import join_names, pluralise
from bundlegate.base.writing import COMMENT_FILE, not_ours, sole_writer, write_text
from bundlegate.compiler.freeze import claim_artefact, freeze, with_references
from bundlegate.formats.artefact import Artefact
from bundlegate.formats.bundle import MANDATE, NUMBER_FILES, Bundle
from bundlegate.formats.findings import Finding
from bundlegate.formats.mandate import Mandate
from bundlegate.formats.reports import (
    Frozen,
    GatedMandate,
    GateReport,
    LintedBundle,
    LintedSet,
)
from bundlegate.formats.settings import Settings
from bundlegate.formats.verdict import ProposalSummary, ReviewQueue, Verdict
from bundlegate.measures.pending import docket, subjects_of
from bundlegate.report.comment.gate import MARKER, gate_comment
from bundlegate.runner.dry_run import dry_run
from bundlegate.runner.job import Job
from bundlegate.runner.outbox import Outbox
from bundlegate.runner.stated import StatedRun

if TYPE_CHECKING:
    from bundlegate.app.scope import Scope

NO_NUMBER_FILES = "it has no number files, so there are no cost lines to hold a saving against"


def gate(
    workspace: Workspace,
    paths: Sequence[Path],
    base: str | None,
    strict: bool,
    out: Path,
    site: bool,
    settle: bool,
    scope: "Scope | None",
) -> GateReport:
    """Gate what the paths mean, or only the part of it that `scope` holds."""
    comment = out / COMMENT_FILE
    if _is_our_comment(comment):  # a gate that is refused or killed must leave no "may merge"
        comment.unlink(missing_ok=True)
    recorded = recorded_proposals(workspace) if settle else []
    verdicts = recorded_verdicts(workspace) if settle else []
    with clearing_when_refused(workspace, out, paths):
        found = scope.found if scope else find(workspace, paths)
        lint = lint_found(workspace, found, paths, workspace.trusted_cache).made_strict(strict)
    diff = None
    if base is not None:
        from bundlegate.app.diff import diff_against

        diff = diff_against(workspace, base, lint, paths, scope)
    output, report = OutputFolder.claim(out, lint), GateReport(lint, (), (), diff)
    with output.locked():
        remove_stale_artefacts(workspace, output, paths, lint)
        if settle:
            report = _freeze_and_settle(workspace, report._replace(verdicts=verdicts), output)
            queue = review_queue(report, recorded, verdicts, workspace.settings)
            report = report._replace(docket=queue)
        if comment.exists() and not _is_our_comment(comment):
            raise not_ours(comment)
        write_text(comment, gate_comment(report))
        front_page = write_site(workspace, report, output) if site else None
    return report._replace(comment=comment, site=front_page)


def review_queue(
    report: GateReport,
    recorded: Sequence[ProposalSummary],
    verdicts: Sequence[Verdict],
    settings: Settings,
) -> ReviewQueue:
    """Sort the gate's own proposals, and those recorded for its bundles, by whether they wait."""
    gated = {linted.bundle.bundle_id for linted in report.lint.bundles}
    earlier = (proposal for proposal in recorded if proposal.bundle_id in gated)
    return docket([*subjects_of(report.runs), *earlier], verdicts, settings.experts)


def write_site(
    workspace: Workspace, report: GateReport, output: OutputFolder, *, only_gated: bool = False
) -> Path:
    """Build the gate's site, with the whole ledger or only what bears on the gated bundles."""
    gated, verdicts = None, report.verdicts
    if only_gated and report.docket:
        gated = {linted.bundle.bundle_id for linted in report.lint.bundles}
        shown = {verdict.verdict_id for verdict in report.docket.answered}
        verdicts = [v for v in verdicts if v.proposal.bundle_id in gated or v.verdict_id in shown]
    own = [run.config for run in report.runs]  # --outbox-dir may name the gate's outbox
    earlier = [run for run in recorded_runs(workspace, gated) if run.config not in own]
    with workspace.step("Building the site"):
        layout = lay_out_site(workspace.settings, report.lint, [*earlier, *report.runs], verdicts)
        return output.write_site(layout, report.artefacts, workspace.trusted_cache)


class _Settler(NamedTuple):
    workspace: Workspace
    outbox: Outbox
    inbox: Sequence[Verdict]
    started_at: str  # one for all, or the order of the comment's rows would depend on the clock

    def settle(self, name: str, run_id: str, artefact: Artefact, mandate: Mandate) -> GatedMandate:
        project_id, caps = artefact.manifest.project_id or name, caps_of(self.workspace.settings)
        job = Job(
            project_id, artefact, mandate, caps, inbox=self.inbox, as_of=self.workspace.as_of()
        )
        stated = StatedRun.start(job, self.outbox, run_id, self.started_at)
        plan = dry_run(job, profile_of(self.workspace, ModelChoice()))
        return GatedMandate(name, plan, stated.finish())


def _freeze_and_settle(
    workspace: Workspace, report: GateReport, output: OutputFolder
) -> GateReport:
    """Settle each bundle as soon as it is frozen, so that one is in memory at a time."""
    outbox = Outbox(output.subfolder("outbox"))
    settler = _Settler(workspace, outbox, report.verdicts, workspace.timestamp())
    frozen, mandates = [], []
    with workspace.step("Freezing and settling"), sole_writer(outbox.folder):
        for earlier in outbox.folder.glob("gate-*.json"):
            earlier.unlink()
        for linted in report.lint.bundles:
            bundle, artefact = linted.bundle, None
            if path := claim_artefact(linted, output.artefacts):
                artefact = freeze(bundle, path, run_ready=linted.run_ready)
                frozen.append(Frozen(bundle.bundle_id, path, artefact.manifest.digest))
            if MANDATE in bundle.files:
                mandates.append(_of_bundle(linted, artefact, settler))
        for each in report.lint.context_sets:
            mandates.append(_of_set(each, output.artefacts, settler)._replace(is_of_set=True))
    return report._replace(artefacts=tuple(frozen), mandates=tuple(mandates))


def _is_our_comment(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(MARKER.encode())


def _of_bundle(linted: LintedBundle, artefact: Artefact | None, settler: _Settler) -> GatedMandate:
    bundle, name = linted.bundle, linted.bundle.bundle_id
    if not artefact or not bundle.mandate:
        return _refused(name, "the bundle", linted.errors)
    if reason := _lacking_numbers(bundle):
        return GatedMandate(name, not_run=reason)
    if linted.reference_problem:
        return GatedMandate(name, not_run=linted.reference_problem, refused=True)
    artefact = with_references(artefact, bundle)
    return settler.settle(name, f"gate-{name}", artefact, bundle.mandate.value)


def _of_set(linted: LintedSet, folder: Path, settler: _Settler) -> GatedMandate:
    name, mandate, bundle = linted.context_set.name, linted.context_set.mandate, linted.bundle
    path = claim_artefact(linted, folder)
    if linted.errors or not mandate:
        return _refused(name, "the context set", linted.errors)
    if not linted.target or not bundle:
        return GatedMandate(name, not_run="its bundle was not found")
    if linted.target.errors:
        return _refused(name, f"its bundle {bundle.bundle_id}", linted.target.errors)
    if reason := _lacking_numbers(bundle):
        return GatedMandate(name, not_run=reason)
    if linted.target.reference_problem:
        return GatedMandate(name, not_run=linted.target.reference_problem, refused=True)
    artefact = with_references(freeze(bundle, path, run_ready=linted.run_ready), bundle)
    return settler.settle(name, f"gate-set-{name}", artefact, mandate.value)


def _refused(name: str, holder: str, errors: Sequence[Finding]) -> GatedMandate:
    rules = join_names(dict.fromkeys(error.rule for error in errors))
    reason = f"{holder} has {pluralise(len(errors), 'lint error')} ({rules})"
    return GatedMandate(name, not_run=reason, refused=True)


def _lacking_numbers(bundle: Bundle) -> str:
    missing = [name for name in NUMBER_FILES if name not in bundle.files]
    if len(missing) == len(NUMBER_FILES):
        return NO_NUMBER_FILES
    return f"it has no {missing[0]}" if missing else ""
