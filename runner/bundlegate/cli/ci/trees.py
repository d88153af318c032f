"""The two trees of a job that has secrets: the default branch, which is obeyed, and a commit
under review, which is only read. Neither is the workspace, so no checkout step can mix them up."""

import os
import shutil
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from bundlegate.base.errors import Refusal
from bundlegate.cli.changes.scope import Scope, scope_of
from bundlegate.cli.ci.step import Step
from bundlegate.cli.runs.ordering import folder_of_project
from bundlegate.cli.workspace import find, read_settings
from bundlegate.compiler.load.context_set import folder_name
from bundlegate.formats.settings import SETTINGS_FILE, Settings
from bundlegate.git.clone import Clone
from bundlegate.github.payloads import PullRequest

_SYMLINK = "120000 "


@dataclass(frozen=True)
class Trees:
    step: Step
    default: Clone
    default_commit: str
    settings: Settings  # the default branch's, under the workflow's inputs
    _unpacked: dict[str, Path] = field(default_factory=dict)

    @classmethod
    @contextmanager
    def on_default_branch(cls, step: Step) -> Iterator[Self]:
        """Works from there, so that a relative path or command in the settings means its files."""
        clone, commit = step.default_branch
        with chdir(clone.folder):
            yield cls(step, clone, commit, step.inputs.over(read_settings()))

    @contextmanager
    def reading(self, commit: str) -> Iterator[None]:
        """Inside, bundles are linted and frozen. Nothing is started and no one is contacted."""
        if commit not in self._unpacked:
            self._unpacked[commit] = self.unpack(commit).folder
        with chdir(self._unpacked[commit]):
            yield

    def scope(self, changed: list[str] | None) -> Scope:
        """Of the tree that is being read."""
        inputs = self.step.inputs
        return scope_of(find(inputs.paths, self.settings), changed, inputs.roots(self.settings))

    def changed_paths(self, pull: PullRequest) -> list[str]:
        listed = self.step.repository.changed_paths(pull.number)
        if listed is not None:
            return listed
        # This may add what the base has gained since the pull request left it.
        ends = map(self.default.fetch, (pull.base.sha, pull.head.sha))
        return self.default.git("diff-tree", "-r", "-z", "--name-only", *ends).split("\0")[:-1]

    def folder_of(self, project: str) -> Path:
        """In the tree that is being read, by its name or its project id, in any letter case."""
        folders = self.scope(None).found.folders
        named = [each for each in folders if folder_name(each).casefold() == project.casefold()]
        if len(named) == 1:
            return named[0]
        roots = tuple(map(str, self.step.inputs.paths)) or self.settings.roots
        settings = self.settings._replace(roots=roots)
        with suppress(Refusal):
            return folder_of_project(project, settings)
        return folder_of_project(project.upper(), settings)

    def unpack(self, commit: str) -> Clone:
        """The commit's files, with the default branch's settings in place of its own."""
        clone = self.default.worktree(commit, self.step.new_folder() / "reviewed")
        self._refuse_escapes(clone)
        own, trusted = clone.folder / SETTINGS_FILE, self.default.folder / SETTINGS_FILE
        if own.is_dir() and not own.is_symlink():
            shutil.rmtree(own)
        own.unlink(missing_ok=True)
        if trusted.exists():
            shutil.copyfile(trusted, own)
        return clone

    def _refuse_escapes(self, clone: Clone) -> None:
        """A symlink could have a bundle read the runner's files, or promotion write to them."""
        top, roots = clone.folder.resolve(), self.step.inputs.roots(self.settings)
        entries = clone.git("ls-files", "--stage", "-z").split("\0")
        links = [Path(entry.partition("\t")[2]) for entry in entries if entry.startswith(_SYMLINK)]
        targets = {link: Path(os.path.realpath(top / link)) for link in links}
        for link, target in targets.items():
            if target.is_relative_to(top) and not target.is_relative_to(top / ".git"):
                continue
            if any(link.is_relative_to(root) or root.is_relative_to(link) for root in roots):
                raise Refusal(f"the symlink {link.as_posix()} leads out of the repository.")
            (top / link).unlink()
