"""The hidden line in the gate's comment that says which commit was checked."""

import re
from datetime import datetime
from typing import NamedTuple, Self

from bundlegate.github.payloads import Comment

_LINE = re.compile(r"[^\n]*\n<!-- commit ([0-9a-f]{40}) as ([0-9a-f]{40})(?: since (\S+))? -->")


class CommitMarker(NamedTuple):
    head: str
    checked: str  # the head merged into its base
    since: datetime | None = None  # when the comment first showed this head, by GitHub's clock

    @classmethod
    def of(cls, comment: Comment | None) -> Self | None:
        if not comment or not (line := _LINE.match(comment.body)):
            return None
        since = datetime.fromisoformat(line[3]) if line[3] else comment.updated_at
        return cls(line[1], line[2], since)

    def after(self, earlier: Comment | None) -> Self:
        """Keep the time of an earlier comment on the same head, which a reader may have seen."""
        before = self.of(earlier)
        return self._replace(since=before.since) if before and before.head == self.head else self

    def put_in(self, body: str) -> str:
        since = f" since {self.since.isoformat()}" if self.since else ""
        marked = _LINE.match(body)
        first, _, rest = body.partition("\n")
        rest = body[marked.end() + 1 :] if marked else rest
        return f"{first}\n<!-- commit {self.head} as {self.checked}{since} -->\n{rest}"
