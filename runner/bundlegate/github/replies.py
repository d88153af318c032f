"""Our one answer to a comment, which grows as its commands are carried out."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from bundlegate.base.errors import Failure, Refusal
from bundlegate.base.phrases import format_money, pluralise
from bundlegate.formats.claim import Recurs
from bundlegate.formats.standing import Standing
from bundlegate.formats.verdict import Verdict
from bundlegate.github.commands import USAGE, Help
from bundlegate.github.payloads import Comment
from bundlegate.github.thread import Thread
from bundlegate.report.comment.markup import fenced, fit, text
from bundlegate.report.standing import standing_of_proposal

MOST_SLIPS = 10


class CounterOffer(Refusal):
    """A refusal with commands to copy in place of the refused ones."""

    def __init__(self, reason: str, commands: str) -> None:
        super().__init__(reason)
        self.commands = commands


def verdict_words(verdict: Verdict, recurs: Recurs | None) -> str:
    on = verdict.proposal
    words = f"{verdict.summary}, by {verdict.by}, on {on.project_id}: {on.measure}"
    words += f" ({on.amount(recurs)})."
    if saving := verdict.expected_saving:
        words += f" {format_money(saving, on.currency, recurs)} is expected."
    reason = f" The reason: “{text(verdict.reason)}”" if verdict.reason else ""
    return f"`{verdict.verdict_id}` is {text(words)}{reason}"


@dataclass
class Reply:
    thread: Thread
    to: Comment
    blocks: list[str] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)

    @property
    def body(self) -> str:
        footer = f"<sub>In answer to [this comment]({self.to.html_url}).</sub>"
        return fit([*self.blocks, footer], always=[footer]) if self.blocks else ""

    def confirm(self, markdown: str) -> None:
        self.blocks.append(f"✅ {markdown}")

    def acknowledge(self, verdict: Verdict, standing: Standing | None) -> None:
        """Confirm a verdict, and say so if its measure does not now stand as the verdict says."""
        words = f"**Recorded:** {verdict_words(verdict, standing.recurs if standing else None)}"
        if standing and [each.name for each in standing.deciding_answers] != [verdict.name]:
            notes = standing_of_proposal(standing, verdict.proposal)
            words += f"\n\nThe measure is now {'<br>'.join(map(text, notes))}"
        self.confirm(words)

    @contextmanager
    def catching(self, if_failed: str, if_refused: str) -> Iterator[None]:
        """One command's failure is answered, and stops no other."""
        try:
            yield
        except Failure as failure:
            self.refuse(if_refused if isinstance(failure, Refusal) else if_failed, failure)

    def refuse(self, what: str, failure: Failure) -> None:
        self.failures.append(failure)
        block = f"❌ **{what}:** {text(str(failure))}"
        if isinstance(failure, CounterOffer):
            block += f"\n\n{fenced(failure.commands)}"
        self.blocks.append(block)

    def note(self, what: str, cause: Failure) -> None:
        self.blocks.append(f"⚠️ {what}: {text(str(cause))}")

    def advise(self, near_misses: Sequence[Help]) -> None:
        slips = [each for each in near_misses if each.problem]
        for line, problem in slips[:MOST_SLIPS]:
            self.blocks.append(f"❓ **Not understood:** “{text(line)}”. {text(problem)}")
        if more := slips[MOST_SLIPS:]:
            self.blocks.append(f"❓ **Not understood:** {pluralise(len(more), 'more line')}.")
        if near_misses:
            self.blocks.append(f"These are the commands, one to a line:\n\n{fenced(USAGE)}")

    def post(self) -> None:
        if self.blocks:
            self.thread.say(self._key, self.body)

    def post_or_withdraw(self, why: str) -> None:
        """With nothing to say, what an earlier try of the job said is no longer so."""
        if not self.blocks and self.thread.find(self._key):
            self.confirm(why)
        self.post()

    @property
    def _key(self) -> str:
        return f"reply-{self.to.id}"
