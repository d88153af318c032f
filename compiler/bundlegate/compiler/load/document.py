"""Parses one markdown file. Whatever is wrong with it becomes a fault, never an exception."""

import os
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator
from functools import cache
from sys import intern

from bundlegate.base import limits
from bundlegate.base.markdown import field_targets
from bundlegate.base.phrases import phrase
from bundlegate.base.slugs import HEADING_ID
from bundlegate.base.text import (
    FETCH_FROM_LFS,
    LFS_POINTER,
    canonical,
    fingerprint,
    is_lfs_pointer,
)
from bundlegate.compiler.load.body import Heading, outline
from bundlegate.compiler.load.frontmatter import BadFrontmatter, split
from bundlegate.formats.bundle import (
    LOG,
    PLACEHOLDER_OPENING,
    REVIEWED_TEXT,
    Document,
    Frontmatter,
    is_reserved,
    pack,
    pack_frontmatter,
)
from bundlegate.formats.findings import Fault

_PLACEHOLDER = PLACEHOLDER_OPENING.encode()
_FIELD_RULES = ("invalid-field", "invalid-verdict")
_SAVE_AS_UTF8 = "Save it again with the encoding UTF-8."

_READ_ONLY = os.O_RDONLY | getattr(os, "O_BINARY", 0)


def read_document(path: str, on_disk: str, earlier: Document | None = None) -> Document:
    try:
        content = read_markdown(on_disk)
    except OSError as error:
        return _unreadable_document(
            path,
            phrase("The file cannot be read: {why}.", why=error.strerror),
            "Check its permissions.",
        )
    if content is None:
        limit = f"{limits.MARKDOWN_BYTES // limits.MEGABYTE} MB"
        return _unreadable_document(
            path, phrase("The file is past the limit of {limit}.", limit=limit), "Split it."
        )
    if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):  # as Windows PowerShell's `>` writes
        return _unreadable_document(path, "The file is UTF-16, not UTF-8.", _SAVE_AS_UTF8)
    if is_lfs_pointer(content):
        return _unreadable_document(path, LFS_POINTER, FETCH_FROM_LFS)
    return parse_document(path, content, earlier)


def parse_document(path: str, content: bytes, earlier: Document | None = None) -> Document:
    """Parse a markdown file. What is unchanged since `earlier`, an older parse of it, is reused."""
    content = canonical(path, content)
    checksum = fingerprint(content)
    if earlier and earlier.checksum == checksum:
        return earlier  # a checkout touches files that it does not change
    faults: list[Fault] = []
    try:
        content.decode()
    except UnicodeDecodeError as error:
        line_start = content.rfind(b"\n", 0, error.start) + 1
        at = (
            content.count(b"\n", 0, line_start) + 1,
            len(content[line_start : error.start].decode()) + 1,
        )
        faults.append(Fault("unreadable-file", path, *at, "The file is not UTF-8.", _SAVE_AS_UTF8))
        # Read on regardless: its links still lead somewhere, and those files are not at fault.
        content = content.decode(errors="replace").encode()

    frontmatter, block, body_start = Frontmatter(), None, 0
    try:
        block, body_start = split(content)
        if block:
            frontmatter, field_faults = _fields(path, block, content[body_start:], earlier)
            faults += field_faults
    except BadFrontmatter as bad:
        faults.append(Fault(bad.rule, path, *bad.details))

    body_line = content.count(b"\n", 0, body_start) + 1
    if body_start == len(content) and not content.endswith(b"\n"):
        body_line += 1  # the closing dashes end the file
    body = outline(path, content[body_start:], body_line)
    if path.rpartition("/")[2] == LOG:
        faults += _undated_log_headings(path, body.headings)
    if _PLACEHOLDER in content:
        faults += _placeholders(path, content.decode())
    concept_type = "" if is_reserved(path) else frontmatter.type.casefold()
    # In a concept `# Heading` opens a section; elsewhere it is the page's title.
    first_heading = body.heading_texts[0] if body.heading_texts and not concept_type else ""
    targets, attachments = {}, list(body.html_targets)
    is_plain = not (body.spaced_links or body.wikilinks or frontmatter.paths)
    for _, target, fragment, _, _, is_image in body.links:
        if is_image or fragment:
            is_plain = False
        if not is_image:
            targets[intern(target)] = True
        if target[-3:] != ".md":
            attachments.append(target)
    for _, written, _, _ in frontmatter.paths:
        attachments += field_targets(written, path)
    return Document(
        path=intern(path),
        title=frontmatter.title or HEADING_ID.sub("", first_heading) or _name_of(path),
        is_concept=bool(concept_type),
        is_verdict=concept_type == "verdict",
        is_project=concept_type == "project",
        body_line=body_line,
        size=len(content),
        body_size=len(body.body.strip(b"\n")),
        checksum=checksum,
        frontmatter_checksum=fingerprint(block or b""),
        targets=tuple(targets),
        attachments=tuple(attachments),
        has_only_plain_links=is_plain,
        stale_at=frontmatter.stale_at,
        has_template=bool(frontmatter.derived_from),
        packed_frontmatter=pack_frontmatter(frontmatter),
        packed_links=pack(body.links),
        packed_spaced_links=pack(body.spaced_links),
        packed_wikilinks=pack(body.wikilinks),
        packed_fragment_ids=pack((body.heading_texts, body.html_ids)),
        faults=tuple(faults),
    )


def _fields(
    path: str, block: bytes, body: bytes, earlier: Document | None
) -> tuple[Frontmatter, list[Fault]]:
    """Read the frontmatter, or reuse it if it is unchanged, which saves importing PyYAML."""
    if REVIEWED_TEXT.encode() in block:
        earlier = None  # whether its review holds depends on the body
    if earlier and earlier.frontmatter_checksum == fingerprint(block) and not earlier.is_unparsed:
        above_body = (fault for fault in earlier.faults if fault.line < earlier.body_line)
        return earlier.frontmatter, [fault for fault in above_body if fault.rule in _FIELD_RULES]
    return _field_reader()(path, block, body)


@cache
def _field_reader() -> Callable[[str, bytes, bytes], tuple[Frontmatter, list[Fault]]]:
    from bundlegate.compiler.load.fields import read_fields

    return read_fields


def _name_of(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(".md")


def _unreadable_document(path: str, message: str, hint: str) -> Document:
    fault = Fault("unreadable-file", path, 1, 1, message, hint)
    return parse_document(path, b"")._replace(faults=(fault,))


def _placeholders(path: str, text: str) -> Iterator[Fault]:
    for number, line in enumerate(text.split("\n"), 1):
        before, mark, question = line.partition(PLACEHOLDER_OPENING)
        if mark:
            asked = question.partition("}}")[0].strip(": ")[:200]
            message = (
                phrase("A placeholder is not filled in: {asked}", asked=asked)
                if asked
                else "A placeholder is not filled in."
            )
            hint = "Replace it with the answer, by hand or with `bundlegate init` on this folder."
            yield Fault("unfilled-placeholder", path, number, len(before) + 1, message, hint)


def _undated_log_headings(path: str, headings: list[Heading]) -> Iterator[Fault]:
    for heading in headings:
        if heading.level == 2 and not _is_date(HEADING_ID.sub("", heading.text)):
            message = phrase("The log heading '{text}' is not a date.", text=heading.text)
            yield Fault("invalid-field", path, heading.line, 1, message, "Write ## YYYY-MM-DD.")


def _is_date(text: str) -> bool:
    from datetime import date

    try:
        date.fromisoformat(text)
    except ValueError:
        return False
    return bool(re.fullmatch(r"\d{4}-\d\d-\d\d", text))


def read_markdown(on_disk: str) -> bytes | None:
    """Read a file's bytes in fewer system calls than `open` makes. None if it is too large."""
    descriptor = os.open(on_disk, _READ_ONLY)
    try:
        size = os.fstat(descriptor).st_size
        if size > limits.MARKDOWN_BYTES:
            return None
        content = b""
        while len(content) < size and (more := os.read(descriptor, size - len(content))):
            content += more
        return content
    finally:
        os.close(descriptor)
