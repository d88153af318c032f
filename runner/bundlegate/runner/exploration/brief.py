"""What each role of an exploration is told."""

from collections.abc import Sequence
from dataclasses import dataclass

from bundlegate.formats.exploration import Exploration, Hypothesis
from bundlegate.llm.prompts import Prompt
from bundlegate.reading.reading_tools import ReadingTools
from bundlegate.runner.exploration.evidence import Passage
from bundlegate.runner.prompt_builder import LISTED_COST_LINES
from bundlegate.runner.prompts import prompt

OVERVIEW_CHARACTERS = 800  # paid for again with each revision, and the navigator can list the rest


@dataclass(frozen=True)
class Brief:
    library: ReadingTools

    def for_manager(self, so_far: Exploration) -> Prompt:
        overview = self.library.overview(OVERVIEW_CHARACTERS)
        return prompt("explore-manager", so_far=so_far, overview=overview)

    def for_navigator(self, so_far: Exploration) -> Prompt:
        bundles = self.library.list_bundles().text
        return prompt("explore-navigator", so_far=so_far, bundles=bundles)

    def for_hypothesiser(self, so_far: Exploration) -> Prompt:
        shown = self.library.cost_lines[:LISTED_COST_LINES]
        several = len(self.library.shelves) > 1
        lines = [s.cost_line(code) + f" (in {s.bundle_id})" * several for s, code in shown]
        count = len(self.library.cost_lines)
        return prompt("explore-hypothesiser", so_far=so_far, lines=lines, line_count=count)

    def for_checker(
        self, so_far: Exploration, hypotheses: Sequence[Hypothesis], passages: Sequence[Passage]
    ) -> Prompt:
        return prompt("explore-checker", so_far=so_far, hypotheses=hypotheses, passages=passages)

    @property
    def codes(self) -> list[str]:
        return list(dict.fromkeys(code for _, code in self.library.cost_lines))

    @property
    def lists_every_line(self) -> bool:
        return len(self.library.cost_lines) <= LISTED_COST_LINES
