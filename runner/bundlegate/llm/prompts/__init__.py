"""The prompts, as Jinja templates beside this file."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bundlegate.base.phrases import format_number
from bundlegate.llm.chat import Json


class Prompt(NamedTuple):
    stable: str  # the same from call to call, and first, so that a provider can cache it
    task: str

    def messages(self, ending: str = "") -> tuple[Json, ...]:
        task = f"{self.task}\n\n{ending}".strip()
        return {"role": "system", "content": self.stable}, {"role": "user", "content": task}


def prompt(name: str, /, **values: object) -> Prompt:
    """From a template with the blocks `stable` and `task`."""
    template = _templates().get_template(f"{name}.jinja")
    blocks = (template.blocks[block](template.new_context(values)) for block in Prompt._fields)
    return Prompt(*(_sendable("".join(block)) for block in blocks))


def render(name: str, /, **values: object) -> str:
    return _sendable(_templates().get_template(f"{name}.jinja").render(values))


def _sendable(text: str) -> str:
    return text.strip().encode(errors="replace").decode()


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters["plain"] = format_number
    return environment
