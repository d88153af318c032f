"""What a proposal is held against."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from bundlegate.formats.artefact import Artefact
from bundlegate.formats.bundle import INDEX, NUMBER_FILES
from bundlegate.formats.costs import Band, Baseline
from bundlegate.formats.dimension import Dimension


class Source(NamedTuple):
    """A file that may supply a figure."""

    content: bytes
    body_line: int


@dataclass(frozen=True)
class Ground:
    baseline: Baseline | None  # None in an unanchored run
    bands: Mapping[str, Band] = field(default_factory=dict)
    concepts: Set[str] = frozenset()  # those that may be cited
    sources: Mapping[str, Source] = field(default_factory=dict)
    dimension: Dimension | None = None

    @classmethod
    def of(cls, artefact: Artefact, dimension: Dimension | None = None) -> Self:
        concepts = artefact.readable(dimension).keys()
        contents, entries = artefact.contents, artefact.manifest.files
        paths = (path for path in (*concepts, *NUMBER_FILES) if path in contents)
        sources = {path: Source(contents[path], entries[path].body_line) for path in paths}
        if INDEX in contents:  # as a model is shown it, so that a verdict's figures stay out
            line = entries[INDEX].body_line
            frontmatter = artefact.text(INDEX).removesuffix(artefact.body(INDEX))
            sources[INDEX] = Source((frontmatter + artefact.index_body).encode(), line)
        return cls(
            baseline=artefact.baseline,
            bands=artefact.candidate.assumptions if artefact.candidate else {},
            concepts=concepts,
            sources=sources,
            dimension=dimension,
        )


class Rejection(Exception):
    """A check failed. The message is the reason that the proposer and the expert are given."""
