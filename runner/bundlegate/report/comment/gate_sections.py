"""What the gate's comment says of the changes, the findings and the mandates."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from bundlegate.base.phrases import format_whole, pluralise
from bundlegate.formats.announcement import DryRun
from bundlegate.formats.diff import Change, ChangeKind, Diff
from bundlegate.formats.findings import Finding
from bundlegate.formats.outbox import Settlement
from bundlegate.formats.reports import GatedMandate, GateReport
from bundlegate.report.comment.calculations import Checkout, calculation_blocks
from bundlegate.report.comment.markup import line_url, text
from bundlegate.report.comment.run_blocks import (
    announcement_table,
    figures,
    mandate_block,
    meanings,
    unrun_block,
)
from bundlegate.report.comment.sections import Section

MOST_CHANGES = 200
MOST_FINDINGS = 30  # of each severity, new or earlier
FIRST_ROWS = 3  # of what stops a merge, for each row of anything else

_CEILING = "new or raised ceiling"
_COUNTED: dict[ChangeKind, str] = {
    "figure": "changed figure",
    "outcome": "flipped outcome",
    "grade": "changed grade",
}
_TO_REVIEW: dict[ChangeKind, str] = {
    "rule-lowered": "lowered rule",
    "settings": "changed setting",
    "verdict": "changed verdict",
    "ledger": "changed ledger file",
    "saving-share": _CEILING,
    "band": _CEILING,
    "cost-line": _CEILING,
    "mandate": "mandate change",
    "candidate": _CEILING,
    "cost-total": "baseline change",
    "bundle": "removed bundle",
    "reference": "reference bundle change",
    "saving": "raised saving",
    "unit": "changed unit",
    "trust": "raised trust level",
}


def change_sections(diff: Diff) -> Iterator[Section]:
    """Write the sections on changes. Their titles count all that needs review, even when folded."""
    if urgent := diff.for_review:
        kinds = Counter(_TO_REVIEW.get(change.kind, "other change") for change in urgent)
        title = f"⚠️ Review first: {', '.join(pluralise(n, noun) for noun, n in kinds.items())}"
        yield _changes(title, urgent)._replace(weight=FIRST_ROWS)
    others = [change for change in diff.changes if not change.needs_review]
    title = f"{pluralise(len(others), 'change')} for a run"
    kinds = Counter(_COUNTED[change.kind] for change in others if change.kind in _COUNTED)
    if kinds:
        title += f", with {', '.join(pluralise(n, noun) for noun, n in kinds.items())}"
        yield _changes(title, others)._replace(weight=FIRST_ROWS, least_open=1)
    elif others:
        yield _changes(title, others)
    if diff.notes:
        yield Section(f"{pluralise(len(diff.notes), 'gap')} in the diff", [*map(text, diff.notes)])


def _changes(title: str, changes: Sequence[Change]) -> Section:
    """List figures and flips first, and the kinds in turn, so that many of one hide no other."""
    turns: defaultdict[str, Iterator[int]] = defaultdict(count)

    def lateness(change: Change) -> tuple[bool, int]:
        return change.kind not in ("figure", "outcome"), next(turns[change.kind])

    first = sorted(changes, key=lateness)[:MOST_CHANGES]
    subjects = {change.subject for change in changes}
    if len(subjects) == 1:
        title, rows = f"{title}, in {first[0].subject}", [text(each.message) for each in first]
    else:
        rows = [f"**{text(each.subject)}**: {text(each.message)}" for each in first]
    return Section(title, rows, len(changes), "`bundlegate diff`")


def findings_section(report: GateReport, files_url: str) -> Iterator[Section]:
    """Write the section on findings. Only those that are new or fail the gate may be unfolded."""
    findings, diff = report.lint.findings, report.diff
    new = set(diff.new_findings) if diff else set()
    groups: dict[tuple[str, bool], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.severity, finding not in new), []).append(finding)
    titles, rows, most_open = [], [], 0
    for (severity, is_old), group in sorted(groups.items()):
        age = ("earlier " if is_old else "new ") if diff else ""
        titles.append(pluralise(len(group), age + severity))
        rows += [_finding(age + severity, each, files_url) for each in group[:MOST_FINDINGS]]
        if severity == "error" or report.lint.strict or not is_old:
            most_open = len(rows)
    fixed = diff.fixed_findings if diff else ()
    if findings or fixed:
        yield Section(
            ", ".join(titles) or "No findings",
            rows,
            len(findings),
            "`bundlegate lint`",
            more=pluralise(len(fixed), "fixed finding") if fixed else "",
            details=[f"- {_finding('fixed', each, '')}" for each in fixed[:MOST_FINDINGS]],
            most_open=most_open,
            weight=1 if report.lint.passed else FIRST_ROWS,
        )


def _finding(status: str, finding: Finding, files_url: str) -> str:
    place = f"{text(finding.path)}:{finding.line}"
    if files_url and not finding.path.startswith(("/", "../")):
        place = f"[{place}]({line_url(files_url, finding.path, finding.line)})"
    words = f"{text(finding.message)} {text(finding.hint)}"
    return f"**{status.capitalize()}** `{finding.rule}` in {place}<br>{words}"


class _Settled(NamedTuple):
    name: str
    settlement: Settlement
    dry_run: DryRun
    calculations: Sequence[str]  # folded blocks

    @property
    def cost(self) -> str:
        if self.dry_run.exceeds_cap:
            return f"A live run would use {self.dry_run.estimate}"
        expected, cap = self.dry_run.expected_tokens, self.dry_run.announcement.caps.max_tokens
        return f"A live run: about {format_whole(expected)} tokens, at most {format_whole(cap)}"


def mandates_section(
    mandates: Sequence[GatedMandate], checkout: Checkout | None
) -> Iterator[Section]:
    """Write the section on mandates: a row for each, or for each approach of a lone mandate."""
    settled = [
        _Settled(
            each.name,
            each.run.settlement,
            each.dry_run,
            [*calculation_blocks(each.name, each.run, checkout)],
        )
        for each in mandates
        if each.dry_run and each.run and each.run.settlement
    ]
    if len(mandates) == len(settled) == 1:
        yield _approaches(*settled)
    elif mandates:
        yield _several(settled, [each for each in mandates if not each.run])


def _approaches(mandate: _Settled) -> Section:
    settlement = mandate.settlement
    rows = [
        f"**{settlement.status_of(line)}** {text(line.approach_id)}: {figures(settlement, line)}"
        for line in settlement.approaches
    ]
    return Section(
        f"Mandate of {mandate.name}. {settlement.summary}",
        rows,
        note=meanings([settlement]),
        more=f"The calculations. {mandate.cost}" if mandate.calculations else mandate.cost,
        details=[*mandate.calculations, announcement_table(mandate.dry_run.announcement)],
    )


def _several(settled: Sequence[_Settled], unrun: Sequence[GatedMandate]) -> Section:
    settlements = [each.settlement for each in settled]
    refused = [unrun_block(each.name, each.not_run, True) for each in unrun if each.refused]
    idle = [unrun_block(each.name, each.not_run, False) for each in unrun if not each.refused]
    validated = sum(len(each.validated) for each in settlements)
    approaches = pluralise(
        sum(len(each.approaches) for each in settlements), "approach", "approaches"
    )
    counts = (
        f"{len(refused)} refused" if refused else "",
        f"{validated} of {approaches} validated" if settled else "",
        f"{len(idle)} not runnable" if idle else "",
    )
    rows = [
        f"**Mandate of {text(each.name)}:** {text(each.settlement.summary)}<br>{text(each.cost)}"
        for each in settled
    ]
    details = [
        mandate_block(name, settlement, announcement_table(dry_run.announcement), is_folded=True)
        for name, settlement, dry_run, _ in settled
    ]
    details += [block for each in settled for block in each.calculations]
    return Section(
        f"{pluralise(len(settled) + len(unrun), 'mandate')}: {', '.join(filter(None, counts))}",
        [*refused, *rows, *idle],
        more="Each approach, its calculation, and what a live run would do" if settled else "",
        details=[meanings(settlements), *details],
    )
