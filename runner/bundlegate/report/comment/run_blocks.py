"""Announcements and settlements, as the gate's comment and a live run's both show them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from bundlegate.formats.announcement import Announcement
from bundlegate.formats.outbox import SettledApproach, Settlement
from bundlegate.formats.proposal import MEANING_OF_EVIDENCE, MEANING_OF_VALIDATED
from bundlegate.report.comment.markup import COMMENT_BYTES, folded, table, text

# So that no table is too long for a comment, and left out whole.
MOST_LINES_IN_A_CELL = 21
OUTCOME_BYTES = COMMENT_BYTES // 3


def announcement_table(announcement: Announcement) -> str:
    cells: dict[str, list[str]] = {}
    for label, words in announcement.rows():
        if label:
            lines = cells[label] = []
        lines.append(words)
    return table(("", text(announcement.heading)), ((k, _cell(v)) for k, v in cells.items()))


def _cell(lines: Sequence[str]) -> str:
    rest = len(lines) - MOST_LINES_IN_A_CELL
    shown = "<br>".join(map(text, lines[:MOST_LINES_IN_A_CELL]))
    return f"{shown}<br>and {rest} more" if rest > 0 else shown


def mandate_block(
    name: str,
    settlement: Settlement,
    more: str,
    *,
    is_folded: bool,
    notes: Mapping[str, Sequence[str]] | None = None,
) -> str:
    rows = [
        (
            text(line.approach_id),
            f"**{settlement.status_of(line)}**",
            figures(settlement, line, (notes or {}).get(line.approach_id, ())),
        )
        for line in settlement.approaches
    ]
    outcomes = outcomes_table(name, rows)
    if is_folded:
        return folded(f"Mandate of {name}. {settlement.summary}", f"{outcomes}\n\n{more}".strip())
    return f"{outcomes}\n\n{text(settlement.summary)}\n\n{more}".strip()


def unrun_block(name: str, why: str, refused: bool) -> str:
    return f"**Mandate of {text(name)}:** {'refused' if refused else 'not runnable'}: {text(why)}"


def outcomes_table(name: str, rows: Sequence[Sequence[str]]) -> str:
    sizes = accumulate(len(" | ".join(row).encode()) for row in rows)
    shown = sum(size <= OUTCOME_BYTES for size in sizes)
    listing = table(("Approach", "Outcome", f"Mandate of {text(name)}"), rows[:shown])
    if shown < len(rows):
        listing += f"\n\nThese are {shown} of {len(rows)} approaches; the download has all."
    return listing


def meanings(settlements: Iterable[Settlement]) -> str:
    """What the statuses in a comment do and do not say."""
    shown = {line.evidence for settlement in settlements for line in settlement.validated}
    kinds = [f"_{kind}_: {words}." for kind, words in MEANING_OF_EVIDENCE.items() if kind in shown]
    alternatives = "Savings on the same cost line may not add up."
    return f"<sub>{' '.join((MEANING_OF_VALIDATED, *kinds, alternatives))}</sub>" if kinds else ""


def figures(settlement: Settlement, line: SettledApproach, notes: Sequence[str] = ()) -> str:
    detail = settlement.detail_of(line)
    if line.status == "validated":
        detail = detail.replace("  ", " · ", 1)  # a terminal's gap, which HTML would close
    return "<br>".join(
        map(text, (detail, *notes[:MOST_LINES_IN_A_CELL], *settlement.notes_on(line)))
    )
