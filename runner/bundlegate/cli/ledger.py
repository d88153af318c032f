"""The outbox and the inbox as the command line names them."""

from argparse import Namespace
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple, Self

from bundlegate.base.errors import Refusal, UsageError
from bundlegate.base.writing import OUTPUT_MARKER, claim_folder
from bundlegate.cli.options import INBOX, OUTBOX
from bundlegate.cli.terminal import progress, warn
from bundlegate.compiler.load.output_folder import is_output
from bundlegate.formats.bundle import INDEX, NUMBER_FILES
from bundlegate.formats.verdict import ProposalSummary, Verdict
from bundlegate.measures.inbox import Inbox
from bundlegate.measures.pending import subjects_in


class Folders(NamedTuple):
    outbox: Path = OUTBOX
    inbox: Path = INBOX

    @classmethod
    def of(cls, args: Namespace) -> Self:
        if args.outbox_dir.resolve().is_relative_to(args.verdict_dir.resolve()):
            raise UsageError(
                "--outbox-dir and --verdict-dir must differ, and the inbox holds only verdicts"
            )
        return cls(args.outbox_dir, args.verdict_dir)

    def verdicts(self) -> list[Verdict]:
        if self.inbox != INBOX and not self.inbox.exists():
            warn(f"There is no inbox at {self.inbox} yet, so no verdict is read from it")
        with progress("Reading the inbox"):
            return Inbox(self.inbox).verdicts()

    def subjects(self) -> list[ProposalSummary]:
        if self.outbox != OUTBOX and not self.outbox.is_dir():
            raise Refusal(f"there is no outbox at {self.outbox}")
        with progress("Reading the outbox"):
            return subjects_in(self.outbox)

    def refuse_as_content(self, bundles: Iterable[Path]) -> None:
        """Records that a bundle took for its own files would change its digest with every run."""
        for root in map(Path.resolve, bundles):
            for folder in self:
                if _is_content(folder.resolve(), root):
                    raise Refusal(
                        f"what {folder} holds would count as files of the bundle {root.name}."
                        f" Choose a folder outside it, or put an empty file {OUTPUT_MARKER} in"
                        " a subfolder that holds only records"
                    )

    def keep_out_of_bundles(self) -> None:
        """Call before writing. A new folder inside a bundle is marked, so the loader skips it."""
        for folder in self:
            above = folder.resolve().parents
            if any((up / name).exists() for up in above for name in (INDEX, *NUMBER_FILES)):
                claim_folder(folder)


def _is_content(folder: Path, root: Path) -> bool:
    if not (folder.is_relative_to(root) and folder.is_dir()):
        return False
    on_the_way = (step for step in (folder, *folder.parents) if root in step.parents)
    if any(step.name.startswith(".") or is_output(step) for step in on_the_way):
        return False
    return any(folder.iterdir())


def moment_after(verdicts: Iterable[Verdict]) -> datetime:
    """Now, unless one of these came from a clock that runs ahead: a new verdict must be latest."""
    later = (verdict.given_at + datetime.resolution for verdict in verdicts)
    return max((datetime.now(UTC), *later))
