"""Our comments on one pull request. Each has a key, and is updated in place."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bundlegate.base.errors import Refusal
from bundlegate.github.api import Missing
from bundlegate.github.payloads import Comment
from bundlegate.github.repository import Repository
from bundlegate.report.comment.markup import MARKER_START, marker


@dataclass
class Thread:
    repository: Repository
    number: int
    app_login: str  # who we are if the token has no user
    _ours: dict[str, Comment] | None = None  # by marker, as last read or written

    def find(self, key: str) -> Comment | None:
        return self._known().get(marker(key))

    def forget(self) -> None:
        """Drop the comments that were read, so that the next `find` asks GitHub again."""
        self._ours = None

    def say(self, key: str, body: str) -> Comment:
        if not body.startswith(marker(key)):
            body = f"{marker(key)}\n{body}"
        comment = self.find(key)
        if not comment or comment.body.strip() != body.strip():
            comment = Comment.model_validate(self._write(key, body, comment))
            self._known()[marker(key)] = comment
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
        return api.post(self._path, {"body": body}, lambda: self._read().get(marker(key)))

    def _known(self) -> dict[str, Comment]:
        if self._ours is None:
            self._ours = self._read()
        return self._ours

    def _read(self) -> dict[str, Comment]:
        """Fetch our comments. Both marker and author must match, since anyone can type a marker."""
        ours: dict[str, Comment] = {}
        for comment in map(Comment.model_validate, self.repository.api.pages(self._path)):
            is_marked = comment.body.startswith(MARKER_START)
            if is_marked and comment.user and self._is_us(comment.user.login):
                ours.setdefault(comment.body.splitlines()[0], comment)
        return ours

    def _is_us(self, login: str) -> bool:
        return login.casefold() == self._login.casefold()

    @cached_property
    def _login(self) -> str:
        return self.repository.own_login() or self.app_login

    @property
    def _path(self) -> str:
        return f"{self.repository.path}/issues/{self.number}/comments"
