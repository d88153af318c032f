"""What a proposal is held against."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, partial
from typing import Self
from unicodedata import normalize

from bundlegate.base.json_file import JsonFile
from bundlegate.formats.artefact import Artefact
from bundlegate.formats.bundle import INDEX, NUMBER_FILES
from bundlegate.formats.costs import DEFAULT_CURRENCY, Band, Baseline, Candidate
from bundlegate.formats.current import why_not_current
from bundlegate.formats.dimension import Dimension
from bundlegate.formats.reasons import Reason, Value
from bundlegate.validator.figures.reader import FigureReader, shared_reader


@dataclass(frozen=True)
class CitedFile:
    """A concept that may supply a figure. It is not read until one is asked for."""

    path: str
    read_body: Callable[[], str]
    body_line: int = 1
    currency: str = DEFAULT_CURRENCY
    weakness: Reason | None = None  # it is a draft, or not current

    @cached_property
    def reader(self) -> FigureReader:
        return shared_reader(self.read_body(), self.body_line, self.currency)


@dataclass(frozen=True)
class ValidationContext:
    baseline: Baseline | None  # None in an unanchored run
    bands: Mapping[str, Band] = field(default_factory=dict)
    files: Mapping[str, CitedFile] = field(default_factory=dict)  # by the name that cites them
    dimension: Dimension | None = None
    as_of: datetime | None = None
    candidate: Candidate | None = None
    number_files: Mapping[str, JsonFile[Baseline | Candidate]] = field(default_factory=dict)

    @classmethod
    def of(cls, artefact: Artefact, dimension: Dimension | None, as_of: datetime | None) -> Self:
        baseline, candidate = artefact.baseline, artefact.candidate
        currency = baseline.currency if baseline else DEFAULT_CURRENCY
        return cls(
            baseline=baseline,
            bands=candidate.assumptions if candidate else {},
            files=cited_files(artefact, dimension, as_of, currency),
            dimension=dimension,
            as_of=as_of,
            candidate=candidate,
            number_files={
                name: JsonFile(record, artefact.contents[name].decode())
                for name, record in zip(NUMBER_FILES, (baseline, candidate), strict=True)
                if record
            },
        )

    @property
    def currency(self) -> str:
        return self.baseline.currency if self.baseline else DEFAULT_CURRENCY

    def path_of(self, reference: str) -> str:
        """The one lookup of a citation or a source, which may be written `./note.md#prices`."""
        return reference if reference in self.files else as_path(reference)


def as_path(reference: str) -> str:
    return normalize("NFC", reference).removeprefix("./").removeprefix("/").partition("#")[0]


def cited_files(
    artefact: Artefact, dimension: Dimension | None, as_of: datetime | None, currency: str
) -> dict[str, CitedFile]:
    """The root index and the concepts that a run reads, also those of reference bundles."""
    files = {}
    for path in (*artefact.readable(dimension), *([INDEX] if INDEX in artefact.contents else [])):
        entry = artefact.entry(path)
        weakness = why_not_current(entry, as_of)
        if not weakness and entry.status == "draft":
            weakness = Reason.of("draft")
        read = partial(artefact.written_body, path)
        files[path] = CitedFile(path, read, entry.body_line, currency, weakness)
    return files


class Rejection(Exception):
    """A check failed, for a reason that the proposer and the expert are given."""

    def __init__(self, kind: str, /, **values: Value | int) -> None:
        self.reason = Reason.of(kind, **values)
        super().__init__(self.reason.text)
