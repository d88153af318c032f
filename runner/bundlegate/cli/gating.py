"""The gate's work, apart from showing it: lint report in, artefacts and settled mandates out."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bundlegate.base.phrases import join_names, pluralise
from bundlegate.base.writing import COMMENT_FILE, not_ours, sole_writer, write_text
from bundlegate.cli.output import Output
from bundlegate.cli.runs.profiles import ModelChoice, caps_of, profile_of
from bundlegate.cli.terminal import progress
from bundlegate.cli.workspace import timestamp
from bundlegate.compiler.freeze import claim_artefact, freeze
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
    LintReport,
)
from bundlegate.formats.settings import Settings
from bundlegate.formats.verdict import ProposalSummary, ReviewQueue, Verdict
from bundlegate.measures.pending import docket, subjects_of
from bundlegate.report.comment.gate import MARKER, gate_comment
from bundlegate.runner.dry_run import dry_run
from bundlegate.runner.job import Job
from bundlegate.runner.outbox import Outbox
from bundlegate.runner.stated import StatedRun

NO_NUMBER_FILES = "it has no number files, so there are no cost lines to hold a saving against"


class _Settler(NamedTuple):
    outbox: Outbox
    settings: Settings
    inbox: Sequence[Verdict]
    started_at: str  # one for all, or the order of the comment's rows would depend on the clock

    def settle(self, name: str, run_id: str, artefact: Artefact, mandate: Mandate) -> GatedMandate:
        project_id = artefact.manifest.project_id or name
        job = Job(project_id, artefact, mandate, caps_of(self.settings), inbox=self.inbox)
        stated = StatedRun.start(job, self.outbox, run_id, self.started_at)
        plan = dry_run(job, profile_of(ModelChoice(), self.settings))
        return GatedMandate(name, plan, stated.finish())


def run_gate(
    lint: LintReport, output: Output, settings: Settings, inbox: Sequence[Verdict] = ()
) -> GateReport:
    """Each bundle is settled as soon as it is frozen, so that one is in memory at a time."""
    folder, outbox = output.folder / "artefacts", Outbox(output.own_folder("outbox"))
    settler = _Settler(outbox, settings, inbox, timestamp())
    frozen, mandates = [], []
    with progress("Freezing and settling"), sole_writer(outbox.folder):
        for earlier in outbox.folder.glob("gate-*.json"):
            earlier.unlink()
        for linted in lint.bundles:
            bundle, artefact = linted.bundle, None
            if path := claim_artefact(linted, folder):
                artefact = freeze(bundle, path, run_ready=linted.run_ready)
                frozen.append(Frozen(bundle.bundle_id, path, artefact.manifest.digest))
            if MANDATE in bundle.files:
                mandates.append(_of_bundle(linted, artefact, settler))
        for each in lint.context_sets:
            mandates.append(_of_set(each, folder, settler)._replace(is_of_set=True))
    return GateReport(lint, tuple(frozen), tuple(mandates))


def gate_docket(
    report: GateReport,
    recorded: Sequence[ProposalSummary],
    inbox: Sequence[Verdict],
    settings: Settings,
) -> ReviewQueue:
    """The gate's own proposals, and those that recorded runs made for its bundles."""
    gated = {linted.bundle.bundle_id for linted in report.lint.bundles}
    stated = subjects_of(report.runs)
    subjects = [*stated, *(subject for subject in recorded if subject.bundle_id in gated)]
    return docket(subjects, inbox, settings.experts)


def withdraw_comment(folder: Path) -> None:
    """A gate that is refused or killed must not leave an earlier "may merge" standing."""
    if _is_our_comment(folder / COMMENT_FILE):
        (folder / COMMENT_FILE).unlink(missing_ok=True)


def write_comment(report: GateReport, output: Output) -> Path:
    path = output.folder / COMMENT_FILE
    if path.exists() and not _is_our_comment(path):
        raise not_ours(path)
    write_text(path, gate_comment(report))
    return path


def _is_our_comment(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(MARKER.encode())


def _of_bundle(linted: LintedBundle, artefact: Artefact | None, settler: _Settler) -> GatedMandate:
    bundle, name = linted.bundle, linted.bundle.bundle_id
    if not artefact or not bundle.mandate:
        return _refused(name, "the bundle", linted.errors)
    if reason := _lacking_numbers(bundle):
        return GatedMandate(name, not_run=reason)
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
    artefact = freeze(bundle, path, run_ready=linted.run_ready)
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
