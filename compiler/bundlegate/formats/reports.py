"""What the commands found and did. Terminal, comment and site all render these."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bundlegate.base.phrases import pluralise
from bundlegate.formats.bundle import Bundle
from bundlegate.formats.context_set import Check, ContextSet, RegelU
from bundlegate.formats.findings import Finding

if TYPE_CHECKING:
    from bundlegate.formats.announcement import DryRun
    from bundlegate.formats.diff import Diff
    from bundlegate.formats.funding import FundingChange, FundingPlan
    from bundlegate.formats.outbox import Run
    from bundlegate.formats.portfolio import Portfolio
    from bundlegate.formats.standing import Standings


def _errors(findings: tuple[Finding, ...]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]


class LintedBundle(NamedTuple):
    bundle: Bundle
    findings: tuple[Finding, ...]
    silenced: int = 0  # faults whose rule the settings turn off
    prefix: str = ""  # the folder, as its findings' paths start

    @property
    def errors(self) -> list[Finding]:
        return _errors(self.findings)

    @property
    def reference_problem(self) -> str:
        """Why no run can read its reference bundles, at whatever level lint reported that."""
        missing = self.bundle.named_references.keys() - self.bundle.references.keys()
        invalid = (each.message for each in self.findings if each.rule == "invalid-reference")
        if missing:
            return f"the reference bundle '{min(missing)}' was not found"
        return next(invalid, "").removesuffix(".")

    @property
    def run_ready(self) -> bool:
        # The settings can silence a missing number file, but no run can do without it.
        has_numbers = self.bundle.baseline and self.bundle.candidate
        return bool(has_numbers) and not self.errors and not self.reference_problem

    @property
    def readiness(self) -> str:
        if self.bundle.kind == "reference":
            return "reference bundle"
        return "run-ready" if self.run_ready else "not run-ready"


class LintedSet(NamedTuple):
    context_set: ContextSet
    target: LintedBundle | None  # the bundle that it names, which is also in the report
    checks: tuple[Check, ...]  # always five
    regel_u: RegelU | None  # None if the scan did not run
    findings: tuple[Finding, ...]
    silenced: int = 0
    prefix: str = ""

    @property
    def errors(self) -> list[Finding]:
        return _errors(self.findings)

    @property
    def bundle(self) -> Bundle | None:
        """What its run reads: the named bundle, with the set's number files laid over it."""
        return self.target and self.context_set.laid_over(self.target.bundle)

    @property
    def run_ready(self) -> bool:
        if self.errors or not self.target or self.target.errors or self.target.reference_problem:
            return False
        return bool((bundle := self.bundle) and bundle.baseline and bundle.candidate)

    @property
    def readiness(self) -> str:
        return "run-ready" if self.run_ready else "not runnable"


class LintReport(NamedTuple):
    bundles: tuple[LintedBundle, ...]
    context_sets: tuple[LintedSet, ...] = ()
    excluded: tuple[Path, ...] = ()  # whole bundles and sets that the settings leave out
    strict: bool = False
    unasked: frozenset[Path] = frozenset()  # the bundles that are here only because they are named

    def made_strict(self, strict: bool) -> "LintReport":
        """Let warnings fail too, if the caller or the settings ask for it."""
        return self._replace(strict=self.strict or strict)

    @property
    def parts(self) -> tuple[LintedBundle | LintedSet, ...]:
        return (*self.bundles, *self.context_sets)

    @property
    def findings(self) -> list[Finding]:
        return [finding for linted in self.parts for finding in linted.findings]

    @property
    def has_errors(self) -> bool:
        return any(linted.errors for linted in self.parts)

    @property
    def passed(self) -> bool:
        return not (self.findings if self.strict else self.has_errors)

    @property
    def silenced(self) -> int:
        return sum(linted.silenced for linted in self.parts)

    @property
    def excluded_paths(self) -> list[str]:
        bundles = (linted.bundle for linted in self.bundles)
        inside = (bundle.root / path for bundle in bundles for path in sorted(bundle.excluded))
        return [path.as_posix() for path in (*self.excluded, *inside)]

    @property
    def summary(self) -> str:
        errors = sum(len(linted.errors) for linted in self.parts)
        warnings = sum(len(linted.findings) for linted in self.parts) - errors
        files = sum(len(linted.bundle.documents) for linted in self.bundles)
        summary = f"{pluralise(errors, 'error')} and {pluralise(warnings, 'warning')}"
        summary += f" in {pluralise(len(self.bundles), 'bundle')}"
        if self.context_sets:
            summary += f" and {pluralise(len(self.context_sets), 'context set')}"
        summary += f", {pluralise(files, 'markdown file')}"
        if self.silenced:
            summary += f"; the settings silence {pluralise(self.silenced, 'finding')}"
        if excluded := self.excluded_paths:
            summary += f"; the settings exclude {pluralise(len(excluded), 'path')}"
        return summary + ("; strict, so warnings fail" if self.strict and warnings else "")


class Frozen(NamedTuple):
    """A bundle's artefact on disk."""

    bundle_id: str
    path: Path
    digest: str


class GatedMandate(NamedTuple):
    """What a mandate would do, and how its stated figures settle; or why it was not run."""

    name: str  # of the bundle or context set that holds it
    dry_run: "DryRun | None" = None
    run: "Run | None" = None
    not_run: str = ""
    refused: bool = False  # fails the gate
    is_of_set: bool = False


class GateReport(NamedTuple):
    lint: LintReport
    artefacts: tuple[Frozen, ...]
    mandates: tuple[GatedMandate, ...]
    diff: "Diff | None" = None  # against the base, if one was given
    standings: "Standings | None" = None  # of its bundles' measures; None if it only linted
    comment: Path | None = None
    site: Path | None = None  # the front page
    funding: "FundingPlan | None" = None  # None if it only linted
    funding_change: "FundingChange | None" = None  # against the base

    @property
    def runs(self) -> list["Run"]:
        return [mandate.run for mandate in self.mandates if mandate.run]

    @property
    def passed(self) -> bool:
        return self.lint.passed and not any(mandate.refused for mandate in self.mandates)


class SiteMeasures(NamedTuple):
    """What a site shows beside its bundles."""

    runs: "Sequence[Run]" = ()  # those that the outbox holds
    checks: "Sequence[Run]" = ()  # the mandates' stated figures, as they settle today
    portfolios: "Sequence[Portfolio]" = ()
    standings: "Standings | None" = None
    funding: "FundingPlan | None" = None
    only_touched: bool = False  # the site holds only the bundles that a change touches
