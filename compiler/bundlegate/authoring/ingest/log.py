"""Records an ingest in the bundle's index and log."""

import re
from collections.abc import Sequence

from bundlegate.authoring.draft import Draft
from bundlegate.compiler import markup
from bundlegate.formats.bundle import LOG
from bundlegate.formats.ingestion import IngestResult, count_by_status

INDEX_SECTION = "Sources"


def update_index_and_log(draft: Draft, results: Sequence[IngestResult], now: str) -> None:
    """Link what is new from the index, and say in the log what became of each input."""
    written = (it.concepts[0] for it in results if it.status in ("added", "updated"))
    titles = {path: markup.fields_of(draft.read(path))["title"] for path in written}
    draft.link_from_index(INDEX_SECTION, titles)
    log = draft.text(LOG) or "# Log\n"
    lines = [f"  - {markup.line(describe(result))}\n" for result in results]
    logged = set(log.splitlines(keepends=True))
    if all(
        result.status == "unchanged" or (not result.concepts and line in logged)
        for result, line in zip(results, lines, strict=True)
    ):
        return
    entry = f"- **Ingest** of {count_by_status(results)}.\n{''.join(lines)}"
    today = f"## {now[:10]}\n\n"
    newest = re.search(r"(?m)^## ", log)
    if today in log:
        log = log.replace(today, today + entry, 1)
    elif newest:
        log = f"{log[: newest.start()]}{today}{entry}\n{log[newest.start() :]}"
    else:
        log = f"{log.rstrip()}\n\n{today}{entry}"
    draft.edit(LOG, log)


def describe(result: IngestResult) -> str:
    words = f"{result.input}: {result.status}"
    if result.concepts:
        more = len(result.concepts) - 1
        words += f", as {result.concepts[0]}" + (f" and {more} more" if more else "")
    return "; ".join([words, *result.notes])
