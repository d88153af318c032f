"""The concepts and cost lines of a bundle that a model may see. Tools read nothing else."""

import re
from dataclasses import dataclass
from datetime import datetime
from difflib import SequenceMatcher
from functools import cached_property
from itertools import zip_longest

from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import format_number
from bundlegate.formats.announcement import Reading
from bundlegate.formats.artefact import Artefact
from bundlegate.formats.costs import CostLine
from bundlegate.formats.dimension import Dimension
from bundlegate.formats.manifest import ManifestFile
from bundlegate.llm.tools import clipped

_PART = re.compile(r"[^\W\d_]+|\d")
TYPO_SIMILARITY = 0.8  # "water" and "waste" are that alike, and a typo is more


@dataclass(frozen=True)
class ReadableBundle:
    artefact: Artefact
    dimension: Dimension | None = None
    as_of: datetime | None = None

    def check_dimension(self) -> None:
        """Refuse a dimension that looks misspelt, since it would hide the wanted concepts."""
        if self.dimension is None:
            return
        baseline, wanted = self.artefact.baseline, self.dimension.dimension
        named = {entry.dimension for entry in self.artefact.readable().values()}
        named |= {line.dimension or "" for line in baseline.items.values()} if baseline else set()
        if wanted.casefold() in map(str.casefold, named):
            return
        if meant := sorted(name for name in named if name and _is_typo(wanted, name)):
            raise Refusal(
                f"nothing in {self.bundle_id} has the dimension '{wanted}'. Did you mean"
                f" '{meant[0]}'? If not, give '{wanted}' to a concept or a cost line."
            )

    @property
    def bundle_id(self) -> str:
        return self.artefact.manifest.bundle_id

    @cached_property
    def concepts(self) -> dict[str, ManifestFile]:
        return self.artefact.readable(self.dimension)

    @cached_property
    def context(self) -> str:
        return self.artefact.context(self.dimension, self.as_of)

    @cached_property
    def reading(self) -> Reading:
        return Reading.of(self.artefact, self.dimension)

    def body(self, path: str) -> str:
        """A concept's text. Raises KeyError for a file that the model may not see."""
        if path not in self.concepts:
            raise KeyError(path)
        return self.artefact.body(path)

    @cached_property
    def cost_lines(self) -> dict[str, CostLine]:
        baseline, dimension = self.artefact.baseline, self.dimension
        lines = baseline.items.items() if baseline else ()
        return {code: line for code, line in lines if not dimension or dimension.covers(code, line)}

    def cost_line(self, code: str) -> str:
        """Describe a cost line in one line of text, for a prompt."""
        line, candidate = self.cost_lines[code], self.artefact.candidate
        text = f"{code}: quantity {format_number(line.quantity)}"
        text += f" {clipped(line.unit, 20)}" if line.unit else ""
        text += f", unit_cost {format_number(line.unit_cost)}"
        if band := candidate and candidate.assumptions.get(code):
            text += f" (from {format_number(band[0])} to {format_number(band[1])})"
        return f"{text}. {clipped(line.description, 120)}" if line.description else text


def _is_typo(typed: str, name: str) -> bool:
    """Whether `typed` is a near miss of `name`. Digits must match: `scope-2` is no typo."""
    pairs = zip_longest(*(_PART.findall(text.casefold()) for text in (typed, name)), fillvalue="")
    return all(SequenceMatcher(None, *pair).ratio() > TYPO_SIMILARITY for pair in pairs)
