"""Helpers for text: line endings, positions, fingerprints and size in tokens."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable
from importlib.util import source_hash
from pathlib import PurePath

# Measured on Norwegian markdown with the o200k tokenizer; English needs fewer tokens.
BYTES_PER_TOKEN = 3.3
LFS_POINTER = "This is a Git LFS pointer, and not the file itself."
FETCH_FROM_LFS = "Run `git lfs pull`; in a workflow, give actions/checkout `lfs: true`."


def canonical(path: str, content: bytes) -> bytes:
    """A file's content without a BOM and with LF line endings. Binary files stay as they are."""
    if path.endswith(".md"):
        content = content.removeprefix(BOM_UTF8)
        if b"\r" in content:
            return content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return content
    # Like git, call a file binary if it holds a NUL. A PDF may hold none, yet counts its bytes.
    if b"\0" in content or content.startswith(b"%PDF"):
        return content
    return content.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")


def fingerprint(content: bytes) -> bytes:
    """A quick hash that shows whether a file has changed. It avoids hashlib, which is slow to
    import.
    """
    return source_hash(content)


def encodable(text: str) -> str:
    """Replace each half of a character, which UTF-8 cannot encode, with a question mark.

    JSON and YAML escapes, file names and command lines can all hold such halves.
    """
    return text if text.isascii() else text.encode(errors="replace").decode()


def is_lfs_pointer(content: bytes) -> bool:
    """Whether this is the small stub that a checkout without Git LFS leaves in a file's place."""
    return content.startswith(b"version https://git-lfs.github.com/spec/")


def from_line(text: str, line: int) -> str:
    """The text from a line on. Lines count from 1."""
    parts = text.split("\n", line - 1)
    return parts[-1] if len(parts) == line else ""


def spliced(content: bytes, replacements: Iterable[tuple[int, int, bytes]]) -> bytes:
    """Replace each span, given by its start and end. The spans must not overlap."""
    pieces, kept_from = [], 0
    for start, end, new in sorted(replacements):
        pieces += [content[kept_from:start], new]
        kept_from = end
    return b"".join((*pieces, content[kept_from:]))


def position_at(text: str, offset: int) -> tuple[int, int]:
    """The line and column of a character, both counted from 1."""
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)


def estimate_tokens(size_in_bytes: int) -> int:
    return round(size_in_bytes / BYTES_PER_TOKEN)


def in_fence(text: str, language: str = "") -> str:
    """Wrap text in a code block whose fence is too long for the text to close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def without_folder(text: str, folder: PurePath) -> str:
    """Write each path under an absolute folder from that folder, and the folder itself as `.`."""
    if folder == folder.parent or folder.name not in text:
        return text
    spellings = "|".join(map(re.escape, {str(folder), folder.as_posix()}))
    whole_name = rf"(?<![\w./-])(?:{spellings})(?:([/\\])|(?![\w-]|\.\w))"
    return re.sub(whole_name, lambda match: "" if match[1] else ".", text)
