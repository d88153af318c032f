"""A context set: a run ordered against a bundle that is kept elsewhere."""

from collections.abc import Mapping, Set
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from bundlegate.base.phrases import pluralise
from bundlegate.formats.bundle import BASELINE, CANDIDATE, NUMBER_FILES, Bundle
from bundlegate.formats.findings import Fault

if TYPE_CHECKING:
    from bundlegate.base.json_file import JsonFile
    from bundlegate.formats.answer_key import AnswerKey
    from bundlegate.formats.costs import Baseline, Candidate
    from bundlegate.formats.mandate import Mandate

CheckName = Literal["mandate", "routing", "bundle-id", "answer-key", "regel-u"]


class Pointer(NamedTuple):
    """The content of `bundle.txt`, which names the bundle that a set runs on."""

    name: str
    bundle_id: str
    name_line: int
    bundle_id_line: int


class Occurrence(NamedTuple):
    """A line of a concept that holds an anchor: a word that the answer key says is absent."""

    anchor: str
    path: str  # in the bundle
    line: int


class ContextSet(NamedTuple):
    """A loaded context set. Each of its files is None if it is absent or does not load."""

    root: Path
    name: str
    files: Mapping[str, str]  # every path, with where it is on disk
    refused: Set[str]
    pointer: Pointer | None
    mandate: "JsonFile[Mandate] | None"
    answer_key: "JsonFile[AnswerKey] | None"
    baseline: "JsonFile[Baseline] | None"
    candidate: "JsonFile[Candidate] | None"
    faults: tuple[Fault, ...]
    bundle_root: Path | None = None  # where the named bundle was found
    searched: tuple[str, ...] = ()  # where it was looked for
    occurrences: tuple[Occurrence, ...] = ()  # in that bundle, of any set's anchors

    @property
    def project_id(self) -> str:
        if numbers := self.candidate or self.baseline:
            return numbers.value.project_id
        return (self.answer_key and self.answer_key.value.project_id) or self.name

    @property
    def has_own_numbers(self) -> bool:
        return any(name in self.files for name in NUMBER_FILES)

    def laid_over(self, bundle: Bundle) -> Bundle:
        """Give the bundle that this set runs on, with the set's number files replacing its own."""
        own = {name: self.files[name] for name in NUMBER_FILES if name in self.files}
        if not own:
            return bundle
        return bundle._replace(
            kind="project",
            files=dict(sorted({**bundle.files, **own}.items())),
            baseline=self.baseline if BASELINE in own else bundle.baseline,
            candidate=self.candidate if CANDIDATE in own else bundle.candidate,
        )


class Check(NamedTuple):
    """One of a set's five checks."""

    name: CheckName
    status: Literal["passed", "failed", "not-run"]
    detail: str  # what was checked, out of how many; or why it was not


class Question(NamedTuple):
    """A question that the answer key calls unanswerable. That holds while no anchor word occurs."""

    question: str
    anchors: tuple[str, ...]
    occurrences: tuple[Occurrence, ...]


class RegelU(NamedTuple):
    """The result of searching a bundle for the words that its answer key says are absent."""

    concepts_scanned: int
    questions: tuple[Question, ...]

    def __str__(self) -> str:
        standing = sum(not q.occurrences for q in self.questions) if self.concepts_scanned else 0
        return (
            f"{standing} of {pluralise(len(self.questions), 'unanswerable question')} standing,"
            f" {pluralise(self.concepts_scanned, 'concept')} scanned"
        )
