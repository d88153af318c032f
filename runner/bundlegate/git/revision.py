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
    notes: tuple[str, ...] = ()

    @classmethod
    def named(cls, name: str) -> Self:
        top = run_git("rev-parse", "--show-toplevel")
        if top.failure:
            raise Refusal(f"'{name}' is read as a revision, but git says: {top.failure}")
        commit = run_git(
            "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"
        )
        if commit.failure:
            raise Refusal(
                f"'{name}' is no revision that git knows here."
                " In a shallow clone, fetch it first: git fetch origin <branch>"
            )
        return cls(name, commit.text, Path(top.text).resolve())

    def __str__(self) -> str:
        short = self.commit[:7]
        return short if self.name.startswith(short) else f"{self.name} ({short})"

    def fork_point(self) -> Self:
        """Where HEAD left this revision's history; the revision itself if the clone cannot tell."""
        base = run_git("merge-base", self.commit, "HEAD")
        if not base.failure:
            return self._replace(commit=base.text)
        # A shallow clone hides HEAD's parents, but the commit itself still names them.
        header = run_git("cat-file", "commit", "HEAD").text.partition("\n\n")[0]
        if f"parent {self.commit}" in header.splitlines():
            return self
        note = (
            f"This clone does not show where HEAD left {self}, so what that has gained since"
            " counts as a change here. Fetch more history: git fetch --unshallow"
        )
        return self._replace(notes=(note,))

    def inside(self, path: Path) -> Path | None:
        """A path as the repository names it. None if it lies outside."""
        # As written first: a symlink may have led elsewhere in this revision.
        forms = map(Path, (os.path.abspath(path), os.path.realpath(path)))
        return next((f.relative_to(self.top) for f in forms if f.is_relative_to(self.top)), None)

    def is_tracked(self, path: Path) -> bool:
        """Whether git now tracks anything at or under it."""
        return bool(run_git("--literal-pathspecs", "ls-files", "--", str(path)).output)

    def read(self, path: str) -> bytes | None:
        """A file, by its path from the working directory."""
        inside = self.inside(Path(path)) if path.isprintable() else None
        if inside is None:
            return None
        wanted = os.fsencode(f"{self.commit}:{inside.as_posix()}\n")
        answer = run_git("cat-file", "--batch=%(objecttype)", "--follow-symlinks", given=wanted)
        kind, _, content = answer.output.partition(b"\n")
        return content.removesuffix(b"\n") if kind == b"blob" else None

    def changed_paths(self) -> list[str]:
        """What differs in the working tree, old names included, from the working directory."""
        options = "--name-only", "--no-renames", "--ignore-submodules=none", "-z"
        edited = run_git("diff", *options, self.commit, "--", folder=self.top)
        if edited.failure:
            raise Refusal(f"git could not compare with {self}: {edited.failure}")
        new = run_git("ls-files", "-z", "--others", "--exclude-standard", folder=self.top)
        names = (*edited.names, *new.names)
        return [Path(os.path.relpath(self.top / name)).as_posix() for name in names]
