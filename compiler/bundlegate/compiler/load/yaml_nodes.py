"""Parses frontmatter into YAML nodes, and reads typed values from them.

Nodes are never turned into Python objects by PyYAML: they keep their positions and repeated keys,
and `no`, `12.10` and `2024` stay the text that was written.
"""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from bundlegate.base import limits
from bundlegate.base.phrases import join_with_and, phrase
from bundlegate.compiler.load.frontmatter import BadFrontmatter
from bundlegate.formats.findings import Fault

_KEY_AND_VALUE = re.compile(r"\s*(?:- +)?([\w-]+): +(\S.*)")
FIRST_LINE = 2  # of the YAML, under the opening dashes

_NULLS = frozenset(("", "~", "null", "Null", "NULL"))
_TIMESTAMP = re.compile(
    r"\d{4}-\d\d-\d\d(?:[Tt ]\d\d:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[Zz]|[+-]\d\d(?::?\d\d)?)?)?"
)
_ACTOR = re.compile(r"[^\s:/]+[:/]\S.*")


class _UntaggedLoader(yaml.CBaseLoader):
    def resolve(self, kind: object, value: object, implicit: object) -> str:
        """Give no node a tag: nothing here reads one, and working them out is slow."""
        return ""


def compose(block: bytes) -> dict[str, tuple[Node, Node]]:
    """Parse a frontmatter block. Returns the key node and value node of each top-level key."""
    if len(block) > limits.FRONTMATTER_BYTES:
        raise _past_limit(1, f"{limits.FRONTMATTER_BYTES // limits.MEGABYTE} MB")
    try:
        root = yaml.compose(block, _UntaggedLoader)
    except yaml.YAMLError as error:
        raise _syntax_error(error, block) from None
    if root is None:
        return {}
    if not isinstance(root, MappingNode):
        hint = "Write one 'key: value' on each line, with a space after the colon."
        raise BadFrontmatter(*position(root), "The frontmatter is not a mapping.", hint)
    _count_values(root, 1, limits.YAML_VALUES)
    return {key.value: (key, value) for key, value in root.value if type(key) is ScalarNode}


def position(node: Node) -> tuple[int, int]:
    return node.start_mark.line + FIRST_LINE, node.start_mark.column + 1


def _count_values(node: Node, depth: int, allowance: int) -> int:
    """Check a collection for repeated keys and against the limits. Returns the allowance left."""
    if depth > limits.YAML_DEPTH:
        raise _past_limit(
            position(node)[0],
            phrase("{yaml_depth} levels of nesting", yaml_depth=limits.YAML_DEPTH),
        )
    allowance -= len(node.value)
    children = node.value
    if type(node) is MappingNode:
        _check_keys(node)
        children = [value for _, value in children]
    for child in children:
        if type(child) is not ScalarNode:
            allowance = _count_values(child, depth + 1, allowance)
        else:
            allowance -= len(child.value) // limits.YAML_CHARACTERS_PER_VALUE
    if allowance < 0:
        raise _past_limit(
            position(node)[0],
            phrase("{yaml_values} values, aliases expanded", yaml_values=limits.YAML_VALUES),
        )
    return allowance


def _check_keys(mapping: Node) -> None:
    seen: dict[str, Node] = {}
    for key, _ in mapping.value:
        if type(key) is not ScalarNode:
            continue
        if key.value in seen:
            first_line, _ = position(seen[key.value])
            message = phrase(
                "The key '{value}' is repeated; it also stands on line {first_line}.",
                value=key.value,
                first_line=first_line,
            )
            raise BadFrontmatter(*position(key), message, "Keep one of them.")
        seen[key.value] = key


def _past_limit(line: int, limit: str) -> BadFrontmatter:
    message = phrase("The frontmatter is past the limit of {limit}.", limit=limit)
    return BadFrontmatter(line, 1, message, "Move the data to the body.", "unreadable-file")


def with_quotes(line: str) -> str | None:
    """A `key: value` line with its value in quotes. None if it has no plain value."""
    pair = _KEY_AND_VALUE.fullmatch(line)
    if not pair or pair[2][0] in "\"'[{":
        return None
    value = pair[2].rstrip().replace("\\", "\\\\").replace('"', '\\"')
    return f'{line[: pair.start(2)]}"{value}"'


def _syntax_error(error: yaml.YAMLError, block: bytes) -> BadFrontmatter:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        line = block.count(b"\n", 0, getattr(error, "position", 0)) + FIRST_LINE
        return BadFrontmatter(line, 1, "The frontmatter holds a control character.", "Remove it.")
    problem, mark = error.problem or "", error.problem_mark
    # An unclosed quote or bracket is noticed lines later, but is mended where it opens.
    if error.context_mark and re.search("quoted|flow|simple key", error.context or ""):
        mark = error.context_mark
    if "nesting depth" in problem:
        return _past_limit(
            mark.line + FIRST_LINE,
            phrase("{yaml_depth} levels of nesting", yaml_depth=limits.YAML_DEPTH),
        )
    lines = block.decode().split("\n")
    written = lines[min(mark.line, len(lines) - 1)]
    hint = "Write 'key: value', indent with spaces, and close every quote and bracket."
    if written.lstrip(" ").startswith("\t"):
        hint = "Indent with spaces; YAML allows no tabs there."
    elif quoted := with_quotes(written):
        hint = phrase("Put the value in quotes: {quoted}", quoted=quoted.strip())
    message = phrase("The frontmatter is not valid YAML: {problem}.", problem=problem)
    return BadFrontmatter(mark.line + FIRST_LINE, mark.column + 1, message, hint)


def is_null(node: Node) -> bool:
    return type(node) is ScalarNode and not node.style and node.value in _NULLS


class FieldReader:
    """Reads values from nodes. One of the wrong shape is noted in `faults` and read as absent."""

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
        self.report(
            node,
            phrase("'{name}' must be text, not a list or mapping.", name=name),
            "Put it in quotes.",
        )
        return ""

    def line(self, node: Node | None, name: str) -> str:
        """Text that has to fit on one line, such as a title."""
        text = self.text(node, name)
        return " ".join(text.split()) if "\n" in text else text

    def texts(self, node: Node | None, name: str) -> tuple[str, ...]:
        return tuple(text for item in self.items(node) if (text := self.line(item, name)))

    def items(self, node: Node | None) -> list[Node]:
        """The items of a list. A single value counts as a list of one."""
        if node is None or is_null(node):
            return []
        return node.value if type(node) is SequenceNode else [node]

    def mappings(
        self, node: Node | None, name: str, required: tuple[str, ...]
    ) -> Iterator[Mapping[str, Node]]:
        shape = ", ".join(f"{key}: …" for key in required)
        for item in self.items(node):
            if type(item) is not MappingNode:
                self.report(
                    item,
                    phrase("'{name}' must be a mapping.", name=name),
                    phrase("Write it as {{{shape}}}.", shape=shape),
                )
                continue
            keys = {
                key.value: value
                for key, value in item.value
                if type(key) is ScalarNode and not is_null(value)
            }
            if missing := [key for key in required if key not in keys]:
                message = phrase(
                    "'{name}' lacks '{missing}'.", name=name, missing=join_with_and(missing)
                )
                self.report(item, message, phrase("Write it as {{{shape}}}.", shape=shape))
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
        self.report(node, phrase("'{name}' is not a date: '{text}'.", name=name, text=text), hint)
        return None

    def actor(self, node: Node | None, name: str) -> str:
        text = self.text(node, name)
        if node and text and not _ACTOR.fullmatch(text):
            hint = "Write human:<id>, team:<id>, process:<id> or <tool>/<version>."
            self.report(
                node, phrase("'{name}' is not an actor: '{text}'.", name=name, text=text), hint
            )
        return text
