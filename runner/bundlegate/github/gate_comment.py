"""The gate's pull-request comment."""

from collections.abc import Iterator

from bundlegate.formats.announcement import DryRun
from bundlegate.formats.outbox import Settlement
from bundlegate.formats.phrases import counted
from bundlegate.formats.proposal import MEANING_OF_EVIDENCE, MEANING_OF_VALIDATED
from bundlegate.formats.reports import GatedMandate, GateReport, LintReport
from bundlegate.github.markup import fit, folded, table, text

MARKER = "<!-- bundlegate:gate -->"
MOST_ROWS = 30


def gate_comment(report: GateReport) -> str:
    answer = "✅ bundlegate: may merge" if report.passed else "❌ bundlegate: do not merge yet"
    blocks = [f"{MARKER}\n## {answer}\n\n{report.lint.summary}.", *_findings(report.lint)]
    blocks += map(_mandate, report.mandates)
    if any(m.run and m.run.settlement and m.run.settlement.validated for m in report.mandates):
        blocks.append(
            f"{MEANING_OF_VALIDATED} _ceiling-only_: {MEANING_OF_EVIDENCE['ceiling-only']}."
            " Approaches are alternatives, and are never added up."
        )
    return fit([*blocks, _bundles(report)])


def _findings(lint: LintReport) -> Iterator[str]:
    for severity in ("error", "warning"):
        findings = [finding for finding in lint.findings if finding.severity == severity]
        if not findings:
            continue
        shown = findings[:MOST_ROWS]
        rows = (
            (f"{text(f.path)}:{f.line}", f"`{f.rule}`", text(f.message), text(f.hint))
            for f in shown
        )
        listing = table(("Where", "Rule", "What", "What to do"), rows)
        if len(shown) < len(findings):
            listing += f"\n\nThese are {len(shown)} of {len(findings)}; `bundlegate lint` has all."
        title = counted(len(findings), severity)
        yield f"### {title}\n\n{listing}" if severity == "error" else folded(title, listing)


def _mandate(mandate: GatedMandate) -> str:
    parts = [f"### Mandate of {text(mandate.name)}"]
    if mandate.not_run:
        status = "Refused" if mandate.refused else "Not runnable"
        parts.append(f"**{status}:** {text(mandate.not_run)}")
    if mandate.run and mandate.run.settlement:
        parts.append(settlement_table(mandate.run.settlement))
    if mandate.dry_run:
        parts.append(_dry_run(mandate.dry_run))
    return "\n\n".join(parts)


def settlement_table(settlement: Settlement) -> str:
    rows = (
        (
            text(line.approach_id),
            f"**{settlement.status_of(line)}**",
            text(settlement.detail_of(line)),
        )
        for line in settlement.approaches
    )
    return f"{table(('Approach', 'Outcome', 'Figures'), rows)}\n\n{text(settlement.summary)}"


def _dry_run(dry_run: DryRun) -> str:
    rows = ((label, text(words)) for label, words in dry_run.announcement.rows())
    announcement = table(("", text(dry_run.announcement.heading)), rows)
    return folded(f"A live run would use {dry_run.estimate}", announcement)


def _bundles(report: GateReport) -> str:
    digests = {frozen.bundle_id: f"`{frozen.digest[:12]}`" for frozen in report.artefacts}
    rows = (
        (
            text(linted.bundle.bundle_id),
            linted.readiness,
            f"{len(linted.bundle.reading_order)} of {len(linted.bundle.concepts)}",
            digests.get(linted.bundle.bundle_id, "none"),
        )
        for linted in report.lint.bundles
    )
    listing = table(("Bundle", "State", "Concepts reached", "Artefact"), rows)
    return folded(counted(len(report.lint.bundles), "bundle"), listing)
