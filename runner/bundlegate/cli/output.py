"""The folder that `build` and `gate` write into. They touch only what they made there."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from bundlegate.cli.options import INBOX, OUTBOX
from bundlegate.cli.terminal import progress
from bundlegate.compiler.load.cache import Cache
from bundlegate.compiler.load.output_folder import is_output
from bundlegate.compiler.parallel import in_background
from bundlegate.formats.errors import Refusal
from bundlegate.formats.reports import Frozen, LintReport
from bundlegate.formats.settings import Settings
from bundlegate.formats.writing import claim_folder, not_ours, sole_writer

if TYPE_CHECKING:
    from bundlegate.formats.outbox import Run
    from bundlegate.formats.verdict import Docket, Verdict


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


def docket_of(
    runs: "Sequence[Run]", verdicts: "Sequence[Verdict]", settings: Settings
) -> "Docket | None":
    """With every verdict, also one on a proposal that only a gate settled."""
    if not (runs or verdicts):
        return None
    from bundlegate.runner.experience.pending import docket, subjects_of

    subjects = [*(verdict.proposal for verdict in verdicts), *subjects_of(runs)]
    return docket(subjects, verdicts, settings.experts)


class Output:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._frozen: Callable[[], tuple[Frozen, ...]] = tuple  # the artefacts written so far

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

    def own_folder(self, name: str) -> Path:
        folder = self.folder / name
        if not claim_folder(folder):
            raise not_ours(folder)
        return folder

    def write_artefacts(self, report: LintReport) -> tuple[Frozen, ...]:
        with progress("Freezing the artefacts"):
            artefacts = self._freeze(report)
        self._frozen = lambda: artefacts
        return artefacts

    def write_both(
        self,
        report: LintReport,
        runs: "Sequence[Run]",
        settings: Settings,
        verdicts: "Sequence[Verdict]",
        cache: Cache | None,
    ) -> tuple[tuple[Frozen, ...], Path]:
        """The artefacts are frozen on another core while the site is laid out."""
        with in_background(lambda: self._freeze(report)) as self._frozen:
            front_page = self.write_site(report, runs, settings, verdicts, cache)
            return self._frozen(), front_page

    def write_site(
        self,
        report: LintReport,
        runs: "Sequence[Run]",
        settings: Settings,
        verdicts: "Sequence[Verdict]" = (),
        cache: Cache | None = None,
    ) -> Path:
        """Returns the front page. With a cache, only the pages that changed are drawn."""
        from bundlegate.site.build import build_site

        folder, docket = self.own_folder("site"), docket_of(runs, verdicts, settings)
        memory = cache.read("site", folder) if cache else {}
        with progress("Building the site"), sole_writer(folder):
            build_site(
                report,
                runs,
                settings.site,
                folder,
                docket=docket,
                digests=lambda: {frozen.bundle_id: frozen.digest for frozen in self._frozen()},
                memory=memory,
            )
        if cache:
            cache.write("site", folder, memory)
        return folder / "index.html"

    def _freeze(self, report: LintReport) -> tuple[Frozen, ...]:
        from bundlegate.compiler.freeze import freeze_all  # pydantic, which the site can do without

        with sole_writer(self.folder / "artefacts"):
            return freeze_all(report, self.folder / "artefacts")
