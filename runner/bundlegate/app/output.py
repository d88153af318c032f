"""The folder that `build` and `gate` write into. They touch only what they made there."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from bundlegate.base.errors import Refusal
from bundlegate.base.writing import claim_folder, not_ours, sole_writer
from bundlegate.compiler.load.cache import Cache
from bundlegate.compiler.load.tree import is_output
from bundlegate.formats.reports import Frozen, LintReport
from bundlegate.formats.settings import Settings

if TYPE_CHECKING:
    from bundlegate.formats.outbox import Run
    from bundlegate.formats.verdict import Verdict
    from bundlegate.site.build import Layout


def lay_out_site(
    settings: Settings, report: LintReport, runs: Sequence[Run], verdicts: Sequence[Verdict]
) -> Layout:
    """List the site's pages. Every verdict is shown, also one on a proposal that no run holds."""
    from bundlegate.site.build import lay_out

    queue = None
    if runs or verdicts:
        from bundlegate.measures.pending import docket, subjects_of

        proposals = [*(verdict.proposal for verdict in verdicts), *subjects_of(runs)]
        queue = docket(proposals, verdicts, settings.experts)
    return lay_out(report, runs, queue, settings.site)


class OutputFolder(NamedTuple):
    folder: Path

    @classmethod
    def claim(cls, folder: Path, report: LintReport) -> Self:
        """Take the folder for output, unless its files would become part of a bundle."""
        if not (claim_folder(folder) and is_output(folder)):
            for linted in report.bundles:
                if folder.resolve().is_relative_to(linted.bundle.root.resolve()):
                    raise Refusal(
                        f"{folder} is part of the bundle {linted.bundle.bundle_id};"
                        " choose a new or empty folder for --out"
                    )
        return cls(folder)

    @property
    def artefacts(self) -> Path:
        return self.folder / "artefacts"

    def locked(self) -> AbstractContextManager[None]:
        """Keep other builds out, so that the site and the artefacts come from the same one."""
        return sole_writer(self.artefacts)

    def subfolder(self, name: str) -> Path:
        """Make a subfolder, or refuse one that someone else made."""
        folder = self.folder / name
        if not claim_folder(folder):
            raise not_ours(folder)
        return folder

    def write_site(self, layout: Layout, artefacts: Sequence[Frozen], cache: Cache | None) -> Path:
        """Draw the pages that have changed, and return the front page."""
        from bundlegate.site.build import build_site

        folder = self.subfolder("site")
        earlier_build = cache.read("site", self.folder) if cache else {}
        with sole_writer(folder):
            build_site(layout, artefacts, folder, earlier_build)
        if cache:
            cache.write("site", self.folder, earlier_build)
        return folder / "index.html"
