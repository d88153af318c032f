"""The gate's work, apart from showing it: lint report in, artefacts and settled mandates out."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from bundlegate.cli.output import Output
from bundlegate.cli.runs.profiles import ModelChoice, caps_of, profile_of
from bundlegate.cli.workspace import timestamp
from bundlegate.compiler.freeze import freeze_set
from bundlegate.formats.artefact import open_artefact
from bundlegate.formats.bundle import MANDATE, NUMBER_FILES, Bundle
from bundlegate.formats.findings import Finding
from bundlegate.formats.mandate import Mandate
from bundlegate.formats.phrases import counted, listed
from bundlegate.formats.reports import Frozen, GatedMandate, GateReport, LintReport
from bundlegate.formats.settings import Settings
from bundlegate.formats.verdict import Docket, Subject, Verdict
from bundlegate.formats.writing import COMMENT_FILE, not_ours, sole_writer, write_text
from bundlegate.github.gate_comment import MARKER, gate_comment
from bundlegate.runner.dry_run import dry_run
from bundlegate.runner.experience.pending import docket, subjects_of
from bundlegate.runner.job import Job
from bundlegate.runner.outbox import Outbox
from bundlegate.runner.stated import StatedRun

NO_NUMBER_FILES = "it has no number files, so there are no cost lines to hold a saving against"


def run_gate(
    lint: LintReport, output: Output, settings: Settings, inbox: Sequence[Verdict] = ()
) -> GateReport:
    artefacts = output.write_artefacts(lint)
    outbox = Outbox(output.own_folder("outbox"))
    # One moment for all, or the order of the comment's rows would depend on the clock.
    settled = partial(_settled, outbox, settings, inbox, timestamp())
    with sole_writer(outbox.folder):
        for earlier in outbox.folder.glob("gate-*.json"):
            earlier.unlink()
        mandates = tuple(_mandates(lint, artefacts, output.folder / "artefacts", settled))
    return GateReport(lint, artefacts, mandates)


def gate_docket(
    report: GateReport, recorded: Sequence[Subject], inbox: Sequence[Verdict], settings: Settings
) -> Docket:
    """The gate's own proposals, and those that recorded runs made for its bundles."""
    gated = {linted.bundle.bundle_id for linted in report.lint.bundles}
    stated = subjects_of(report.runs)
    subjects = [*stated, *(subject for subject in recorded if subject.bundle_id in gated)]
    return docket(subjects, inbox, settings.experts)


def write_comment(report: GateReport, output: Output) -> Path:
    path = output.folder / COMMENT_FILE
    if path.exists() and not path.read_bytes().startswith(MARKER.encode()):
        raise not_ours(path)
    write_text(path, gate_comment(report))
    return path


def _mandates(
    lint: LintReport,
    artefacts: Sequence[Frozen],
    folder: Path,
    settled: Callable[[str, str, Path, Mandate], GatedMandate],
) -> Iterator[GatedMandate]:
    paths = {frozen.bundle_id: frozen.path for frozen in artefacts}
    for linted in lint.bundles:
        bundle, name = linted.bundle, linted.bundle.bundle_id
        if MANDATE not in bundle.files:
            continue
        if linted.errors or not bundle.mandate:
            yield _refused(name, "the bundle", linted.errors)
        elif reason := _lacking_numbers(bundle):
            yield GatedMandate(name, not_run=reason)
        else:
            yield settled(name, f"gate-{name}", paths[name], bundle.mandate.value)
    for each in lint.context_sets:
        name, mandate, own = (
            each.context_set.name,
            each.context_set.mandate,
            freeze_set(each, folder),
        )
        if each.errors or not mandate:
            gated = _refused(name, "the context set", each.errors)
        elif not each.target or not each.bundle:
            gated = GatedMandate(name, not_run="its bundle was not found")
        elif each.target.errors:
            gated = _refused(name, f"its bundle {each.bundle.bundle_id}", each.target.errors)
        elif reason := _lacking_numbers(each.bundle):
            gated = GatedMandate(name, not_run=reason)
        else:
            path = own.path if own else paths[each.bundle.bundle_id]
            gated = settled(name, f"gate-set-{name}", path, mandate.value)
        yield gated._replace(is_of_set=True)


def _refused(name: str, holder: str, errors: Sequence[Finding]) -> GatedMandate:
    rules = listed(dict.fromkeys(error.rule for error in errors))
    reason = f"{holder} has {counted(len(errors), 'lint error')} ({rules})"
    return GatedMandate(name, not_run=reason, refused=True)


def _lacking_numbers(bundle: Bundle) -> str:
    missing = [name for name in NUMBER_FILES if name not in bundle.files]
    if len(missing) == len(NUMBER_FILES):
        return NO_NUMBER_FILES
    return f"it has no {missing[0]}" if missing else ""


def _settled(
    outbox: Outbox,
    settings: Settings,
    inbox: Sequence[Verdict],
    started_at: str,
    name: str,
    run_id: str,
    path: Path,
    mandate: Mandate,
) -> GatedMandate:
    artefact = open_artefact(path)
    project_id = artefact.manifest.project_id or name
    job = Job(project_id, artefact, mandate, caps_of(settings), inbox=inbox)
    stated = StatedRun.start(job, outbox, run_id, started_at)
    return GatedMandate(name, dry_run(job, profile_of(ModelChoice(), settings)), stated.finish())
