"""Opening a frozen artefact. Nothing in one is used before all of it is verified."""

import hashlib
import json
import re
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from lzma import LZMAError
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from pydantic import TypeAdapter, ValidationError

from bundlegate.base import limits
from bundlegate.base.errors import Refusal
from bundlegate.base.json_file import parse_json
from bundlegate.base.phrases import join_names
from bundlegate.base.text import estimate_tokens, from_line
from bundlegate.base.visible_text import visible_text
from bundlegate.formats.bundle import (
    BASELINE,
    CANDIDATE,
    INDEX,
    cited_as,
    is_folder_name,
    is_read_by_runs,
    split_citation,
)
from bundlegate.formats.context import join_context, reference_opening, section
from bundlegate.formats.costs import Baseline, Candidate
from bundlegate.formats.current import not_current_mark
from bundlegate.formats.dimension import Dimension
from bundlegate.formats.manifest import (
    FILES_FOLDER,
    FORMAT,
    MANIFEST,
    Manifest,
    ManifestFile,
    manifest_hashes,
)

_LINK = re.compile(r"\][(\[:]|\.md\b|<a\s", re.IGNORECASE)


@dataclass(frozen=True)
class Artefact:
    """A frozen bundle in memory: its manifest, and the files that a run may read.

    Once its reference bundles are attached, a path may also be `NAME:path`.
    """

    manifest: Manifest
    contents: Mapping[str, bytes]  # the markdown and number files; other assets stay in the zip
    references: Mapping[str, "Artefact"] = field(default_factory=dict)  # by name

    def with_references(self, references: Mapping[str, "Artefact"]) -> "Artefact":
        return Artefact(self.manifest, self.contents, references)

    @cached_property
    def baseline(self) -> Baseline | None:
        content = self.contents.get(BASELINE)
        return None if content is None else parse_json(BASELINE, content, Baseline).value

    @cached_property
    def candidate(self) -> Candidate | None:
        content = self.contents.get(CANDIDATE)
        return None if content is None else parse_json(CANDIDATE, content, Candidate).value

    @property
    def index_body(self) -> str:
        return self.body(INDEX) if INDEX in self.contents else ""

    @cached_property
    def introduction(self) -> str:
        """The index's paragraphs that hold no link, since links may name hidden files."""
        # An indented part belongs to the item above it.
        parts = re.split(r"\n\s*\n(?=\S)", self.index_body.strip())
        prose = (part for part in parts if not _LINK.search(part))
        return "\n\n".join(part for part in prose if not re.fullmatch(r"#.*", part))

    def text(self, path: str) -> str:
        """A markdown file's frontmatter, and then its body as a model is shown it."""
        holder, own_path = self._locate(path)
        written = holder.contents[own_path].decode()
        return written.removesuffix(self.written_body(path)) + self.body(path)

    def body(self, path: str) -> str:
        """A markdown file's body as a model is shown it. It starts at the entry's `body_line`."""
        return visible_text(self.written_body(path))

    def written_body(self, path: str) -> str:
        """With what its page hides, so not for a model."""
        holder, own_path = self._locate(path)
        return from_line(holder.contents[own_path].decode(), self.entry(path).body_line)

    def entry(self, path: str) -> ManifestFile:
        holder, own_path = self._locate(path)
        return holder.manifest.files[own_path]

    def _locate(self, path: str) -> tuple["Artefact", str]:
        name, own_path = split_citation(path, self.references)
        return self.references.get(name, self), own_path

    def readable(self, dimension: Dimension | None = None) -> dict[str, ManifestFile]:
        """The concepts that a model may see: its own, then those of its reference bundles."""
        return self.own_readable(dimension) | {
            cited_as(name, path): entry
            for name, reference in self.references.items()
            for path, entry in reference.own_readable(dimension).items()
        }

    def own_readable(self, dimension: Dimension | None = None) -> dict[str, ManifestFile]:
        """Its own concepts that a model may see, in reading order. No verdict is among them."""
        if dimension is None:
            return self._concepts.copy()
        return {path: e for path, e in self._concepts.items() if dimension.admits(e.dimension)}

    @cached_property
    def _concepts(self) -> dict[str, ManifestFile]:
        reached = ((path, self.manifest.files[path]) for path in self.manifest.reading_order)
        return {path: entry for path, entry in reached if not entry.is_verdict}

    def context(self, dimension: Dimension | None = None, as_of: datetime | None = None) -> str:
        """Concepts that are not current on the date are marked."""

        def marked(path: str) -> str:
            mark = not_current_mark(self.entry(path), as_of)
            return f"{mark}\n\n{self.body(path).lstrip()}" if mark else self.body(path)

        return join_context(self.index_body, self._sections(dimension, marked))

    def context_tokens(self, dimension: Dimension | None = None) -> int:
        """An estimate from the text as it is written, so that no file has to be parsed for it."""
        index = self.written_body(INDEX) if INDEX in self.contents else ""
        openings = (reference_opening(n, each.introduction) for n, each in self.references.items())
        concepts = sum(each._own_size(dimension) for each in (self, *self.references.values()))
        return estimate_tokens(len(join_context(index, openings).encode()) + concepts)

    def _own_size(self, dimension: Dimension | None) -> int:
        sizes = self._section_sizes
        return sum(sizes[path] for path in self.own_readable(dimension))

    @cached_property
    def _section_sizes(self) -> dict[str, int]:
        """In bytes. They are kept, since many projects may name one reference bundle."""
        return {
            path: len(section(entry, entry.title, self.written_body(path)).encode())
            for path, entry in self._concepts.items()
        }

    def _sections(self, dimension: Dimension | None, body: Callable[[str], str]) -> Iterator[str]:
        for path, entry in self.own_readable(dimension).items():
            yield section(entry, entry.title, body(path))
        for name, reference in self.references.items():
            yield reference_opening(name, reference.introduction)
            for path, entry in reference.own_readable(dimension).items():
                yield section(entry, entry.title, body(cited_as(name, path)))


class _Damaged(Exception):
    pass


# RuntimeError is zipfile's word for an encrypted member or an unknown compression, and OSError
# for an offset outside the file or a broken bzip2 stream.
_UNREADABLE = (BadZipFile, zlib.error, LZMAError, EOFError, OSError, RuntimeError, ValueError)


def open_artefact(path: Path) -> Artefact:
    if path.is_dir():
        raise Refusal(f"{path} is a folder; an artefact is the zip that `bundlegate build` writes")
    with path.open("rb") as file:
        try:
            with ZipFile(file) as archive:
                _check_limits(archive)
                manifest = _read_manifest(archive)
                _check_members(archive, manifest)
                return Artefact(manifest, _read_contents(archive, manifest))
        except _Damaged as damage:
            raise Refusal(f"{path} is refused: {damage}") from None
        except _UNREADABLE as error:
            raise Refusal(f"{path} is not an intact artefact: {error}") from None


def _check_limits(archive: ZipFile) -> None:
    members = archive.infolist()
    if len(members) > limits.FILES_PER_BUNDLE + 1:
        raise _Damaged(f"it is past the limit of {limits.FILES_PER_BUNDLE} files")
    # Lint holds the bundle's files to the limit, and cannot know the size of their manifest.
    manifest = sum(member.file_size for member in members if member.filename == MANIFEST)
    files = sum(member.file_size for member in members) - manifest
    if max(files, manifest) > limits.UNPACKED_BYTES:
        raise _Damaged(f"it unpacks past the limit of {limits.UNPACKED_BYTES >> 30} GB")


def _read_manifest(archive: ZipFile) -> Manifest:
    if MANIFEST not in archive.namelist():
        raise _Damaged(f"it has no {MANIFEST}")
    data = json.loads(archive.read(MANIFEST))
    if not isinstance(data, dict):
        raise _Damaged(f"{MANIFEST} is not an object")
    if isinstance(data.get("format"), int) and data["format"] > FORMAT:
        raise _Damaged(
            f"its format {data['format']} is newer than this version reads ({FORMAT});"
            " upgrade bundlegate"
        )
    if any(data.get(key) != expected for key, expected in manifest_hashes(data).items()):
        raise _Damaged(f"{MANIFEST} was changed after the build")
    try:
        manifest = TypeAdapter(Manifest).validate_python(data)
    except ValidationError:
        raise _Damaged(f"{MANIFEST} does not follow format {FORMAT}") from None
    # An older version froze the frontmatter as it was written.
    files = {path: entry.with_visible_text() for path, entry in manifest.files.items()}
    return manifest._replace(files=files)


def _check_members(archive: ZipFile, manifest: Manifest) -> None:
    names = archive.namelist()
    expected = {MANIFEST, *(FILES_FOLDER + path for path in manifest.files)}
    if missing := expected.difference(names):
        raise _Damaged(f"missing from it: {join_names(sorted(missing))}")
    if added := set(names) - expected:
        raise _Damaged(f"added after the build: {join_names(sorted(added))}")
    if len(names) > len(expected):
        raise _Damaged("a member stands in it twice")
    if any(part in ("", ".", "..") for path in manifest.files for part in path.split("/")):
        raise _Damaged("a path in it leaves the bundle")
    if not all(map(is_folder_name, manifest.references.values())):
        raise _Damaged("it names a reference bundle by a path")
    if not all(path in manifest.files and path.endswith(".md") for path in manifest.reading_order):
        raise _Damaged("its reading order names a file that it does not hold")


def _read_contents(archive: ZipFile, manifest: Manifest) -> dict[str, bytes]:
    contents = {}
    for path, entry in manifest.files.items():
        content = archive.read(FILES_FOLDER + path)
        if hashlib.sha256(content).hexdigest() != entry.sha256:
            raise _Damaged(f"{FILES_FOLDER}{path} was changed after the build")
        if is_read_by_runs(path):
            contents[path] = content
    return contents
