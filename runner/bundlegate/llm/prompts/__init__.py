"""Renders prompts from Jinja templates. Those beside this file are what a session appends."""

from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bundlegate.base.phrases import format_number
from bundlegate.base.text import encodable
from bundlegate.llm.chat import Json


class Example(NamedTuple):
    """A solved task, which the model is shown as an earlier turn."""

    task: str
    answer: str


class Prompt(NamedTuple):
    """The messages of one question."""

    stable: str  # the same from call to call, and first, so that a provider can cache it
    task: str
    examples: tuple[Example, ...] = ()

    def messages(self, ending: str = "", opening: str = "") -> tuple[Json, ...]:
        """The chat messages, with `opening` before the task and `ending` after it."""
        turns = [("system", self.stable)]
        for example in self.examples:
            turns += [("user", example.task), ("assistant", example.answer)]
        turns.append(("user", f"{opening}\n\n{self.task}\n\n{ending}".strip()))
        return tuple({"role": role, "content": content} for role, content in turns)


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
        stable, task = (
            _sendable("".join(template.blocks[block](template.new_context(values))))
            for block in ("stable", "task")
        )
        return Prompt(stable, task)

    def render(self, name: str, /, **values: object) -> str:
        """Render a whole template as one text."""
        return _sendable(self._environment.get_template(f"{name}.jinja").render(values))


def _sendable(text: str) -> str:
    return encodable(text.strip())


SESSION_TEMPLATES = Templates(Path(__file__).parent)
