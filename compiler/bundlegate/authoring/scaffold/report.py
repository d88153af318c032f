"""What `init` did, and what it still needs to know."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bundlegate.authoring.scaffold.measures import GradedMeasure
from bundlegate.authoring.scaffold.questions import Question
from bundlegate.formats.costs import DEFAULT_CURRENCY
from bundlegate.formats.derivation import Derivation
from bundlegate.formats.ingestion import IngestResult


@dataclass
class InitReport:
    folder: Path
    derivation: Derivation | None = None
    ingested: Sequence[IngestResult] = ()
    measures: dict[str, GradedMeasure] = field(default_factory=dict)  # by id
    currency: str = DEFAULT_CURRENCY
    notes: list[str] = field(default_factory=list)
    open_questions: Sequence[Question] = ()
    files: Sequence[str] = ()
