"""What a proposal is held against."""

import json
import re
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Self

from bundlegate.formats.artefact import Artefact
from bundlegate.formats.bundle import INDEX, NUMBER_FILES
from bundlegate.formats.costs import Band, Baseline
from bundlegate.formats.dimension import Dimension
from bundlegate.formats.reasons import Reason, Value
from bundlegate.validator.figures import Mention, figures_in


@dataclass(frozen=True)
class CitedFile:
    """A file that may supply a figure."""

    path: str
    content: bytes
    body_line: int

    @cached_property
    def figures(self) -> dict[Decimal, Mention]:
        return figures_in(self.path, self.content.decode(), self.body_line)

    def figures_under(self, key: str) -> dict[Decimal, Mention]:
        """Those of one object in a JSON file."""
        text = self.content.decode()
        found = re.search(rf"{re.escape(json.dumps(key, ensure_ascii=False))}\s*:\s*(?=\{{)", text)
        if not found:
            return {}
        _, end = json.JSONDecoder().raw_decode(text, found.end())
        above = text.count("\n", 0, found.start())
        figures = figures_in(self.path, text[found.start() : end])
        return {value: m._replace(line=above + m.line) for value, m in figures.items()}


@dataclass(frozen=True)
class ValidationContext:
    baseline: Baseline | None  # None in an unanchored run
    bands: Mapping[str, Band] = field(default_factory=dict)
    concepts: Set[str] = frozenset()  # those that may be cited
    sources: Mapping[str, CitedFile] = field(default_factory=dict)
    dimension: Dimension | None = None

    @classmethod
    def of(cls, artefact: Artefact, dimension: Dimension | None = None) -> Self:
        concepts = artefact.readable(dimension).keys()
        contents, entries = artefact.contents, artefact.manifest.files
        paths = (path for path in (*concepts, INDEX, *NUMBER_FILES) if path in contents)
        sources = {path: CitedFile(path, contents[path], entries[path].body_line) for path in paths}
        return cls(
            baseline=artefact.baseline,
            bands=artefact.candidate.assumptions if artefact.candidate else {},
            concepts=concepts,
            sources=sources,
            dimension=dimension,
        )


class Rejection(Exception):
    """A check failed, for a reason that the proposer and the expert are given."""

    def __init__(self, kind: str, /, **values: Value | int) -> None:
        self.reason = Reason.of(kind, **values)
        super().__init__(self.reason.text)
