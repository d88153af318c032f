"""The gate's work, apart from showing it: lint report in, artefacts and settled mandates out."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from bundlegate.cli.output import Output
from bundlegate.cli.workspace import timestamp
from bundlegate.formats.announcement import Caps
from bundlegate.formats.artefact import open_artefact
from bundlegate.formats.bundle import MANDATE
from bundlegate.formats.errors import Refusal
from bundlegate.formats.phrases import counted, listed
from bundlegate.formats.reports import Frozen, GatedMandate, GateReport, LintReport
from bundlegate.formats.writing import write_text
from bundlegate.github.gate_comment import MARKER, gate_comment
from bundlegate.runner.dry_run import dry_run
from bundlegate.runner.job import Job
from bundlegate.runner.outbox import Outbox
from bundlegate.runner.settle import settle
from bundlegate.runner.stated import evaluate_stated

NO_NUMBER_FILES = "it has no number files, so there are no cost lines to hold a saving against"


def run_gate(lint: LintReport, output: Output) -> GateReport:
    artefacts = output.write_artefacts(lint)
    outbox = Outbox(output.own_folder("outbox"))
    for earlier in outbox.folder.glob("gate-*.json"):
        earlier.unlink()
    return GateReport(lint, artefacts, tuple(_mandates(lint, artefacts, outbox)))


def write_comment(report: GateReport, output: Output) -> Path:
    path = output.folder / "comment.md"
    if path.exists() and not path.read_bytes().startswith(MARKER.encode()):
        raise Refusal(f"{path} was not made by bundlegate; move it, or choose another --out")
    write_text(path, gate_comment(report))
    return path


def _mandates(
    lint: LintReport, artefacts: Sequence[Frozen], outbox: Outbox
) -> Iterator[GatedMandate]:
    paths = {frozen.bundle_id: frozen.path for frozen in artefacts}
    for linted in lint.bundles:
        bundle, errors = linted.bundle, linted.errors
        name = bundle.bundle_id
        if MANDATE not in bundle.files:
            continue
        if errors or not bundle.mandate:
            rules = listed(dict.fromkeys(error.rule for error in errors))
            reason = f"the bundle has {counted(len(errors), 'lint error')} ({rules})"
            yield GatedMandate(name, not_run=reason, refused=True)
        elif bundle.project_id is None:
            yield GatedMandate(name, not_run=NO_NUMBER_FILES)
        else:
            job = Job(bundle.project_id, open_artefact(paths[name]), bundle.mandate.value, Caps())
            config = outbox.start_run(f"gate-{name}", job.announce(), "from-mandate", timestamp())
            yield GatedMandate(name, dry_run(job), settle(job, config, evaluate_stated, outbox))
