"""The gate's pull-request comment."""

from pathlib import Path
from typing import NamedTuple

from bundlegate.base.phrases import pluralise
from bundlegate.formats.reports import GateReport
from bundlegate.formats.standing import Standings
from bundlegate.report.comment.calculations import Checkout
from bundlegate.report.comment.funding import funding_sections
from bundlegate.report.comment.gate_sections import (
    change_sections,
    findings_section,
    mandates_section,
)
from bundlegate.report.comment.markup import COMMENT_BYTES, HIDDEN_BYTES, marker, table, text
from bundlegate.report.comment.sections import SCREEN_ROWS, Section, on_one_screen
from bundlegate.report.comment.verdicts import verdict_sections

KEY = "gate"
MARKER = marker(KEY)
_VERDICTS_START, _VERDICTS_END = "<!-- verdicts -->", "<!-- end of verdicts -->"
_ROOM = COMMENT_BYTES - HIDDEN_BYTES
_FOR_LATER_VERDICTS = 8_192  # bytes
_VERDICT_ROWS = 9  # of the screen, when that section is drawn anew
_UNHEARD = (
    "⚠️ No workflow here listens to comments yet. `bundlegate init --github` writes one that does."
)


class OnGitHub(NamedTuple):
    """The links and facts that a workflow adds to the gate's comment."""

    files_url: str = ""  # as in `https://host/owner/name/blob/SHA`
    job_url: str = ""
    root: Path | None = None  # where those files are checked out
    commit: str = ""  # a pull request's head
    scope: str = ""
    changes_settings: bool = False
    handles_comments: bool = True


def gate_comment(report: GateReport, on: OnGitHub | None = None) -> str:
    on = on or OnGitHub()
    checkout = Checkout(report.lint, on.root, on.files_url) if on.root else None
    sections = [
        *(change_sections(report.diff) if report.diff else ()),
        *funding_sections(report.funding_change),
        *findings_section(report, on.files_url),
        *mandates_section(report.mandates, checkout),
    ]
    verdicts = verdict_sections(report.standings or Standings())
    head, offer = _head(report, on), _offer(report, on)
    *answers, remarks, measures, checked = on_one_screen(
        [*sections, *verdicts, _checked(report, on.scope)],
        f"{head}\n\n{offer}",
        _ROOM - _FOR_LATER_VERDICTS,
        SCREEN_ROWS - offer.count("<br>"),
    )
    waiting = _between_markers(remarks, measures) if report.standings else ""
    return "\n\n".join(filter(None, (head, *answers, offer, waiting, checked))) + "\n"


def with_standings(comment: str, standings: Standings) -> str:
    """Redraw the part of a posted comment that says where the measures stand."""
    before, _, rest = comment.partition(_VERDICTS_START)
    _, is_there, after = rest.partition(_VERDICTS_END)
    written = on_one_screen(verdict_sections(standings), before + after, _ROOM, _VERDICT_ROWS)
    return before + _between_markers(*written) + after if is_there else comment


def unchecked_comment(answer: str, why: str) -> str:
    return f"{MARKER}\n## {answer}\n\nThe gate says: {text(why)}\n"


def _between_markers(*sections: str) -> str:
    return "\n\n".join(filter(None, (_VERDICTS_START, *sections, _VERDICTS_END)))


def _head(report: GateReport, on: OnGitHub) -> str:
    answer = "✅ bundlegate: may merge" if report.passed else "❌ bundlegate: do not merge yet"
    moves = report.funding_change and report.funding_change.moves
    if report.passed and report.diff and (report.diff.for_review or moves):
        answer = "⚠️ bundlegate: may merge, after a look at the changes below"
    # The commit is shown, since a conflict stops the checks and leaves this comment standing.
    at = f"At {on.commit[:7]}: " if on.commit else ""
    downloads = f" [Downloads]({on.job_url})." if on.job_url else ""
    return f"{MARKER}\n## {answer}\n\n{at}{report.lint.summary}.{downloads}"


def _offer(report: GateReport, on: OnGitHub) -> str:
    runnable = sum(bool(mandate.dry_run) for mandate in report.mandates)
    if not (on.commit and runnable):
        return ""
    lines = [f"**To have a model evaluate it**, reply `/bundlegate run {on.commit}`"]
    if runnable > 1:
        lines.append("The mandates share one budget; put a project's id after `run` for one alone.")
    if on.changes_settings:
        lines.append("That run uses the default branch's settings, not those changed here.")
    if not on.handles_comments:
        lines.append(_UNHEARD)
    return "<br>".join(lines)


def _checked(report: GateReport, scope: str) -> Section:
    lint, digests = report.lint, {each.bundle_id: each.digest[:12] for each in report.artefacts}
    bundles = [
        f"**{text(linted.bundle.bundle_id)}**: {linted.readiness};"
        f" {len(linted.bundle.reading_order)} of {len(linted.bundle.concepts)} concepts reached;"
        f" artefact `{digests.get(linted.bundle.bundle_id, 'none')}`"
        for linted in lint.bundles
    ]
    sets = [
        table(
            (f"Context set {text(linted.context_set.name)}", "Result", "Detail"),
            ((check.name, check.status, text(check.detail)) for check in linted.checks),
        )
        for linted in lint.context_sets
    ]
    title = scope or f"{pluralise(len(lint.parts), 'bundle or set', 'bundles and sets')} checked"
    compared = [f"{text(report.diff.summary)}."] if report.diff else []
    return Section(title, bundles, details=[*compared, *sets], most_open=0)
