"""The gate's pull-request comment."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

from bundlegate.formats.diff import Diff
from bundlegate.formats.findings import Finding
from bundlegate.formats.phrases import counted
from bundlegate.formats.reports import GatedMandate, GateReport, LintReport
from bundlegate.formats.verdict import Docket
from bundlegate.github.markup import (
    COMMENT_BYTES,
    HIDDEN_BYTES,
    fit,
    folded,
    marker,
    short_table,
    table,
    text,
)
from bundlegate.github.run_blocks import announcement_table, mandate_block, meanings, unrun_block
from bundlegate.github.verdict_blocks import verdict_blocks

KEY = "gate"
MARKER = marker(KEY)
_VERDICTS_START, _VERDICTS_END = "<!-- verdicts -->", "<!-- end of verdicts -->"
MOST_ROWS = 30
MOST_OF_A_KIND = 8
CHANGES_IN_A_BLOCK = 20
MOST_OPEN_CHANGES = 6
_WHY_FIRST = (
    "These raise a ceiling, touch a verdict or change the settings,"
    " which is how a pull request could approve itself."
)
_UNHEARD = (
    "⚠️ No workflow here listens to comments, so a reply does nothing yet."
    " `bundlegate init --github` writes one that does."
)


class OnGitHub(NamedTuple):
    """What only a workflow knows."""

    files_url: str = ""  # as in `https://host/owner/name/blob/SHA`
    job_url: str = ""
    commit: str = ""  # a pull request's head
    scope: str = ""
    changes_settings: bool = False
    hears_replies: bool = True


def gate_comment(report: GateReport, on: OnGitHub | None = None) -> str:
    on = on or OnGitHub()
    answer = "✅ bundlegate: may merge" if report.passed else "❌ bundlegate: do not merge yet"
    if report.passed and report.diff and report.diff.for_review:
        answer = "⚠️ bundlegate: may merge, after a look at the changes below"
    about = [f"{report.lint.summary}."]
    if on.commit:  # shown, since a conflict stops the checks and leaves this comment standing
        about = [f"At {on.commit[:7]}: {report.lint.summary}.", f"{on.scope}."]
    if on.job_url:
        about.append(f"[Downloads]({on.job_url}).")
    blocks = [f"{MARKER}\n## {answer}\n\n{' '.join(about)}"]
    if report.diff:
        blocks += _diff(report.diff)
    blocks += _findings(report, on.files_url)
    blocks += _mandates(report.mandates)
    replies = [*_offer(report, on)]
    if report.docket:
        replies.append(_verdicts(report.docket, COMMENT_BYTES // 4))
    if not on.hears_replies and any(mandate.dry_run for mandate in report.mandates):
        replies.append(_UNHEARD)
    return fit([*blocks, *replies, _bundles(report), *_context_sets(report.lint)], always=replies)


def with_docket(comment: str, docket: Docket) -> str:
    """A posted comment, with only its list of verdicts made anew."""
    before, _, rest = comment.partition(_VERDICTS_START)
    _, is_there, after = rest.partition(_VERDICTS_END)
    room = COMMENT_BYTES - HIDDEN_BYTES - len((before + after).encode())
    return before + _verdicts(docket, room) + after if is_there else comment


def _verdicts(docket: Docket, room: int) -> str:
    return f"{_VERDICTS_START}\n\n{fit([*verdict_blocks(docket)], room)}\n{_VERDICTS_END}"


def unchecked_comment(answer: str, why: str) -> str:
    return f"{MARKER}\n## {answer}\n\nThe gate says: {text(why)}\n"


def _offer(report: GateReport, on: OnGitHub) -> Iterator[str]:
    if on.commit and any(mandate.dry_run for mandate in report.mandates):
        words = f"**To have a model evaluate it**, reply `/bundlegate run {on.commit}`"
        if sum(bool(mandate.dry_run) for mandate in report.mandates) > 1:
            words += (
                "\nThe mandates share one budget; put a project's id after `run` for one alone."
            )
        if on.changes_settings:
            words += "\nThat run uses the default branch's settings, not those changed here."
        yield words


def _diff(diff: Diff) -> Iterator[str]:
    """What needs review is never folded."""
    if diff.for_review:
        yield f"**Review first.** {_WHY_FIRST}"
    yield from _changes("Change", [*diff.rows(needs_review=True, most=MOST_OF_A_KIND)])
    heading, rows = "What changed for a run", [*diff.rows(needs_review=False, most=MOST_OF_A_KIND)]
    yield from _changes(heading, rows[:MOST_OPEN_CHANGES])
    for listing in _changes(heading, rows[MOST_OPEN_CHANGES:]):
        yield folded(f"More of the {len(diff.changes)} changes", listing)
    yield from (f"<sub>{text(note)}</sub>" for note in diff.notes)


def _changes(heading: str, rows: Sequence[tuple[str, str]]) -> Iterator[str]:
    for start in range(0, len(rows), CHANGES_IN_A_BLOCK):
        said: dict[str, list[str]] = {}
        for subject, message in rows[start : start + CHANGES_IN_A_BLOCK]:
            said.setdefault(text(subject), []).append(text(message))
        yield table(("Where", heading), ((where, "<br>".join(said[where])) for where in said))


def _findings(report: GateReport, files_url: str) -> Iterator[str]:
    """Whatever fails the gate is open, and so is whatever is new."""
    new = set(report.diff.new_findings) if report.diff else set()
    groups: dict[tuple[str, bool], list[Finding]] = {}
    for finding in report.lint.findings:
        groups.setdefault((finding.severity, finding not in new), []).append(finding)
    for (severity, is_old), findings in sorted(groups.items()):
        age = ("earlier " if is_old else "new ") if report.diff else ""
        title = counted(len(findings), age + severity)
        listing = _listing(title, findings, files_url)
        is_open = severity == "error" or report.lint.strict or not is_old
        yield listing if is_open else folded(title, listing)
    if report.diff and (fixed := report.diff.fixed_findings):
        yield folded(counted(len(fixed), "fixed finding"), _listing("Where", fixed, ""))


def _listing(heading: str, findings: Sequence[Finding], files_url: str) -> str:
    rows = [
        (_place(f, files_url), f"`{f.rule}`", text(f.message), text(f.hint))
        for f in findings[:MOST_ROWS]
    ]
    listing = short_table((heading, "Rule", "What", "What to do"), rows)
    if len(findings) > MOST_ROWS:
        listing += f"\n\nThese are {MOST_ROWS} of {len(findings)}; `bundlegate lint` has all."
    return listing


def _place(finding: Finding, files_url: str) -> str:
    place = f"{text(finding.path)}:{finding.line}"
    if not files_url or finding.path.startswith(("/", "../")):
        return place
    # Without `plain`, GitHub renders a markdown file and has no line to jump to.
    return f"[{place}]({files_url}/{quote(finding.path)}?plain=1#L{finding.line})"


def _mandates(mandates: Sequence[GatedMandate]) -> Iterator[str]:
    settlements = [each.run.settlement for each in mandates if each.run and each.run.settlement]
    for name, dry_run, run, not_run, refused, *_ in mandates:
        if dry_run and run and run.settlement:
            would = f"A live run would use {dry_run.estimate}"
            announced = folded(would, announcement_table(dry_run.announcement))
            yield mandate_block(name, run.settlement, len(settlements), announced)
        else:
            yield unrun_block(name, not_run, refused)
    yield from meanings(settlements)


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
    summary = report.diff.summary if report.diff else counted(len(report.lint.bundles), "bundle")
    return folded(summary, listing)


def _context_sets(lint: LintReport) -> Iterator[str]:
    rows = [
        (text(linted.context_set.name), check.name, check.status, text(check.detail))
        for linted in lint.context_sets
        for check in linted.checks
    ]
    if rows:
        listing = table(("Context set", "Check", "Result", "Detail"), rows)
        yield folded(counted(len(lint.context_sets), "context set"), listing)
