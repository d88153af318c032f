"""Our comments on one pull request. Each has a key, and is updated in place."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from bundlegate.formats.errors import Refusal
from bundlegate.github.api import Missing
from bundlegate.github.markup import marker
from bundlegate.github.payloads import Comment
from bundlegate.github.repository import Repository


@dataclass
class Thread:
    repository: Repository
    number: int
    app_login: str  # who we are if the token has no user
    _ours: dict[str, Comment | None] = field(default_factory=dict)

    def find(self, key: str, *, afresh: bool = False) -> Comment | None:
        """Anyone can type a marker, and other workflows share our name, so both must match."""
        if afresh or key not in self._ours:
            found = self._look(key)
            self._ours[key] = found and Comment.model_validate(found)
        return self._ours[key]

    def say(self, key: str, body: str) -> Comment:
        if not body.startswith(marker(key)):
            body = f"{marker(key)}\n{body}"
        comment = self.find(key)
        if not comment or comment.body.strip() != body.strip():
            comment = self._ours[key] = Comment.model_validate(self._write(key, body, comment))
        if comment.user and not self._is_us(comment.user.login):
            raise Refusal(
                f"this token comments as {comment.user.login}, not {self._login}, so its comments"
                f" would not be found again. Set the input `app-login: {comment.user.login}`"
            )
        return comment

    def _write(self, key: str, body: str, earlier: Comment | None) -> Any:
        api = self.repository.api
        if earlier:
            with suppress(Missing):  # someone deleted it meanwhile
                path = f"{self.repository.path}/issues/comments/{earlier.id}"
                return api.patch(path, {"body": body})
        return api.post(self._path, {"body": body}, lambda: self._look(key))

    def _look(self, key: str) -> Any:
        for comment in self.repository.api.pages(self._path):
            author = comment["user"]["login"] if comment["user"] else ""
            if comment.get("body", "").startswith(marker(key)) and self._is_us(author):
                return comment
        return None

    def _is_us(self, login: str) -> bool:
        return login.casefold() == self._login.casefold()

    @cached_property
    def _login(self) -> str:
        return self.repository.own_login() or self.app_login

    @property
    def _path(self) -> str:
        return f"{self.repository.path}/issues/{self.number}/comments"
