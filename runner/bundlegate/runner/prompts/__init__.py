"""The prompt of every role, as Jinja templates beside this file, and their solved examples."""

import json
import tomllib
from functools import cache
from pathlib import Path

from bundlegate.formats.replies import UNKNOWN
from bundlegate.llm.prompts import Example, Templates

_FOLDER = Path(__file__).parent

prompt = Templates(_FOLDER).prompt


@cache
def proposer_examples() -> tuple[Example, ...]:
    """Laid out as `line-proposer.jinja` lays out a real task."""

    def example(path: str, source: str, line: str, measure: str, **answer: str) -> Example:
        task = f"Source {path}: {source}\nCost line: {line}\nMeasure: {measure}"
        reply = {"saved": answer["saved"], "citations": [path], **answer}
        if answer["saved"] != UNKNOWN:
            reply["rationale"] = ""
        return Example(task, json.dumps(reply, ensure_ascii=False))

    return tuple(example(f"x{n}.md", **each) for n, each in enumerate(_read("proposer"), 1))


@cache
def checker_examples() -> tuple[Example, ...]:
    """Laid out as `checker.jinja` lays out a real task."""

    def example(source: str, measure: str, formula: str, **answer: str) -> Example:
        task = f"Source: {source}\nMeasure: {measure}\nSaved: {formula}"
        return Example(task, json.dumps(answer, ensure_ascii=False))

    return tuple(example(**each) for each in _read("checker"))


def _read(role: str) -> list[dict[str, str]]:
    text = (_FOLDER / f"{role}-examples.toml").read_text("utf-8")
    return list(tomllib.loads(text)["examples"])
