"""A diff, for a person and for a program."""

from collections.abc import Iterator
from typing import Any

from bundlegate.formats.diff import Diff
from bundlegate.report.terminal.text import printable, styled

MOST_OF_A_KIND = 20


def diff_text(diff: Diff) -> Iterator[str]:
    width = max((len(change.subject) for change in diff.changes), default=0)
    for needs_review, heading in ((True, "Review first"), (False, "Changes for a run")):
        if rows := list(diff.rows(needs_review=needs_review, most=MOST_OF_A_KIND)):
            yield styled(heading, "yellow" if needs_review else "bold")
            yield from (printable(f"  {subject:<{width}}  {message}") for subject, message in rows)
            yield ""
    for heading, findings in (("New", diff.new_findings), ("Fixed", diff.fixed_findings)):
        if findings:
            ordered = sorted(findings, key=lambda finding: finding.severity != "error")
            yield styled(f"{heading} findings", "bold")
            for finding in ordered[:MOST_OF_A_KIND]:
                yield printable(f"  {finding.severity:<7}  {finding}")
            if len(findings) > MOST_OF_A_KIND:
                more = f"{len(findings) - MOST_OF_A_KIND} more of {len(findings)}"
                yield f"  … and {more}. --format json lists them all."
            yield ""
    yield from map(printable, diff.notes)
    yield styled(printable(diff.summary), "bold")


def diff_json(diff: Diff) -> dict[str, Any]:
    return diff._asdict() | {
        name: [record._asdict() for record in getattr(diff, name)]
        for name in ("changes", "new_findings", "fixed_findings")
    }
