"""Lists the documents in the files and folders that were named."""

import os
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from bundlegate.authoring.source_file import read_source
from bundlegate.authoring.tables import delimited, workbook
from bundlegate.base.errors import Refusal
from bundlegate.compiler import markup

SUFFIXES = (".docx", ".pdf", *workbook.SUFFIXES, *delimited.SUFFIXES, ".txt", ".md", ".markdown")


class InputFile(NamedTuple):
    name: str  # its file name, or its path inside the folder that was named
    path: Path
    location: str  # as `location_of` gives it
    folder: str  # the name of the folder that was named, or that holds a file that was
    sha256: str  # empty if it is skipped
    why_skipped: str


def list_inputs(paths: Sequence[Path], bundle: Path) -> list[InputFile]:
    found: dict[str, InputFile] = {}
    for path in paths:
        if not path.exists():
            raise Refusal(f"{path} does not exist")
        if path.resolve() == bundle.resolve():
            raise Refusal(f"{path} is the bundle itself; name the documents to put into it")
        top = path if path.is_dir() else path.parent
        top_location = location_of(top, bundle)
        for file in _walk(path, bundle) if path.is_dir() else [path]:
            name = _as_text(file.relative_to(top).as_posix())
            location = f"{top_location}/{name}".removeprefix("./")
            if location not in found:
                why = _why_skipped(file, is_named=file == path)
                digest = "" if why else sha256(read_source(file)).hexdigest()
                folder = _as_text(top.resolve().name)
                found[location] = InputFile(name, file, location, folder, digest, why)
    return list(found.values())


def location_of(folder: Path, bundle: Path) -> str:
    """The way from the bundle to a folder, which is the same in every clone of a repository."""
    try:
        return _as_text(Path(os.path.relpath(folder.resolve(), bundle.resolve())).as_posix())
    except ValueError:  # it is on another drive
        return _as_text(folder.resolve().as_posix())


def _as_text(path: str) -> str:
    return normalize("NFC", markup.clean(path))


def _walk(top: Path, bundle: Path) -> Iterator[Path]:
    waiting, real_bundle = [top], bundle.resolve()
    while waiting:
        for path in sorted(waiting.pop().iterdir()):
            if path.name.startswith(".") or (path.is_dir() and path.resolve() == real_bundle):
                continue
            if path.is_dir() and not path.is_symlink():
                waiting.append(path)
            else:
                yield path


def _why_skipped(file: Path, is_named: bool) -> str:
    if file.is_symlink() and not is_named:
        return "it is a symlink; name it to have it read"
    if file.name.startswith("~$"):
        return "it is Office's lock on an open file"
    if file.suffix.lower() not in SUFFIXES:
        return "save it as DOCX, PDF, XLSX, CSV, markdown or text"
    return ""
