"""The two checkouts of a job that has secrets.

The default branch gives the settings and the commands that may be started. A commit under review
is only read. Neither is the runner's working directory, so no checkout step can mix them up.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from bundlegate.api import Workspace
from bundlegate.app.run_target import folder_of_project
from bundlegate.app.scope import Scope, scope_of
from bundlegate.base.errors import Refusal
from bundlegate.compiler.load.context_set import folder_name
from bundlegate.formats.settings import Settings
from bundlegate.git.clone import Clone
from bundlegate.github.flow.step import Step
from bundlegate.github.payloads import PullRequest

_SYMLINK = "120000 "


@dataclass(frozen=True)
class Trees:
    step: Step
    default: Clone
    default_commit: str
    trusted: Workspace  # the default branch, under the workflow's inputs
    _unpacked: dict[str, Path] = field(default_factory=dict)

    @classmethod
    @contextmanager
    def on_default_branch(cls, step: Step) -> Iterator[Self]:
        with step.publishing_failures():
            (clone, commit), runner = step.default_branch, step.checkout
            workspace = Workspace.open(
                clone.folder, use_cache=False, environment=runner.environment, on_event=runner.emit
            )
            yield cls(step, clone, commit, step.with_ledger(step.inputs.over(workspace)))

    @property
    def settings(self) -> Settings:
        return self.trusted.settings

    @contextmanager
    def reading(self, commit: str) -> Iterator[Workspace]:
        """Open a commit's bundles under the default branch's settings."""
        with self.step.publishing_failures():
            if commit not in self._unpacked:
                self._unpacked[commit] = self.unpack(commit).folder
            yield self.workspace_at(self._unpacked[commit])

    def workspace_at(self, folder: Path) -> Workspace:
        """Open a checkout's bundles under the default branch's settings."""
        return self.trusted.with_changes(root=folder.resolve())

    def scope(self, workspace: Workspace, changed: Sequence[str] | None) -> Scope:
        return scope_of(workspace, workspace.paths(*self.step.inputs.paths), changed)

    def changed_paths(self, pull: PullRequest) -> list[str]:
        listed = self.step.repository.changed_paths(pull.number)
        if listed is not None:
            return listed
        # This may add what the base has gained since the pull request left it.
        ends = map(self.default.fetch, (pull.base.sha, pull.head.sha))
        return self.default.git("diff-tree", "-r", "-z", "--name-only", *ends).split("\0")[:-1]

    def folder_of(self, workspace: Workspace, project: str) -> Path:
        """Find a bundle or context set by its name or its project id, in any letter case."""
        folders = self.scope(workspace, None).found.folders
        named = [each for each in folders if folder_name(each).casefold() == project.casefold()]
        if len(named) == 1:
            return named[0]
        within = workspace.with_changes(settings=self.settings._replace(roots=self._roots))
        with suppress(Refusal):
            return folder_of_project(within, project)
        return folder_of_project(within, project.upper())

    def unpack(self, commit: str) -> Clone:
        """Check a commit out into a new folder."""
        clone = self.default.worktree(commit, self.step.new_folder() / "reviewed")
        self._refuse_escapes(clone)
        return clone

    @property
    def _roots(self) -> tuple[str, ...]:
        return tuple(map(str, self.step.inputs.paths)) or self.settings.roots

    def _refuse_escapes(self, clone: Clone) -> None:
        """Refuse a symlink that would let a bundle read the runner's files, or write to them."""
        top, roots = clone.folder.resolve(), list(map(Path, self._roots))
        entries = clone.git("ls-files", "--stage", "-z").split("\0")
        links = [Path(entry.partition("\t")[2]) for entry in entries if entry.startswith(_SYMLINK)]
        targets = {link: Path(os.path.realpath(top / link)) for link in links}
        for link, target in targets.items():
            if target.is_relative_to(top) and not target.is_relative_to(top / ".git"):
                continue
            if any(link.is_relative_to(root) or root.is_relative_to(link) for root in roots):
                raise Refusal(f"the symlink {link.as_posix()} leads out of the repository.")
            (top / link).unlink()
