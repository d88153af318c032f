"""Settles the figures that each mandate states, with no model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bundlegate.app.profiles import ModelChoice, caps_of, profile_of
from bundlegate.app.workspace import Workspace
from bundlegate.base.phrases import join_names, pluralise
from bundlegate.compiler.freeze import freeze, with_references
from bundlegate.formats.artefact import Artefact
from bundlegate.formats.bundle import MANDATE, NUMBER_FILES, Bundle
from bundlegate.formats.findings import Finding
from bundlegate.formats.mandate import Mandate
from bundlegate.formats.reports import GatedMandate, LintedBundle, LintedSet, LintReport
from bundlegate.measures.history import SET_CHECK, History
from bundlegate.runner.job import Job
from bundlegate.runner.outbox import NoOutbox, Outbox
from bundlegate.runner.stated import StatedRun

NO_NUMBER_FILES = "it has no number files to hold a saving against"


@dataclass(frozen=True)
class MandateSettler:
    workspace: Workspace
    history: History
    started_at: str  # one for all, or the order of the comment's rows would depend on the clock
    outbox: Outbox | None = None  # the gate's. With one, each live run is also rehearsed
    _references: dict[Path, Artefact] = field(default_factory=dict)  # each is frozen only once

    def of_bundle(self, linted: LintedBundle, artefact: Artefact | None = None) -> GatedMandate:
        bundle, name = linted.bundle, linted.bundle.bundle_id
        if linted.errors or not bundle.mandate:
            return _refused(name, "the bundle", linted.errors)
        if reason := _lacking_numbers(bundle):
            return GatedMandate(name, not_run=reason)
        if linted.reference_problem:
            return GatedMandate(name, not_run=linted.reference_problem, refused=True)
        artefact = artefact or freeze(bundle, run_ready=linted.run_ready)
        artefact = with_references(artefact, bundle, self._references)
        return self._settle(name, f"gate-{name}", artefact, bundle.mandate.value)

    def of_set(self, linted: LintedSet, artefact_path: Path | None = None) -> GatedMandate:
        return self._of_set(linted, artefact_path)._replace(is_of_set=True)

    def of_all(self, lint: LintReport) -> list[GatedMandate]:
        with_mandate = (each for each in lint.bundles if MANDATE in each.bundle.files)
        return [*map(self.of_bundle, with_mandate), *map(self.of_set, lint.context_sets)]

    def _of_set(self, linted: LintedSet, artefact_path: Path | None) -> GatedMandate:
        name, mandate, bundle = linted.context_set.name, linted.context_set.mandate, linted.bundle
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
        frozen = freeze(bundle, artefact_path, run_ready=linted.run_ready)
        artefact = with_references(frozen, bundle, self._references)
        return self._settle(name, SET_CHECK + name, artefact, mandate.value)

    def _settle(self, name: str, run_id: str, artefact: Artefact, mandate: Mandate) -> GatedMandate:
        project_id, caps = artefact.manifest.project_id or name, caps_of(self.workspace.settings)
        history = self.history if self.outbox else History(as_of=self.history.as_of)
        job = Job(project_id, artefact, mandate, caps, history=history, as_of=history.as_of)
        run = StatedRun.start(job, self.outbox or NoOutbox(), run_id, self.started_at).finish()
        if not self.outbox:
            return GatedMandate(name, run=run)
        from bundlegate.runner.dry_run import dry_run

        return GatedMandate(name, dry_run(job, profile_of(self.workspace, ModelChoice())), run)


def _refused(name: str, holder: str, errors: Sequence[Finding]) -> GatedMandate:
    rules = join_names(dict.fromkeys(error.rule for error in errors))
    reason = f"{holder} has {pluralise(len(errors), 'lint error')} ({rules})"
    return GatedMandate(name, not_run=reason, refused=True)


def _lacking_numbers(bundle: Bundle) -> str:
    missing = [name for name in NUMBER_FILES if name not in bundle.files]
    if len(missing) == len(NUMBER_FILES):
        return NO_NUMBER_FILES
    return f"it has no {missing[0]}" if missing else ""
