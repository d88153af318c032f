"""What the commands found and did. Terminal, comment and site all render these."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bundlegate.formats.bundle import Bundle
from bundlegate.formats.findings import Finding
from bundlegate.formats.phrases import counted

if TYPE_CHECKING:
    from bundlegate.formats.announcement import DryRun
    from bundlegate.formats.outbox import Run


class LintedBundle(NamedTuple):
    bundle: Bundle
    findings: tuple[Finding, ...]

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def run_ready(self) -> bool:
        return self.bundle.kind == "project" and not self.errors

    @property
    def readiness(self) -> str:
        if self.bundle.kind == "reference":
            return "reference bundle"
        return "run-ready" if self.run_ready else "not run-ready"


class LintReport(NamedTuple):
    bundles: tuple[LintedBundle, ...]

    @property
    def findings(self) -> list[Finding]:
        return [finding for linted in self.bundles for finding in linted.findings]

    @property
    def has_errors(self) -> bool:
        return any(linted.errors for linted in self.bundles)

    @property
    def summary(self) -> str:
        findings = self.findings
        errors = sum(finding.severity == "error" for finding in findings)
        files = sum(len(linted.bundle.documents) for linted in self.bundles)
        return (
            f"{counted(errors, 'error')} and {counted(len(findings) - errors, 'warning')}"
            f" in {counted(len(self.bundles), 'bundle')}, {counted(files, 'markdown file')}"
        )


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


class GateReport(NamedTuple):
    lint: LintReport
    artefacts: tuple[Frozen, ...]
    mandates: tuple[GatedMandate, ...]

    @property
    def passed(self) -> bool:
        return not self.lint.has_errors and not any(mandate.refused for mandate in self.mandates)
