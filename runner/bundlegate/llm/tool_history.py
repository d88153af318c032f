"""Keeps a model's tool calls and their results, and chooses which of them each prompt shows.

While it explores, it sees the last step's results and one line for each earlier call. When it
answers, it sees the passages that it read. So no result is paid for in every prompt. A model that
picks from a menu is the exception: each step shows it all the newest results that fit.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bundlegate.base.text_pages import pages
from bundlegate.llm.chat import Call, Json
from bundlegate.llm.tokens import MESSAGE_TOKENS, cautious_tokens
from bundlegate.llm.tools import Tool, ToolResult, clipped

MOST_TOKENS = 12_000
LISTED_LOOKUPS = 12
_SHORTEST = 400
_CUT = "\n[cut: the prompt has no room for the rest]"
_NO_ROOM = "Left out, as the prompt has no room for it. Ask for one thing at a time."


class ToolExchange(NamedTuple):
    """One tool call with its result."""

    call: Call
    result: ToolResult

    @property
    def label(self) -> str:
        return clipped(f"{self.call.name} {self.call.arguments}", 160)

    @property
    def tokens(self) -> int:
        return cautious_tokens(self.label + self.result.text) + 2 * MESSAGE_TOKENS

    def shortened(self) -> "ToolExchange":
        text = self.result.text.removesuffix(_CUT)
        start = pages(text, len(text) * 4 // 5)[0]
        return self._replace(result=self.result._replace(text=start + _CUT))


class ToolHistory:
    """The tools that can be called, those that are offered, and the calls made so far.

    `first_calls` are made for a model that picks from a menu, to give it something to pick from.
    """

    def __init__(
        self,
        tools: Iterable[Tool],
        offered: Iterable[Tool] | None = None,
        first_calls: Sequence[Call] = (),
    ) -> None:
        self.first_calls = first_calls
        self.tools = {tool.name: tool for tool in tools}
        self.offered = tuple(self.tools.values() if offered is None else offered)
        self._entries: list[ToolExchange] = []
        self._latest: Sequence[ToolExchange] = ()
        self._notes: list[str] = []

    @property
    def entries(self) -> Sequence[ToolExchange]:
        return self._entries

    @property
    def files_read(self) -> list[str]:
        return list(dict.fromkeys(e.result.path for e in self._entries if e.result.path))

    def add_step(self, entries: Sequence[ToolExchange], note: str = "") -> None:
        self._entries += entries
        self._latest = entries
        if note:
            self._notes.append(clipped(note, 300))

    def close_step(self) -> None:
        """Mark the last step's results as seen, so that later steps only list them."""
        self._latest = ()

    def earlier_lookups(self) -> list[str]:
        """One line for each call before the last step, and the model's latest notes."""
        earlier = self._entries[: len(self._entries) - len(self._latest)]
        lines = [f"{e.label}: {clipped(e.result.summary or e.result.text, 300)}" for e in earlier]
        if (left_out := len(lines) - LISTED_LOOKUPS) > 0:
            lines[:left_out] = [f"({left_out} earlier calls are not listed)"]
        return lines + [f"Your note: {note}" for note in self._notes[-3:]]

    def latest_messages(self, room: int) -> list[Json]:
        """The last step's calls and results as chat messages, within `room` tokens."""
        if not self._latest:
            return []
        calls = [entry.call.as_sent for entry in self._latest]
        shown = _fit_to_room(self._latest, room)
        return [
            {"role": "assistant", "content": None, "tool_calls": calls},
            *(
                {
                    "role": "tool",
                    "tool_call_id": entry.call.id,
                    "content": fitted.result.text if fitted else _NO_ROOM,
                }
                for entry, fitted in zip(self._latest, shown, strict=True)
            ),
        ]

    def newest(self, room: int) -> list[ToolExchange]:
        """The latest calls whose results fit in `room` tokens, in the order they were made."""
        return [entry for entry in _fit_to_room(self._entries[::-1], room)[::-1] if entry]

    def passages(self, room: int) -> tuple[list[ToolExchange], list[ToolExchange]]:
        """Split the results into those that fit in `room` tokens, newest first, and the rest."""
        kept = (e for e in self._entries if e.result.keep or e in self._latest)
        distinct = list({entry.result.text: entry for entry in kept}.values())
        fitted = _fit_to_room(distinct[::-1], room)[::-1]
        left_out = [entry for entry, fits in zip(distinct, fitted, strict=True) if not fits]
        return [entry for entry in fitted if entry], left_out


def _fit_to_room(entries: Sequence[ToolExchange], room: int) -> list[ToolExchange | None]:
    """Each entry, or None where there is no room. The first is shortened rather than lost."""
    room = min(room, MOST_TOKENS)
    fitting: list[ToolExchange | None] = []
    for entry in entries:
        while not fitting and entry.tokens > room and len(entry.result.text) > _SHORTEST:
            entry = entry.shortened()
        fitting.append(entry if entry.tokens <= room else None)
        room -= entry.tokens if entry.tokens <= room else 0
    return fitting
