"""Runs git against the repository on GitHub, in our own clones. No file gets the token."""

import os
import re
from base64 import b64encode
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from bundlegate.base.errors import Denied, ServiceFailure
from bundlegate.base.limits import SERVICE_ATTEMPTS
from bundlegate.git.process import run_git

SECONDS = 600

_CONFIG = {
    "user.name": "bundlegate",
    "user.email": "41898282+github-actions[bot]@users.noreply.github.com",
    "core.hooksPath": os.devnull,
    "core.autocrlf": "false",
    "credential.helper": "",
    "gc.auto": "0",
}
# A commit's .gitattributes can name any filter that the machine has configured.
_NO_MACHINE_CONFIG = {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}
_PASSING = re.compile(
    r"error: (5\d\d|429)|RPC failed|early EOF|Empty reply|[Cc]onnect|resolve host"
)
_USES_NETWORK = ("fetch", "push", "ls-remote")


class GitFailure(ServiceFailure):
    pass


@dataclass(frozen=True)
class Remote:
    url: str
    token: str = field(repr=False)
    environment: Mapping[str, str] = field(repr=False)
    wait: Callable[[float, str], None]  # seconds, and why

    def git(self, folder: Path, *arguments: str, given: str = "") -> str:
        sign_in = b64encode(f"x-access-token:{self.token}".encode()).decode()
        header = f"http.{self.url}.extraHeader"
        # The empty header drops one that a checkout step left behind.
        config = [*_CONFIG.items(), (header, ""), (header, f"Authorization: Basic {sign_in}")]
        environment = {
            **self.environment,
            **({} if arguments[0] in _USES_NETWORK else _NO_MACHINE_CONFIG),
            "GIT_TERMINAL_PROMPT": "0",
            "LC_ALL": "C",
            "GIT_CONFIG_COUNT": str(len(config)),
        }
        for place, (key, value) in enumerate(config):
            environment |= {f"GIT_CONFIG_KEY_{place}": key, f"GIT_CONFIG_VALUE_{place}": value}
        answer = run_git(
            *arguments,
            folder=folder,
            given=os.fsencode(given),
            environment=environment,
            seconds=SECONDS,
        )
        if answer.failure:
            failure = Denied if "returned error: 403" in answer.failure else GitFailure
            raise failure(f"git {arguments[0]} failed: {answer.failure}")
        return answer.text


@dataclass(frozen=True)
class Clone:
    remote: Remote
    folder: Path

    @classmethod
    def empty(cls, remote: Remote, folder: Path) -> Self:
        folder.mkdir(parents=True)
        remote.git(folder, "init", "--quiet", "--template=")
        return cls(remote, folder)

    def git(self, *arguments: str, given: str = "") -> str:
        return self.remote.git(self.folder, *arguments, given=given)

    def fetch(self, ref: str) -> str:
        """Fetch one commit with no history, by its full name or sha, and return the sha."""
        self._ask("fetch", "--quiet", "--depth=1", "--no-tags", self.remote.url, ref)
        return self.git("rev-parse", "FETCH_HEAD")

    def can_fetch(self, commit: str) -> bool:
        try:
            return bool(self.fetch(commit))
        except GitFailure:
            return False

    def tip_of(self, branch: str) -> str | None:
        ref = f"refs/heads/{branch}"
        lines = self._ask("ls-remote", self.remote.url, ref).splitlines()
        return next((line.split()[0] for line in lines if line.endswith(f"\t{ref}")), None)

    def check_out(self, ref: str) -> str:
        sha = self.fetch(ref)
        self.git("reset", "--quiet", "--hard", sha)
        return sha

    def worktree(self, commit: str, folder: Path) -> "Clone":
        """Check another commit out into a folder, fetching only what this clone lacks."""
        self.git("worktree", "add", "--quiet", "--detach", str(folder), self.fetch(commit))
        return Clone(self.remote, folder)

    def commit(self, parent: str | None, message: str, *paths: str) -> str | None:
        """Commit the paths as they now are. Return None if they are the same as in the parent."""
        self.git("--literal-pathspecs", "add", "--force", "--all", "--", *paths)
        tree = self.git("write-tree")
        if parent and tree == self.git("rev-parse", f"{parent}^{{tree}}"):
            return None
        return self.git("commit-tree", tree, *(("-p", parent) if parent else ()), given=message)

    def _ask(self, *arguments: str) -> str:
        for failures in range(SERVICE_ATTEMPTS - 1):
            try:
                return self.git(*arguments)
            except GitFailure as failure:
                if not _PASSING.search(str(failure)):
                    raise
                self.remote.wait(2**failures, str(failure))
        return self.git(*arguments)

    def push(self, sha: str, branch: str) -> None:
        """Push a commit to a branch. It is never forced, so it must build on the branch's tip."""
        self.git("push", "--quiet", self.remote.url, f"{sha}:refs/heads/{branch}")
