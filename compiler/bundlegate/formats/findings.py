"""What lint reports."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning"]


class Fault(NamedTuple):
    """What a rule found, at a path inside its bundle or set, before it is given a severity."""

    rule: str
    path: str
    line: int
    column: int
    message: str
    hint: str


class Finding(NamedTuple):
    """A fault with its severity, at a path that the user can open."""

    rule: str
    severity: Severity
    path: str
    line: int
    column: int
    message: str
    hint: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}: {self.rule}: {self.message}"
