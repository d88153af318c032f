"""The few things that bundlegate asks of a repository on GitHub."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from bundlegate.base.errors import Denied
from bundlegate.github.api import Api, Missing
from bundlegate.github.payloads import PullRequest, Repo

MOST_LISTED_FILES = 3000


@dataclass(frozen=True)
class Repository:
    api: Api
    repo: Repo

    @property
    def path(self) -> str:
        return f"/repos/{self.repo.full_name}"

    def can_write(self, login: str) -> bool:
        """Ask whether a user may write. `author_association` cannot tell a reader from a writer."""
        try:
            answer = self.api.get(f"{self.path}/collaborators/{quote(login, safe='')}/permission")
        except Missing:
            return False
        return answer["permission"] in ("admin", "write")

    def own_login(self) -> str | None:
        """Give the token's user, or None for the token of an app or a workflow."""
        try:
            return str(self.api.get("/user")["login"])
        except Denied:
            return None

    def pull_request(self, number: int) -> PullRequest:
        return PullRequest.model_validate(self.api.get(f"{self.path}/pulls/{number}"))

    def changed_paths(self, number: int) -> list[str] | None:
        """List a pull request's files, old names included. None if GitHub cannot list them all."""
        files = list(self.api.pages(f"{self.path}/pulls/{number}/files"))
        if len(files) >= MOST_LISTED_FILES:
            return None
        return [
            file[key] for file in files for key in ("filename", "previous_filename") if key in file
        ]

    def pull_request_from(self, branch: str) -> PullRequest | None:
        found = self._open_from(branch)
        return PullRequest.model_validate(found) if found else None

    def open_pull_request(self, branch: str, base: str, title: str, body: str) -> PullRequest:
        request = {"head": branch, "base": base, "title": title, "body": body}
        made = self.api.post(f"{self.path}/pulls", request, lambda: self._open_from(branch))
        return PullRequest.model_validate(made)

    def _open_from(self, branch: str) -> Any:
        head = f"{self.repo.full_name.partition('/')[0]}:{branch}"
        return next(self.api.pages(f"{self.path}/pulls", head=head, state="open"), None)
