"""Findings as workflow commands, which GitHub shows on their lines."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from bundlegate.formats.findings import Finding

LONGEST_MESSAGE = 4096

_DATA = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_MESSAGE = str.maketrans(_DATA)
_IN_PROPERTY = str.maketrans(_DATA | {":": "%3A", ",": "%2C"})


def annotations(findings: Iterable[Finding], repository: Path) -> Iterator[str]:
    for finding in errors_first(findings):
        file = path_in(repository, finding.path).as_posix().translate(_IN_PROPERTY)
        place = f"file={file},line={finding.line},col={finding.column},title={finding.rule}"
        message = f"{finding.message}\n{finding.hint}"[:LONGEST_MESSAGE]
        yield f"::{finding.severity} {place}::{message.translate(_IN_MESSAGE)}"


def errors_first(findings: Iterable[Finding]) -> list[Finding]:
    """Sort errors before warnings, since GitHub shows only the first few."""
    return sorted(findings, key=lambda finding: finding.severity != "error")


def path_in(repository: Path, path: str) -> Path:
    """Name a file from the repository's root, which GitHub needs to place a finding."""
    file = Path(path)
    return file.relative_to(repository) if file.is_relative_to(repository) else file


def job_annotation(level: str, message: str) -> str:
    """Write an annotation that belongs to the job, and to no file."""
    return f"::{level} title=bundlegate::{message[:LONGEST_MESSAGE].translate(_IN_MESSAGE)}"
