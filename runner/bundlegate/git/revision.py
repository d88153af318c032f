"""A git commit, read without touching the working tree or its index."""

import os
from pathlib import Path
from typing import NamedTuple, Self

from bundlegate.base.errors import Refusal
from bundlegate.git.process import run_git


class Revision(NamedTuple):
    name: str  # as it was typed
    commit: str
    top: Path  # of the working tree
    home: Path  # the workspace's root, from which relative names start
    notes: tuple[str, ...] = ()

    @classmethod
    def named(cls, name: str, home: Path) -> Self:
        top = run_git("rev-parse", "--show-toplevel", folder=home)
        if top.failure:
            raise Refusal(f"'{name}' is read as a revision, but git says: {top.failure}")
        commit = run_git(
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            f"{name}^{{commit}}",
            folder=home,
        )
        if commit.failure:
            raise Refusal(
                f"'{name}' is no revision that git knows here."
                " In a shallow clone, fetch it first: git fetch origin <branch>"
            )
        return cls(name, commit.text, Path(top.text).resolve(), home)

    def __str__(self) -> str:
        short = self.commit[:7]
        return short if self.name.startswith(short) else f"{self.name} ({short})"

    def fork_point(self) -> Self:
        """Find where HEAD left this revision's history. If the clone cannot tell, note that."""
        base = run_git("merge-base", self.commit, "HEAD", folder=self.top)
        if not base.failure:
            return self._replace(commit=base.text)
        if self.commit in parents_of("HEAD", self.top):
            return self
        note = (
            f"This clone does not show where HEAD left {self}, so what that has gained since"
            " counts as a change here. Fetch more history: git fetch --unshallow"
        )
        return self._replace(notes=(note,))

    def inside(self, path: Path) -> Path | None:
        """Name a path as the repository does. None if it lies outside."""
        # As written first: a symlink may have led elsewhere in this revision.
        forms = map(Path, (os.path.abspath(path), os.path.realpath(path)))
        return next((f.relative_to(self.top) for f in forms if f.is_relative_to(self.top)), None)

    def is_tracked(self, path: Path) -> bool:
        """Say whether git now tracks anything at or under the path."""
        return bool(
            run_git("--literal-pathspecs", "ls-files", "--", str(path), folder=self.home).output
        )

    def read(self, path: str) -> bytes | None:
        """Read a file of this revision, by its path from `home`."""
        inside = self.inside(self.home / path) if path.isprintable() else None
        if inside is None:
            return None
        wanted = os.fsencode(f"{self.commit}:{inside.as_posix()}\n")
        answer = run_git(
            "cat-file", "--batch=%(objecttype)", "--follow-symlinks", given=wanted, folder=self.top
        )
        kind, _, content = answer.output.partition(b"\n")
        return content.removesuffix(b"\n") if kind == b"blob" else None

    def changed_paths(self) -> list[str]:
        """List what differs in the working tree, old names included, by paths from `home`."""
        new = run_git("ls-files", "-z", "--others", "--exclude-standard", folder=self.top)
        names = (*self.changed_tracked_files(), *new.names)
        return [Path(os.path.relpath(self.top / name, self.home)).as_posix() for name in names]

    def changed_tracked_files(self, other: Self | None = None, *within: str) -> list[str]:
        """List the files that differ in another revision or the working tree, from `top`."""
        options = "--name-only", "--no-renames", "--ignore-submodules=none", "-z"
        commits = (self.commit, other.commit) if other else (self.commit,)
        listing = "--literal-pathspecs", "diff", *options, *commits, "--", *within
        changed = run_git(*listing, folder=self.top)
        if changed.failure:
            raise Refusal(f"git could not compare with {self}: {changed.failure}")
        return changed.names

    def not_checked_out(self) -> list[Path]:
        """List the files that a sparse clone leaves out of the working tree, from `top`."""
        rows = run_git("ls-files", "-t", "-z", folder=self.top).names
        skipped = (Path(row.removeprefix("S ")) for row in rows if row.startswith("S "))
        return [path for path in skipped if not os.path.lexists(self.top / path)]


def parents_of(commit: str, folder: Path) -> list[str]:
    """Read a commit's parents from its header, since a shallow clone hides them elsewhere."""
    header = run_git("cat-file", "commit", commit, folder=folder).text.partition("\n\n")[0]
    lines = header.splitlines()
    return [line.removeprefix("parent ") for line in lines if line.startswith("parent ")]
