"""What a proposal is held against."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import Self

from bundlegate.formats.artefact import Artefact
from bundlegate.formats.bundle import INDEX, NUMBER_FILES
from bundlegate.formats.costs import Band, Baseline
from bundlegate.formats.dimension import Dimension


@dataclass(frozen=True)
class Ground:
    baseline: Baseline | None  # None in an unanchored run
    bands: Mapping[str, Band] = field(default_factory=dict)
    concepts: Set[str] = frozenset()  # those that may be cited
    sources: Mapping[str, bytes] = field(default_factory=dict)  # files that may supply a figure
    dimension: Dimension | None = None

    @classmethod
    def of(cls, artefact: Artefact, dimension: Dimension | None = None) -> Self:
        concepts = artefact.readable(dimension).keys()
        contents = artefact.contents
        return cls(
            baseline=artefact.baseline,
            bands=artefact.candidate.assumptions if artefact.candidate else {},
            concepts=concepts,
            sources={p: contents[p] for p in (*concepts, INDEX, *NUMBER_FILES) if p in contents},
            dimension=dimension,
        )


class Rejection(Exception):
    """A check failed. The message is the reason that the proposer and the expert are given."""
