"""The prompts of an exploration's roles, and the shapes of their replies.

A model writes a reply's fields in the order in which they stand here.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from bundlegate.base.record import Record, Text
from bundlegate.formats.exploration import Exploration, Hypothesis
from bundlegate.llm.prompts import Prompt
from bundlegate.reading.reading_tools import ReadingTools
from bundlegate.runner.exploration.evidence import Passage
from bundlegate.runner.prompt_builder import LISTED_COST_LINES
from bundlegate.runner.prompts import prompt

OVERVIEW_CHARACTERS = 800  # paid for again with each revision, and the navigator can list the rest


class Plan(Record):
    steps: Annotated[tuple[Text, ...], Field(min_length=1)]


class Idea(Record):
    """An approach as the hypothesiser wrote it, before its citations and codes are checked."""

    label: Text
    description: str = ""
    citations: tuple[str, ...] = ()
    affected_codes: tuple[str, ...] = ()
    measure_type: str = ""


class Ideas(Record):
    approaches: tuple[Idea, ...]
    still_missing: str = ""


@dataclass(frozen=True)
class ExplorationPrompts:
    reader: ReadingTools

    def for_manager(self, so_far: Exploration) -> Prompt:
        overview = self.reader.overview(OVERVIEW_CHARACTERS)
        return prompt("explore-manager", so_far=so_far, overview=overview)

    def for_navigator(self, so_far: Exploration) -> Prompt:
        bundles = self.reader.list_bundles().text
        return prompt("explore-navigator", so_far=so_far, bundles=bundles)

    def for_hypothesiser(self, so_far: Exploration) -> Prompt:
        shown = self.reader.cost_lines[:LISTED_COST_LINES]
        several = len(self.reader.bundles) > 1
        lines = [s.cost_line(code) + f" (in {s.bundle_id})" * several for s, code in shown]
        count = len(self.reader.cost_lines)
        return prompt("explore-hypothesiser", so_far=so_far, lines=lines, line_count=count)

    def for_checker(
        self, so_far: Exploration, hypotheses: Sequence[Hypothesis], passages: Sequence[Passage]
    ) -> Prompt:
        return prompt("explore-checker", so_far=so_far, hypotheses=hypotheses, passages=passages)

    @property
    def codes(self) -> list[str]:
        return list(dict.fromkeys(code for _, code in self.reader.cost_lines))

    @property
    def lists_every_line(self) -> bool:
        return len(self.reader.cost_lines) <= LISTED_COST_LINES
