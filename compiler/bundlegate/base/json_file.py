"""JSON that people type: exact decimals, no repeated keys, and a position for every problem."""

import json
import os
import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import ValidationError

from bundlegate.base import limits
from bundlegate.base.errors import Refusal
from bundlegate.base.json_errors import Location, Positions, explain, locations
from bundlegate.base.phrases import phrase
from bundlegate.base.record import Record
from bundlegate.base.text import position_at

R = TypeVar("R", bound=Record)

_ESCAPE = re.compile(r"(?i)\\(?:\\|ud[89ab]..\\ud[c-f]..|(?P<half>ud[89a-f]..))")


class Problem(NamedTuple):
    line: int
    column: int
    message: str


class InvalidJson(Refusal):
    def __init__(self, name: str, problems: list[Problem]) -> None:
        super().__init__(
            "\n".join(f"{name}, line {problem.line}: {problem.message}" for problem in problems)
        )
        self.problems = problems


@dataclass(frozen=True)
class JsonFile(Generic[R]):
    value: R
    text: str

    def position(self, *location: str | int) -> tuple[int, int]:
        """The line and column of a value, such as `position("items", "EL", "quantity")`."""
        return self._positions.of(location)

    @cached_property
    def _positions(self) -> Positions:
        return Positions(self.text)


def read_json(path: Path, model: type[R]) -> JsonFile[R]:
    with path.open("rb") as file:
        return parse_json(str(path), file.read(limits.JSON_BYTES + 1), model)


def read_stored(path: Path, model: type[R]) -> R:
    """Read a record that bundlegate wrote, in half the time that typed JSON takes."""
    with open(path, "rb", buffering=0) as file:
        content = file.read(min(os.fstat(file.fileno()).st_size, limits.JSON_BYTES + 1))
    try:
        return model.model_validate_json(content)
    except ValidationError:  # the slower reader says what is wrong, and accepts a byte order mark
        return parse_json(str(path), content, model).value


def parse_json(name: str, content: bytes, model: type[R]) -> JsonFile[R]:
    """Parse JSON into a model, or raise InvalidJson with every problem that was found."""
    text = _decode(name, content)
    data = _load(name, text)
    _refuse_half_characters(name, text)
    if isinstance(data, dict):
        data.pop("$schema", None)  # tells an editor how to check the file
    try:
        return JsonFile(model.model_validate(data), text)
    except ValidationError as error:
        positions = Positions(text)
        problems = [Problem(*positions.of(at), why) for at, why in explain(error, model)]
        raise InvalidJson(name, sorted(problems)) from None


def _decode(name: str, content: bytes) -> str:
    if len(content) > limits.JSON_BYTES:
        reason = phrase(
            "the file is past the limit of {size} MB", size=limits.JSON_BYTES // limits.MEGABYTE
        )
        raise InvalidJson(name, [Problem(1, 1, reason)])
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InvalidJson(name, [Problem(line, 1, "the file is not saved as UTF-8")]) from None


def _load(name: str, text: str) -> Any:
    try:
        return json.loads(
            text,
            parse_float=Decimal,
            parse_int=Decimal,
            parse_constant=Decimal,
            object_pairs_hook=_without_repeats,
        )
    except json.JSONDecodeError as error:
        problem = Problem(error.lineno, error.colno, _syntax_message(error))
    except _RepeatedKey:
        problem = _first_repeat(text)
    except (RecursionError, ArithmeticError):
        problem = Problem(1, 1, "a value is nested too deeply or too large to read")
    raise InvalidJson(name, [problem])


def _refuse_half_characters(name: str, text: str) -> None:
    """Refuse an escape that spells half of a character, which UTF-8 cannot encode."""
    for escape in _ESCAPE.finditer(text):
        if escape["half"]:
            message = phrase("{escape} is only half of a character", escape=escape[0])
            raise InvalidJson(name, [Problem(*position_at(text, escape.start()), message)])


def _syntax_message(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not error.doc.strip():
        return "the file is empty"
    if re.search(r"\d,$", before) and after[:1].isdigit():
        return "JSON numbers take a decimal point and no thousands separator: write 1234.5"
    if before[-1:].isdigit() and after.lstrip("\u00a0\u202f")[:1].isdigit():
        return "JSON numbers take no spaces: write 1234.5"
    if re.match(r",\s*[}\]]", before[-1:] + after) or re.match(r",\s*[}\]]", after):
        return "JSON allows no comma before a closing bracket"
    if after.startswith(("//", "/*", "#")):
        return "JSON allows no comments"
    if after.startswith(tuple("'“”«‘’")):
        return 'JSON text stands in straight double quotes: "like this"'
    why = error.msg[0].lower() + error.msg[1:]
    return phrase("not valid JSON: {why}", why=why)


class _RepeatedKey(Exception):
    pass


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise _RepeatedKey
    return mapping


def _first_repeat(text: str) -> Problem:
    seen: dict[Location, int] = {}
    for location, offset in locations(text):
        if location in seen:
            first_line, _ = position_at(text, seen[location])
            message = phrase(
                "the key '{location}' is repeated; it also stands on line {first_line}",
                location=location[-1],
                first_line=first_line,
            )
            return Problem(*position_at(text, offset), message)
        seen[location] = offset
    raise AssertionError("the JSON parser saw a repeated key")
