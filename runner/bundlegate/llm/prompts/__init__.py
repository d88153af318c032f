"""Renders prompts from Jinja templates. Those beside this file are what a session appends."""

from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bundlegate.base.phrases import format_number
from bundlegate.base.text import encodable
from bundlegate.llm.chat import Json


class Prompt(NamedTuple):
    """The system message and the user message of one question."""

    stable: str  # the same from call to call, and first, so that a provider can cache it
    task: str

    def messages(self, ending: str = "") -> tuple[Json, ...]:
        task = f"{self.task}\n\n{ending}".strip()
        return {"role": "system", "content": self.stable}, {"role": "user", "content": task}


class Templates:
    """The prompt templates in one folder."""

    def __init__(self, folder: Path) -> None:
        self._environment = Environment(
            loader=FileSystemLoader(folder),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )
        self._environment.filters["plain"] = format_number

    def prompt(self, name: str, /, **values: object) -> Prompt:
        """Render a template that has the blocks `stable` and `task`."""
        template = self._environment.get_template(f"{name}.jinja")
        blocks = (template.blocks[block](template.new_context(values)) for block in Prompt._fields)
        return Prompt(*(_sendable("".join(block)) for block in blocks))

    def render(self, name: str, /, **values: object) -> str:
        """Render a whole template as one text."""
        return _sendable(self._environment.get_template(f"{name}.jinja").render(values))


def _sendable(text: str) -> str:
    return encodable(text.strip())


SESSION_TEMPLATES = Templates(Path(__file__).parent)
