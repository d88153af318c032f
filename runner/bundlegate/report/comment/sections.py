"""Sections of a comment. Each title counts what it holds, and rows are open as far as they fit."""

import re
from collections.abc import Iterable, Sequence
from math import ceil
from typing import NamedTuple

from bundlegate.report.comment.markup import fit, folded

SCREEN_ROWS = 24  # lines and gaps that fit one screen, below a heading and an offer to run
ROW_WIDTH = 120  # characters
MOST_OPEN_ROWS = 12
ROWS_IN_A_BLOCK = 10
_NOTICE_BYTES = 128
_UNSEEN = re.compile(r"\]\(\S+\)|\*\*")  # a link's address, and the marks for bold


class Section(NamedTuple):
    title: str  # plain text
    rows: Sequence[str]  # markdown, the most important first
    out_of: int = 0  # if the rows are only the first of so many
    whole_list: str = ""  # where all of those are
    note: str = ""  # markdown that goes wherever a row is shown
    more: str = ""  # plain text, for what `details` holds
    details: Sequence[str] = ()  # markdown blocks that are always folded
    most_open: int = MOST_OPEN_ROWS
    weight: int = 1  # rows opened for each one of another section's
    least_open: int = 0  # rows that are opened before any other section's

    def written(self, shown: int, room: int) -> str:
        """Write the section with `shown` rows open, and about `room` bytes for what is folded."""
        if not (self.rows or self.details):
            return ""
        inside = fit(self._folded_blocks(shown), room).strip() if room else ""
        if not shown:
            summary = _sentences(self.title, self.more)
            note = self.note if self.rows else ""
            return folded(summary, f"{inside}\n\n{note}".strip(), is_title=True)
        parts = [_bullets(self.rows[:shown]), self.note]
        rest = max(self.out_of, len(self.rows)) - shown
        more = self.more and f", and {self.more[0].lower()}{self.more[1:]}"
        if summary := f"{rest} more{more}" if rest else self.more:
            parts.append(folded(summary, inside))
        return folded(self.title, "\n\n".join(filter(None, parts)), is_title=True, is_open=True)

    def screen_rows(self, shown: int) -> int:
        """Count the rows of the screen that the section takes with `shown` of its own open."""
        if not (self.rows or self.details):
            return 0
        if not shown:
            return 1 + _screen_rows([self.title])
        has_fold = bool(self.more) or shown < max(self.out_of, len(self.rows))
        return 1 + _screen_rows([self.title, *self.rows[:shown], self.note]) + 2 * has_fold

    def folded_bytes(self, shown: int) -> int:
        return sum(len(block.encode()) + 2 for block in self._folded_blocks(shown)) + _NOTICE_BYTES

    def _folded_blocks(self, shown: int) -> list[str]:
        starts = range(shown, len(self.rows), ROWS_IN_A_BLOCK)
        blocks = [_bullets(self.rows[at : at + ROWS_IN_A_BLOCK]) for at in starts]
        if self.out_of > len(self.rows):
            blocks.append(
                f"These are {len(self.rows)} of {self.out_of}; {self.whole_list} has all."
            )
        return [*blocks, *filter(None, self.details)]


def on_one_screen(
    sections: Sequence[Section], beside: str, room: int, rows: int = SCREEN_ROWS
) -> list[str]:
    """Write the sections to fit `rows` of the screen, and `room` bytes with the text `beside`."""
    shown = _open_rows(sections, rows)
    bare = [section.written(count, 0) for section, count in zip(sections, shown, strict=True)]
    room -= sum(len(markdown.encode()) + 4 for markdown in (beside, *bare))
    needs = [section.folded_bytes(count) for section, count in zip(sections, shown, strict=True)]
    written = [""] * len(sections)
    # The smallest first, so that what they leave of an equal share goes to the larger.
    for done, at in enumerate(sorted(range(len(sections)), key=needs.__getitem__)):
        share = min(needs[at], room // (len(sections) - done))
        written[at] = sections[at].written(shown[at], share)
        room -= share
    return written


def _open_rows(sections: Sequence[Section], budget: int) -> list[int]:
    """Decide how many rows of each section are open. One more is opened whenever it fits."""
    shown = [0] * len(sections)
    taken = [section.screen_rows(0) for section in sections]
    # Twice round, since a section that opens whole gives back the line of its fold.
    for place, rows in _turns(sections) * 2:
        wanted = sections[place].screen_rows(rows)
        if rows > shown[place] and sum(taken) - taken[place] + wanted <= budget:
            shown[place], taken[place] = rows, wanted
    return shown


def _turns(sections: Sequence[Section]) -> list[tuple[int, int]]:
    """List the order in which rows are unfolded, each as a section's index and its open rows."""

    def lateness(turn: tuple[int, int]) -> tuple[float, int, int]:
        place, rows = turn
        weight, is_first = sections[place].weight, rows <= sections[place].least_open
        due = 0 if is_first else (rows - 0.5) / weight
        return due, -weight, -place  # a tie goes to the weightier, then the lower

    turns = [
        (place, rows)
        for place, section in enumerate(sections)
        for rows in range(1, min(len(section.rows), section.most_open, MOST_OPEN_ROWS) + 1)
    ]
    return sorted(turns, key=lateness)


def _screen_rows(lines: Iterable[str]) -> int:
    seen = (_UNSEEN.sub("", line) for line in lines)
    return sum(ceil(len(part) / ROW_WIDTH) for line in seen for part in line.split("<br>"))


def _sentences(*parts: str) -> str:
    return ". ".join(filter(None, parts))


def _bullets(rows: Sequence[str]) -> str:
    return "\n".join(f"- {row}" for row in rows)
