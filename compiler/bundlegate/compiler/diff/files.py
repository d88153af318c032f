"""Compares frozen files by content, and records by field, so that no change goes unlisted."""

from collections.abc import Container, Iterable, Iterator
from decimal import Decimal
from hashlib import sha256
from itertools import pairwise

from bundlegate.base.phrases import format_grouped, join_names
from bundlegate.compiler.frozen_files import frozen_files
from bundlegate.compiler.load import yaml_nodes
from bundlegate.compiler.load.bundle import read_body, read_content
from bundlegate.compiler.load.frontmatter import BadFrontmatter, split
from bundlegate.formats.bundle import NUMBER_FILES, Bundle
from bundlegate.formats.claim import Calculation
from bundlegate.formats.diff import Change

LONGEST_SHOWN = 60  # characters; prose is read in the file


def file_changes(old: Bundle, new: Bundle, named: Container[str]) -> Iterator[Change]:
    """List each file that differs between the two artefacts, number files and `named` apart."""
    before, after = set(frozen_files(old)), set(frozen_files(new))
    for path in sorted((before | after).difference(NUMBER_FILES)):
        if path in named:
            continue
        if path not in before or path not in after:
            what = "entered" if path in after else "left"
            yield Change("file", path, f"{path} {what} the artefact")
        elif differs(old, new, path):
            yield Change("file", path, f"{path} {_edit(old, new, path)}")


def or_edited(
    changes: Iterable[Change], old: Bundle | None, new: Bundle, path: str
) -> list[Change]:
    """The changes found in a number file. If it differs though none was found, say that."""
    if (changes := list(changes)) or not old:
        return changes
    if (path in old.files) != (path in new.files) or (
        path in new.files and differs(old, new, path)
    ):
        return [Change("file", path, f"{path} was edited, with no change to a figure")]
    return []


def differs(old: Bundle, new: Bundle, path: str) -> bool:
    if path in new.documents:
        return old.documents[path].checksum != new.documents[path].checksum
    return _hash(old, path) != _hash(new, path)


def _hash(bundle: Bundle, path: str) -> str:
    try:
        return bundle.artefact_hashes.get(path) or sha256(read_content(bundle, path)).hexdigest()
    except OSError:  # which lint reports
        return ""


def _edit(old: Bundle, new: Bundle, path: str) -> str:
    if path not in new.documents or read_body(old, path) != read_body(new, path):
        return "was edited"
    before, after = _frontmatter_lines(old, path), _frontmatter_lines(new, path)
    keys = [key for key in before | after if before.get(key) != after.get(key)]
    return "was edited in its frontmatter" + (f": {join_names(keys)}" if keys else "")


def _frontmatter_lines(bundle: Bundle, path: str) -> dict[str, list[bytes]]:
    """Each top-level key, with the lines that it and its value take."""
    try:
        block = split(read_content(bundle, path))[0] or b""
        keys = yaml_nodes.compose(block)
    except BadFrontmatter:
        return {}
    lines = block.splitlines()
    starts = [*(key.start_mark.line for key, _ in keys.values()), len(lines)]
    return {key: lines[start:end] for key, (start, end) in zip(keys, pairwise(starts), strict=True)}


def field_edits(old: object, new: object, names: Iterable[str]) -> Iterator[str]:
    """Describe each of the named fields in which two records differ."""
    for name in names:
        values = getattr(old, name), getattr(new, name)
        if values[0] != values[1]:
            was, now = map(_shown, values)
            yield f"{name} {was} → {now}" if was and now and was != now else name


def _shown(value: object) -> str | None:
    """A value in words, or None if it is too long or complex for one line."""
    match value:
        case None | "" | ():
            return "none"
        case bool():
            return str(value).lower()
        case Decimal():
            return format_grouped(value)
        case str() if len(value) <= LONGEST_SHOWN:
            return value
        case Calculation(expression=expression, inputs=()):
            return expression
        case (str(), *_):
            return f"[{join_names(map(str, value))}]"
    return None
