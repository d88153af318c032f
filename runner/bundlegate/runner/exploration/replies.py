"""What each role answers. A model writes the fields in this order."""

from typing import Annotated

from pydantic import Field

from bundlegate.base.record import Record, Text
from bundlegate.formats.exploration import Standing


class Plan(Record):
    steps: Annotated[tuple[Text, ...], Field(min_length=1)]


class Idea(Record):
    label: Text
    description: str = ""
    citations: tuple[str, ...] = ()
    affected_codes: tuple[str, ...] = ()
    measure_type: str = ""


class Ideas(Record):
    approaches: tuple[Idea, ...]
    still_missing: str = ""


class Finding(Record):
    id: str
    reason: str = ""
    concept: str = ""
    quote: str = ""
    outcome: Standing


class Findings(Record):
    findings: tuple[Finding, ...]
