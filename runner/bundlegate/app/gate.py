"""The gate: lints, compares, freezes, settles each mandate's stated figures, and reports."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from bundlegate.app.gate_funding import AtBase, at_base, gate_funding
from bundlegate.app.ledger import read_history
from bundlegate.app.lint import find, lint_found
from bundlegate.app.mandates import MandateSettler
from bundlegate.app.output import OutputFolder, lay_out_site, site_measures
from bundlegate.app.portfolio import survey_of_settled
from bundlegate.app.stale_output import clearing_when_refused, remove_stale_artefacts
from bundlegate.app.workspace import Workspace
from bundlegate.base.writing import COMMENT_FILE, not_ours, sole_writer, write_text
from bundlegate.compiler.freeze import claim_artefact, freeze
from bundlegate.compiler.parallel import in_background
from bundlegate.formats.bundle import MANDATE
from bundlegate.formats.diff import Diff
from bundlegate.formats.reports import (
    Frozen,
    GateReport,
    LintReport,
)
from bundlegate.measures.history import History
from bundlegate.report.comment.gate import MARKER, gate_comment
from bundlegate.runner.outbox import Outbox

if TYPE_CHECKING:
    from bundlegate.app.scope import Scope
    from bundlegate.site.partial_site import ChangedFiles

Comparison = tuple[Diff | None, AtBase | None]  # both are None if there is no base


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
    if settle:
        workspace.ledger.require_outbox()
    history = read_history(workspace) if settle else None
    with clearing_when_refused(workspace, out, paths):
        found = scope.found if scope else find(workspace, paths)
        lint = lint_found(workspace, found, paths, workspace.trusted_cache).made_strict(strict)
    with _comparing(workspace, base, lint, paths, scope, history) as comparison:
        output, report = OutputFolder.claim(out, lint), GateReport(lint, (), ())
        with output.locked():
            remove_stale_artefacts(workspace, output, paths, lint)
            if history:
                report = _freeze_and_settle(workspace, report, history, output)
            with workspace.step("Comparing") if base else nullcontext():
                diff, before = comparison()
            report = report._replace(diff=diff)
            if history:
                report = judged_by(history, report, workspace, paths, scope, before)
            if comment.exists() and not _is_our_comment(comment):
                raise not_ours(comment)
            write_text(comment, gate_comment(report))
            front_page = write_site(workspace, report, output) if site else None
    return report._replace(comment=comment, site=front_page)


def judged_by(
    history: History,
    report: GateReport,
    workspace: Workspace,
    paths: Sequence[Path],
    scope: "Scope | None",
    before: AtBase | None = None,
) -> GateReport:
    """Give a report the standings and the funding plan that follow from the ledger's history."""
    # A workflow passes a scope. Its ledger also has bundles that only other branches hold.
    is_whole = not paths and scope is None
    gated = survey_of_settled(report.lint, history, report.mandates, is_whole)
    plan, change = gate_funding(workspace, paths, scope, gated, before)
    return report._replace(standings=gated.standings, funding=plan, funding_change=change)


def write_site(
    workspace: Workspace,
    report: GateReport,
    output: OutputFolder,
    *,
    only_gated: bool = False,
    changed: "ChangedFiles | None" = None,
) -> Path:
    """Build the gate's site, with all recorded runs or only those on the gated bundles.

    With `changed`, a large site has only the pages that those files bear on.
    """
    gated = {linted.bundle.bundle_id for linted in report.lint.bundles} if only_gated else None
    measures = site_measures(workspace, report.runs, report.standings, report.funding, gated)
    with workspace.step("Building the site"):
        if changed:
            from bundlegate.site import partial_site

            layout = partial_site.lay_out(report.lint, measures, workspace.settings.site, changed)
        else:
            layout = lay_out_site(workspace.settings, report.lint, measures)
        return output.write_site(layout, report.artefacts, workspace.trusted_cache)


@contextmanager
def _comparing(
    workspace: Workspace,
    base: str | None,
    lint: LintReport,
    paths: Sequence[Path],
    scope: "Scope | None",
    history: History | None,
) -> Iterator[Callable[[], Comparison]]:
    """Start to compare with the base on another core, and give a function that waits for it."""
    if base is None:
        yield lambda: (None, None)
        return
    from tempfile import TemporaryDirectory

    from bundlegate.app.diff import diff_against
    from bundlegate.git.revision import Revision

    revision = Revision.named(base, workspace.root).fork_point()
    silent = workspace.with_changes(on_event=lambda event: None)  # the listener is this process's

    def compare() -> Comparison:
        diff, old = diff_against(silent, revision, lint, paths, scope, Path(scratch))
        return diff, at_base(silent, old, history) if history else None

    # The folder is this process's to remove, since a worker that is stopped cannot.
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch, in_background(compare) as wait:
        yield wait


def _freeze_and_settle(
    workspace: Workspace, report: GateReport, history: History, output: OutputFolder
) -> GateReport:
    """Settle each bundle as soon as it is frozen, so that one is in memory at a time."""
    outbox = Outbox(output.subfolder("outbox"))
    settler = MandateSettler(workspace, history, workspace.timestamp(), outbox)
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
                mandates.append(settler.of_bundle(linted, artefact))
        for each in report.lint.context_sets:
            mandates.append(settler.of_set(each, claim_artefact(each, output.artefacts)))
    return report._replace(artefacts=tuple(frozen), mandates=tuple(mandates))


def _is_our_comment(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(MARKER.encode())
