"""Typed values from YAML nodes. A value of the wrong shape is reported and read as absent."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from bundlegate.compiler.load.nodes import position
from bundlegate.formats.findings import Fault

_NULLS = frozenset(("", "~", "null", "Null", "NULL"))
_TIMESTAMP = re.compile(
    r"\d{4}-\d\d-\d\d(?:[Tt ]\d\d:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[Zz]|[+-]\d\d(?::?\d\d)?)?)?"
)
_ACTOR = re.compile(r"[^\s:/]+[:/]\S.*")


def is_null(node: Node) -> bool:
    return type(node) is ScalarNode and not node.style and node.value in _NULLS


class Values:
    """Reads one file's nodes, and gathers what is wrong with them under one rule."""

    def __init__(self, path: str, rule: str) -> None:
        self._path, self._rule = path, rule
        self.faults: list[Fault] = []

    def report(self, node: Node, message: str, hint: str) -> None:
        self.faults.append(Fault(self._rule, self._path, *position(node), message, hint))

    def text(self, node: Node | None, name: str) -> str:
        if node is None or is_null(node):
            return ""
        if type(node) is ScalarNode:
            text: str = node.value
            return text.strip()
        self.report(node, f"'{name}' must be text, not a list or mapping.", "Put it in quotes.")
        return ""

    def line(self, node: Node | None, name: str) -> str:
        """Text that has to fit on one line, such as a title."""
        text = self.text(node, name)
        return " ".join(text.split()) if "\n" in text else text

    def texts(self, node: Node | None, name: str) -> tuple[str, ...]:
        return tuple(text for item in self.items(node) if (text := self.line(item, name)))

    def items(self, node: Node | None) -> list[Node]:
        """One item where a list is expected is a list of one."""
        if node is None or is_null(node):
            return []
        return node.value if type(node) is SequenceNode else [node]

    def mappings(
        self, node: Node | None, name: str, required: tuple[str, ...]
    ) -> Iterator[Mapping[str, Node]]:
        shape = ", ".join(f"{key}: …" for key in required)
        for item in self.items(node):
            if type(item) is not MappingNode:
                self.report(item, f"'{name}' must be a mapping.", f"Write it as {{{shape}}}.")
                continue
            keys = {
                key.value: value
                for key, value in item.value
                if type(key) is ScalarNode and not is_null(value)
            }
            if missing := [key for key in required if key not in keys]:
                message = f"'{name}' lacks '{' and '.join(missing)}'."
                self.report(item, message, f"Write it as {{{shape}}}.")
            yield keys

    def moment(self, node: Node | None, name: str) -> float | None:
        """A date or timestamp in POSIX time. One without a zone is in UTC."""
        text = self.text(node, name)
        if node is None or not text:
            return None
        try:
            if _TIMESTAMP.fullmatch(text):
                moment = datetime.fromisoformat(
                    text[:11].upper() + text[11:].upper().replace(" ", "")
                )
                return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        except ValueError:
            pass
        hint = "Write a real date as 2026-06-30, or a time as 2026-06-30T14:00:00Z."
        self.report(node, f"'{name}' is not a date: '{text}'.", hint)
        return None

    def actor(self, node: Node | None, name: str) -> str:
        text = self.text(node, name)
        if node and text and not _ACTOR.fullmatch(text):
            hint = "Write human:<id>, team:<id>, process:<id> or <tool>/<version>."
            self.report(node, f"'{name}' is not an actor: '{text}'.", hint)
        return text
