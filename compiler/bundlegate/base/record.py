"""The base of every JSON format, and the value types they share."""

import re
from decimal import Decimal
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    StringConstraints,
    WithJsonSchema,
    model_validator,
)

from bundlegate.base.json_errors import MisplacedError
from bundlegate.base.numerals import as_json_number
from bundlegate.base.phrases import phrase

LARGEST_EXPONENT = 18


class Record(BaseModel):
    # Validators are built on first use, so a command pays only for the formats it reads.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def to_json(self) -> str:
        return self.model_dump_json(indent=2) + "\n"


class StoredRecord(Record):
    """A record that is written to disk, and that every later version must open.

    A record that gains a field, also deep inside, raises its `format`. The field needs a default.
    """

    format: int = 1

    @model_validator(mode="before")
    @classmethod
    def _is_not_newer(cls, data: Any) -> Any:
        """Refuse a record of a newer format, before its keys can be reported as unknown."""
        version = data.get("format") if isinstance(data, dict) else None
        if (
            isinstance(version, int | Decimal)
            and float(version) > cls.model_fields["format"].default
        ):
            reason = phrase(
                "format {version} is newer than this version reads; upgrade bundlegate",
                version=version,
            )
            raise MisplacedError(reason, "format")
        return data


def to_cents(amount: Decimal) -> Decimal:
    return Decimal(f"{amount:.2f}")


def _not_text(value: object) -> object:
    if isinstance(value, str):
        raise ValueError(
            phrase(
                "must be a number without quotes, such as 1234.5, not the text '{value}'",
                value=value,
            )
        )
    return value


def _in_range(number: Decimal) -> Decimal:
    if number and abs(number.adjusted()) > LARGEST_EXPONENT:
        raise ValueError(
            phrase(
                "must be between 1e-{largest_exponent} and 1e{largest_exponent} in size",
                largest_exponent=LARGEST_EXPONENT,
            )
        )
    return number


def safe_in_file_name(name: str) -> str:
    if not re.fullmatch(r"\w(?:[\w.-]*\w)?", name) or len(name.encode()) > 80:
        raise ValueError(
            phrase(
                "'{name}' is not safe in a file name: use at most 80 letters and digits, "
                "with '-', '_' or '.' between them",
                name=name,
            )
        )
    return name


# A number that bundlegate computed, and one that a person or a model gave.
Figure = Annotated[
    Decimal, PlainSerializer(as_json_number, when_used="json"), WithJsonSchema({"type": "number"})
]
Number = Annotated[Figure, BeforeValidator(_not_text), AfterValidator(_in_range)]
Amount = Annotated[Number, Field(ge=0), WithJsonSchema({"type": "number", "minimum": 0})]
PositiveAmount = Annotated[
    Number, Field(gt=0), WithJsonSchema({"type": "number", "exclusiveMinimum": 0})
]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
SafeName = Annotated[str, AfterValidator(safe_in_file_name)]
