"""Reads and decodes source files, and refuses those that are past the size limits."""

import codecs
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from bundlegate.base import limits
from bundlegate.base.errors import Refusal


def read_source(path: Path) -> bytes:
    if path.exists() and not path.is_file():
        raise Refusal(f"{path} is not a file")
    check_size(str(path), path.stat().st_size)
    return path.read_bytes()


def check_size(name: str, size: int) -> None:
    if size > limits.SOURCE_BYTES:
        raise Refusal(f"{name} is past the limit of {limits.SOURCE_BYTES // limits.MEGABYTE} MB")


def decode(name: str, content: bytes) -> str:
    """Decode text as Excel and Notepad save it: in UTF-8, UTF-16 or Windows-1252."""
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ("utf-16",) if is_utf16 else ("utf-8-sig", "cp1252"):
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
    raise Refusal(f"{name} is not text in UTF-8, UTF-16 or Windows-1252; save it again as UTF-8")


def open_office_file(name: str, content: bytes) -> ZipFile:
    try:
        archive = ZipFile(BytesIO(content))
    except BadZipFile:
        raise Refusal(
            f"{name} cannot be opened: it is damaged, has a password or is in an older format."
            " Save it again from Excel or Word, without a password"
        ) from None
    if sum(member.file_size for member in archive.infolist()) > limits.SOURCE_UNPACKED_BYTES:
        limit = limits.SOURCE_UNPACKED_BYTES // limits.MEGABYTE
        raise Refusal(f"{name} is past the limit of {limit} MB unpacked")
    return archive
