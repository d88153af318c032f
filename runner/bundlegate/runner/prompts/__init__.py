"""The prompt of every role, as Jinja templates beside this file."""

import json
import tomllib
from functools import cache
from pathlib import Path

from bundlegate.llm.prompts import Example, Templates

_FOLDER = Path(__file__).parent

prompt = Templates(_FOLDER).prompt


@cache
def line_examples() -> tuple[Example, ...]:
    """Solved tasks for `line-proposer`, laid out as `approach.jinja` lays out a real one."""
    examples = tomllib.loads((_FOLDER / "examples.toml").read_text("utf-8"))["examples"]
    return tuple(_example(f"x{number}.md", **each) for number, each in enumerate(examples, 1))


def _example(path: str, source: str, line: str, measure: str, saved: str, **rest: str) -> Example:
    return Example(
        f"Source {path}: {source}\nCost line: {line}\nMeasure: {measure}",
        json.dumps({"saved": saved, "citations": [path], **rest}, ensure_ascii=False),
    )
