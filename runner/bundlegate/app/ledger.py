"""The ledger's two folders: the outbox holds runs, and the inbox holds verdicts."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Sequence
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from bundlegate.base.errors import Refusal, UsageError
from bundlegate.base.writing import OUTPUT_MARKER, claim_folder
from bundlegate.compiler.load.tree import is_output
from bundlegate.formats.bundle import INDEX, NUMBER_FILES

if TYPE_CHECKING:
    from bundlegate.app.workspace import Workspace
    from bundlegate.formats.outbox import Run
    from bundlegate.formats.result import MeasuredResult
    from bundlegate.formats.standing import Proposed
    from bundlegate.formats.verdict import Verdict
    from bundlegate.measures.history import History

OUTBOX = Path("ledger/outbox")
INBOX = Path("ledger/inbox")


class Records(NamedTuple):
    """What a standing needs of the ledger."""

    proposals: Sequence[Proposed]
    verdicts: Sequence[Verdict]
    results: Sequence[MeasuredResult]


class Ledger(NamedTuple):
    outbox: Path
    inbox: Path
    chosen: frozenset[Path] = frozenset()  # named by the user, so that a misspelling is noticed
    remembered: Callable[[], Records] | None = None  # for an owner who knows when they change

    @classmethod
    def under(
        cls, root: Path, outbox: str | PathLike[str] | None, inbox: str | PathLike[str] | None
    ) -> Self:
        folders = root / (outbox or OUTBOX), root / (inbox or INBOX)
        chosen = frozenset(folders) - {root / OUTBOX, root / INBOX}
        if chosen and folders[0].resolve().is_relative_to(folders[1].resolve()):
            raise UsageError(
                "--outbox-dir and --verdict-dir must differ, and the inbox holds only verdicts"
            )
        return cls(*folders, chosen)

    @property
    def folders(self) -> tuple[Path, Path]:
        return self.outbox, self.inbox

    def read(self) -> Records:
        from bundlegate.measures.inbox import Inbox
        from bundlegate.measures.recorded_proposals import proposals_in

        inbox = Inbox(self.inbox)
        verdicts, results = inbox.verdicts(), inbox.results()
        return Records(proposals_in(self.outbox, verdicts), verdicts, results)

    def require_outbox(self) -> None:
        """Refuse an outbox that the user named for reading, if it does not exist."""
        if self.outbox in self.chosen and not self.outbox.is_dir():
            raise Refusal(f"there is no outbox at {self.outbox}")

    @property
    def is_empty(self) -> bool:
        return not (self.chosen or self.outbox.exists() or self.inbox.exists())

    def refuse_inside(self, bundles: Iterable[Path]) -> None:
        """Refuse records that a bundle would take for its own files, which change its digest."""
        for root in map(Path.resolve, bundles):
            for folder in self.folders:
                if _is_content(folder.resolve(), root):
                    raise Refusal(
                        f"what {folder} holds would count as files of the bundle {root.name}."
                        f" Choose a folder outside it, or put an empty file {OUTPUT_MARKER} in"
                        " a subfolder that holds only records"
                    )

    def keep_out_of_bundles(self) -> None:
        """Mark a new folder inside a bundle, so that the loader skips it. Call before writing."""
        for folder in self.folders:
            above = folder.resolve().parents
            if any((up / name).exists() for up in above for name in (INDEX, *NUMBER_FILES)):
                claim_folder(folder)


def recorded_runs(workspace: Workspace, bundle_ids: Container[str] | None = None) -> list[Run]:
    """Read every run in the outbox, or those on the given bundles. The oldest comes first."""
    workspace.ledger.require_outbox()
    if not workspace.ledger.outbox.is_dir():
        return []
    from bundlegate.runner.outbox import Outbox

    with workspace.step("Reading the outbox"):
        return Outbox(workspace.ledger.outbox).runs(bundle_ids)


def read_history(workspace: Workspace) -> History:
    """Read the verdicts, the results and the proposals, as far as a standing needs them."""
    from bundlegate.app.projects import projects_outside_roots
    from bundlegate.measures.history import History

    ledger = workspace.ledger
    if ledger.inbox in ledger.chosen and not ledger.inbox.exists():
        workspace.notify(f"There is no inbox at {ledger.inbox} yet, so no verdict is read from it")
    with workspace.step("Reading the ledger"):
        proposals, verdicts, results = (ledger.remembered or ledger.read)()
    experts, outside = workspace.settings.experts, partial(projects_outside_roots, workspace)
    return History(proposals, verdicts, results, experts, workspace.as_of(), cache(outside))


def _is_content(folder: Path, root: Path) -> bool:
    if not (folder.is_relative_to(root) and folder.is_dir()):
        return False
    on_the_way = (step for step in (folder, *folder.parents) if root in step.parents)
    if any(step.name.startswith(".") or is_output(step) for step in on_the_way):
        return False
    return any(folder.iterdir())
