"""The folder that `build` and `gate` write into. They touch only what they made there."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from bundlegate.base.errors import Refusal
from bundlegate.base.writing import claim_folder, not_ours, sole_writer
from bundlegate.cli.options import INBOX, OUTBOX
from bundlegate.cli.terminal import progress
from bundlegate.compiler.load.cache import Cache
from bundlegate.compiler.load.output_folder import is_output
from bundlegate.compiler.parallel import in_background
from bundlegate.formats.reports import Frozen, LintReport
from bundlegate.formats.settings import Settings

if TYPE_CHECKING:
    from bundlegate.formats.outbox import Run
    from bundlegate.formats.verdict import ReviewQueue, Verdict
    from bundlegate.site.build import Layout


def recorded_runs(folder: Path | None) -> "Sequence[Run]":
    """The runs in an outbox. Only the default one may be absent."""
    if not (folder or OUTBOX).is_dir():
        if folder:
            raise Refusal(f"the outbox {folder} is not a folder")
        return ()
    from bundlegate.runner.outbox import Outbox

    return Outbox(folder or OUTBOX).runs()


def recorded_verdicts(folder: Path | None) -> "Sequence[Verdict]":
    """The verdicts in an inbox, which is absent until the first is given."""
    if folder is None and not INBOX.exists():
        return ()
    from bundlegate.cli.ledger import Folders

    return Folders(inbox=folder or INBOX).verdicts()


def laid_out(
    report: LintReport,
    runs: "Sequence[Run]",
    settings: Settings,
    verdicts: "Sequence[Verdict]",
) -> "Layout":
    from bundlegate.site.build import lay_out

    docket = _docket(runs, verdicts, settings) if runs or verdicts else None
    return lay_out(report, runs, docket, settings.site)


def _docket(
    runs: "Sequence[Run]", verdicts: "Sequence[Verdict]", settings: Settings
) -> "ReviewQueue":
    """With every verdict, also one on a proposal that only a gate settled."""
    from bundlegate.measures.pending import docket, subjects_of

    subjects = [*(verdict.proposal for verdict in verdicts), *subjects_of(runs)]
    return docket(subjects, verdicts, settings.experts)


class Output(NamedTuple):
    folder: Path

    @classmethod
    def claim(cls, folder: Path, report: LintReport) -> Self:
        if not (claim_folder(folder) and is_output(folder)):
            for linted in report.bundles:
                if folder.resolve().is_relative_to(linted.bundle.root.resolve()):
                    raise Refusal(
                        f"{folder} is part of the bundle {linted.bundle.bundle_id};"
                        " choose a new or empty folder for --out"
                    )
        return cls(folder)

    def turn(self) -> AbstractContextManager[None]:
        """Held for a whole build, so that its site and artefacts are never those of another."""
        return sole_writer(self.folder / "artefacts")

    def own_folder(self, name: str) -> Path:
        folder = self.folder / name
        if not claim_folder(folder):
            raise not_ours(folder)
        return folder

    def write_artefacts(self, report: LintReport) -> tuple[Frozen, ...]:
        with progress("Freezing the artefacts"):
            return self._freeze(report)

    def write_site(
        self,
        report: LintReport,
        artefacts: Sequence[Frozen],
        runs: "Sequence[Run]",
        settings: Settings,
        verdicts: "Sequence[Verdict]",
        cache: Cache | None = None,
    ) -> Path:
        """Returns the front page."""
        with progress("Building the site"):
            return self._draw(laid_out(report, runs, settings, verdicts), artefacts, cache)

    def write_both(
        self,
        report: LintReport,
        runs: "Sequence[Run]",
        settings: Settings,
        verdicts: "Sequence[Verdict]",
        cache: Cache | None,
    ) -> tuple[tuple[Frozen, ...], Path]:
        """Freezes on another core while the site is laid out, and draws only what has changed."""
        with progress("Building the site"), in_background(lambda: self._freeze(report)) as frozen:
            layout = laid_out(report, runs, settings, verdicts)
            return frozen(), self._draw(layout, frozen(), cache)

    def _draw(self, layout: "Layout", artefacts: Sequence[Frozen], cache: Cache | None) -> Path:
        from bundlegate.site.build import build_site

        folder = self.own_folder("site")
        memory = cache.read("site", self.folder) if cache else {}
        with sole_writer(folder):
            build_site(layout, artefacts, folder, memory)
        if cache:
            cache.write("site", self.folder, memory)
        return folder / "index.html"

    def _freeze(self, report: LintReport) -> tuple[Frozen, ...]:
        from bundlegate.compiler.freeze import freeze_all  # pydantic, which the site can do without

        return freeze_all(report, self.folder / "artefacts")
