"""A loaded bundle.

These records are named tuples, not pydantic models: lint makes thousands of them on every commit,
and importing pydantic takes longer than linting a small bundle.
"""

import marshal
from collections.abc import Container, Mapping, Set
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, cast

from bundlegate.base.slugs import slugs
from bundlegate.formats.findings import Fault

if TYPE_CHECKING:
    from bundlegate.base.json_file import JsonFile
    from bundlegate.formats.costs import Baseline, Candidate
    from bundlegate.formats.mandate import Mandate

INDEX = "index.md"
LOG = "log.md"
BASELINE = "cost-baseline.json"
CANDIDATE = "validator-input.json"
MANDATE = "mandate.json"
ANSWER_KEY = "fasit.json"
SET_POINTER = "bundle.txt"
NUMBER_FILES = (BASELINE, CANDIDATE)
# What a run is asked, and what it should answer, are no part of what it reads.
NEVER_FROZEN = (MANDATE, ANSWER_KEY)

Kind = Literal["project", "reference"]
REVIEWED_TEXT = "text_sha256"  # the key with which a verification names the text that it was of

Trust = Literal["unverified", "machine-confirmed", "human-reviewed"]
Adjudication = Literal["proposed", "adjudicated", "unknown"]
Decision = Literal["approved", "approved_with_adjustment", "rejected"]

PLACEHOLDER_OPENING = "{{FILL IN"


def is_stale(stale_at: float | None, now: float) -> bool:
    """Whether a `stale_after` has passed. Lint and `why_not_current` both ask here."""
    return stale_at is not None and now >= stale_at


def is_reserved(path: str) -> bool:
    """Whether a path is an index or a log, which is never a concept."""
    return path.rpartition("/")[2] in (INDEX, LOG)


def is_read_by_runs(path: str) -> bool:
    return path.endswith(".md") or path in NUMBER_FILES


def is_folder_name(name: str) -> bool:
    """Whether a bundle can be named so: it is neither a path nor an address."""
    return bool(name) and not name.startswith(".") and set(name).isdisjoint("/\\:\0")


def cited_as(reference: str, path: str) -> str:
    """The name by which a run cites a file of one of its reference bundles."""
    return f"{reference}:{path}"


def split_citation(citation: str, references: Container[str]) -> tuple[str, str]:
    """Split `NAME:path`. The name is empty for a file of the project itself."""
    name, colon, path = citation.partition(":")
    return (name, path) if colon and name in references else ("", citation)


def is_at_or_under(path: str, paths: Set[str]) -> bool:
    while paths and path and path not in paths:
        path = path.rpartition("/")[0]
    return path in paths


class Link(NamedTuple):
    """A link or image that points at a file. Links to other hosts are not kept."""

    written: str
    target: str  # from the root, decoded; "" is the root, and it starts with "../" if outside
    fragment: str
    line: int
    column: int
    is_image: bool


class Wikilink(NamedTuple):
    """A `[[wikilink]]` in a body."""

    written: str  # between the brackets, without the label
    line: int
    column: int


class CitedSource(NamedTuple):
    """One item of `sources` in a concept's frontmatter."""

    resource: str
    title: str
    id: str


class VerdictFields(NamedTuple):
    """The frontmatter of a verdict concept. Numbers are decimal text, or "" if not given."""

    decision: Decision
    realization_rate: str
    modelled_saving_nok: str
    expected_actual_saving_nok: str
    affected_codes: tuple[str, ...]
    measure_type: str
    claimed_saving_nok: str
    provenance: str
    verdict_id: str


class Frontmatter(NamedTuple):
    """The top-level keys that bundlegate reads. An absent value is empty."""

    type: str = ""
    title: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()
    sources: tuple[CitedSource, ...] = ()
    origins: tuple[str, ...] = ()  # what its own `resource` and `source` name
    status: str = ""
    superseded_by: str = ""
    stale_after: str = ""  # as written
    stale_at: float | None = None  # in POSIX time; None if absent or malformed
    trust: Trust = "unverified"
    adjudication: Adjudication = "unknown"
    dimension: str = ""
    ref: str = ""
    bundle_id: str = ""
    derived_from: tuple[str, str] | None = None  # the template's path and sha256
    verdict: VerdictFields | None = None  # None also if the verdict is invalid
    paths: tuple[tuple[str, str, int, int], ...] = ()  # each file named: key, value, line, column
    references: tuple[tuple[str, int, int], ...] = ()  # each bundle named: name, line, column
    lines: Mapping[str, int] = {}  # where each of these keys stands


def text_hash(body: bytes) -> str:
    """Name a concept's text, whatever blank lines an editor puts around it."""
    from hashlib import sha256

    return sha256(body.strip()).hexdigest()


def pack(plain: tuple[Any, ...]) -> bytes:
    """Serialise plain values compactly, for the packed fields of a Document."""
    return marshal.dumps(plain, 2) if plain else b""  # in version 2, equal values pack alike


def pack_frontmatter(fields: Frontmatter) -> bytes:
    plain: Any = fields
    if fields.sources or fields.verdict:
        sources, verdict = tuple(map(tuple, fields.sources)), fields.verdict
        plain = plain._replace(sources=sources, verdict=verdict and tuple(verdict))
    return pack(tuple(plain))


@lru_cache(maxsize=256)
def _frontmatter(packed: bytes) -> Frontmatter:
    fields: Any = Frontmatter._make(marshal.loads(packed))
    if fields.sources or fields.verdict:
        verdict = fields.verdict and VerdictFields._make(fields.verdict)
        fields = fields._replace(
            sources=tuple(map(CitedSource._make, fields.sources)), verdict=verdict
        )
    return cast(Frontmatter, fields)


@lru_cache(maxsize=64)
def _links(packed: bytes) -> tuple[Link, ...]:
    return tuple(map(Link._make, marshal.loads(packed))) if packed else ()


@lru_cache(maxsize=64)
def _fragment_ids(packed: bytes) -> tuple[str, ...]:
    headings, html_ids = marshal.loads(packed)
    return (*slugs(headings), *html_ids)


class Document(NamedTuple):
    """One markdown file, parsed alone. It depends on its path and content and nothing else."""

    path: str
    title: str  # its own, else a non-concept's first heading, else made from the file name
    is_concept: bool
    is_verdict: bool
    is_project: bool
    body_line: int
    size: int  # in canonical bytes, frontmatter included
    body_size: int  # without empty lines at either end, as in the context
    checksum: bytes  # shows whether the file changed after it was parsed
    frontmatter_checksum: bytes
    targets: tuple[str, ...]  # of its links, images apart, in written order and each once
    attachments: tuple[str, ...]  # all else that it links to or shows, also in HTML
    has_only_plain_links: bool  # so that `targets` is all there is to check
    stale_at: float | None  # as in its frontmatter
    has_template: bool
    # These are kept as bytes and unpacked on demand: after one edit, lint needs very few of them.
    packed_frontmatter: bytes
    packed_links: bytes
    packed_spaced_links: bytes
    packed_wikilinks: bytes
    packed_fragment_ids: bytes
    faults: tuple[Fault, ...]  # must be the last field; see `load.documents`

    @property
    def frontmatter(self) -> Frontmatter:
        return _frontmatter(self.packed_frontmatter)

    @property
    def links(self) -> tuple[Link, ...]:
        return _links(self.packed_links)

    @property
    def spaced_links(self) -> tuple[Link, ...]:
        """What was meant as a link, but is shown as text because its target holds a space."""
        return _links(self.packed_spaced_links)

    @property
    def wikilinks(self) -> list[Wikilink]:
        packed = self.packed_wikilinks
        return list(map(Wikilink._make, marshal.loads(packed))) if packed else []

    @property
    def fragment_ids(self) -> tuple[str, ...]:
        """What a link may name after `#`: each heading's id, in order, then the ids in its HTML."""
        return _fragment_ids(self.packed_fragment_ids)

    @property
    def is_unreadable(self) -> bool:
        return any(fault.rule == "unreadable-file" for fault in self.faults)

    @property
    def is_unparsed(self) -> bool:
        """Whether a fault stopped its frontmatter from being read."""
        return any(f.rule in ("unreadable-file", "invalid-frontmatter") for f in self.faults)


class Bundle(NamedTuple):
    """A loaded bundle. Its paths are relative to its root, in NFC, with forward slashes."""

    root: Path
    bundle_id: str
    id_source: Literal["index", "folder"]
    kind: Kind
    files: Mapping[str, str]  # every path, sorted, with where it is on disk
    folders: Set[str]
    refused: Set[str]  # paths that exist but cannot be read; each has a fault
    documents: Mapping[str, Document]
    concepts: tuple[str, ...]
    reading_order: tuple[str, ...]  # the concepts that a run reaches, verdicts included
    baseline: "JsonFile[Baseline] | None"  # None if absent or invalid
    candidate: "JsonFile[Candidate] | None"
    mandate: "JsonFile[Mandate] | None"
    faults: tuple[Fault, ...]  # found while loading, apart from each document's own
    nested_sets: tuple[Path, ...] = ()  # context sets in its folders, which are no part of it
    excluded: Set[str] = frozenset()  # the files and folders that the settings leave out
    in_memory: Mapping[str, bytes] = {}  # the canonical content of files that are not on disk
    # If it was read from an artefact: the SHA-256 of each file that the artefact holds.
    artefact_hashes: Mapping[str, str] = {}
    references: Mapping[str, "Bundle"] = {}  # those of `named_references` that were found

    def is_excluded(self, path: str) -> bool:
        return is_at_or_under(path, self.excluded)

    @property
    def is_meant_to_run(self) -> bool:
        """Whether it has a number file or a mandate. If not, its types mean nothing special."""
        return any(name in self.files or name in self.refused for name in (*NUMBER_FILES, MANDATE))

    @property
    def named_references(self) -> dict[str, tuple[int, int]]:
        """Each reference bundle that the root index names, with the name's line and column.

        In an ordinary bundle, `references` may also hold addresses, which are not ours to judge.
        """
        index = self.documents.get(INDEX)
        return {
            name: (line, column)
            for name, line, column in (index.frontmatter.references if index else ())
            if self.is_meant_to_run or is_folder_name(name)
        }

    @property
    def project_id(self) -> str | None:
        numbers = self.candidate or self.baseline
        return numbers.value.project_id if numbers else None


def placeholder(question: str) -> str:
    """The mark that stands in a concept where its author still owes an answer."""
    return f"{PLACEHOLDER_OPENING}: {question}}}}}"
