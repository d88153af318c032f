"""A git commit's files, read without touching the working tree or its index."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self

from bundlegate.formats.errors import Refusal
from bundlegate.github.git_process import run_git


class Revision(NamedTuple):
    commit: str
    top: Path  # of the working tree

    @classmethod
    def named(cls, name: str) -> Self:
        top = run_git("rev-parse", "--show-toplevel")
        if top.failure:
            raise Refusal(f"'{name}' is no folder or file, and git says: {top.failure}")
        commit = run_git(
            "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"
        )
        if commit.failure:
            raise Refusal(
                f"'{name}' is no revision that git knows here."
                " In a shallow clone, fetch it first: git fetch origin <branch>"
            )
        return cls(commit.text, Path(top.text).resolve())

    def fork_point(self) -> Self:
        """Where HEAD left this revision's history; the revision itself if the clone cannot tell."""
        base = run_git("merge-base", self.commit, "HEAD")
        return self if base.failure else self._replace(commit=base.text)

    def inside(self, path: Path) -> Path | None:
        """A path as the repository names it. None if it lies outside."""
        real = Path(os.path.realpath(path))
        return real.relative_to(self.top) if real.is_relative_to(self.top) else None

    def read(self, path: str) -> bytes | None:
        """A file, by its path from the working directory."""
        blob = None if "\0" in path else run_git("cat-file", "blob", f"{self.commit}:./{path}")
        return blob.output if blob and not blob.failure else None

    def changed_paths(self) -> list[str]:
        """What differs in the working tree, old names included, from the working directory."""
        edited = run_git(
            "diff", "--name-only", "--no-renames", "--relative", "-z", self.commit, "--"
        )
        if edited.failure:
            raise Refusal(f"git could not compare with {self.commit[:12]}: {edited.failure}")
        new = run_git("ls-files", "-z", "--others", "--exclude-standard")
        return _names(edited.output + new.output)

    def unpack(self, paths: Iterable[Path], scratch: Path) -> Path:
        """Checks out what lies under `paths`, and returns the folder that stands for the top."""
        tree = scratch / "tree" / self.top.name  # a bundle may take its id from this name
        tree.mkdir(parents=True)
        # An index of our own, since `git archive` would obey export-ignore.
        environment = {**os.environ, "GIT_INDEX_FILE": str(scratch / "index")}

        def git(*arguments: str, given: bytes = b"") -> bytes:
            done = run_git(*arguments, folder=self.top, given=given, environment=environment)
            if done.failure:
                raise Refusal(f"git could not read {self.commit[:12]}: {done.failure}")
            return done.output

        git("read-tree", self.commit)
        names = git("--literal-pathspecs", "ls-files", "-z", "--", *map(Path.as_posix, paths))
        git("checkout-index", "-z", "--stdin", f"--prefix={tree.as_posix()}/", given=names)
        return tree


def files_holding(words: str) -> list[str]:
    """The markdown files under the working directory, known to git, that hold these words."""
    return _names(run_git("grep", "-l", "-z", "-F", "-e", words, "--", "*.md").output)


def _names(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]
