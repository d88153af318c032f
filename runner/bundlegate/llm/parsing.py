"""Parses the JSON in a model's reply into a record."""

import re
from typing import TypeVar

from pydantic_core import PydanticSerializationError

from bundlegate.base.json_file import InvalidJson, Problem, parse_json
from bundlegate.base.phrases import join_names
from bundlegate.base.record import Record
from bundlegate.llm.chat import Reply, Unparsable, excerpt

R = TypeVar("R", bound=Record)

_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


def without_thinking(text: str) -> str:
    """Remove a leading `<think>` block. Some servers send only its closing tag."""
    text = text.strip()
    return text if text.startswith("{") else text.split("</think>", 1)[-1].strip()


def parse_reply(reply: Reply, shape: type[R]) -> R:
    """Parse a reply that is one JSON object, or raise Unparsable.

    JSON inside prose is refused, since it may be a draft that the model went on to discard.
    """
    if reply.truncated:
        raise Unparsable("it was cut off at the output cap")
    if reply.calls:
        raise Unparsable("it calls a tool where an answer was asked for")
    text = without_thinking(reply.text)
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1].strip()
    if not text.startswith("{"):
        raise Unparsable("it is not a JSON object" if text else "it is empty")
    try:
        answer = parse_json("the reply", text.encode(), shape).value
        answer.to_json()
    except InvalidJson as error:
        raise Unparsable(join_names(map(_about_reply, error.problems), most=3)) from None
    except (PydanticSerializationError, UnicodeError):
        raise Unparsable("it holds a character that is not valid Unicode") from None
    return answer


def _about_reply(problem: Problem) -> str:
    return excerpt(re.sub("^the file", "it", problem.message))
