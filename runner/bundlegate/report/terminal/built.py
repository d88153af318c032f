"""Lists the artefacts and the site that `build` and `gate` wrote, as text and as JSON."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from bundlegate.base.phrases import join_names, pluralise
from bundlegate.compiler.frozen_files import left_out_files
from bundlegate.formats.reports import Frozen, LintReport
from bundlegate.report.terminal.text import printable


def built_text(
    report: LintReport, artefacts: Sequence[Frozen], out: Path, site: Path | None
) -> Iterator[str]:
    made = f"{out / 'artefacts'} ({len(artefacts)} of {pluralise(len(report.bundles), 'bundle')}"
    if failed := [linted.bundle.bundle_id for linted in report.bundles if linted.errors]:
        made += f"; errors leave none for {join_names(failed)}"
    yield printable(f"Artefacts: {made})")
    for linted in report.bundles:
        if not linted.errors and (unlinked := left_out_files(linted.bundle)):
            yield printable(
                f"Left out of {linted.bundle.bundle_id}: {pluralise(len(unlinked), 'file')}"
                f" that no page links to, or that no run may read ({join_names(unlinked, most=5)})"
            )
    if site:
        yield printable(f"Site:      {site}")


def built_json(artefacts: Sequence[Frozen], site: Path | None) -> dict[str, Any]:
    return {
        "artefacts": [{**frozen._asdict(), "path": frozen.path.as_posix()} for frozen in artefacts],
        "site": site and site.as_posix(),
    }
