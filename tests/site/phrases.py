"""Finds the English that the site's code and templates ask to have translated."""

import ast
import re

from bundlegate.base import json_errors, text
from bundlegate.site import labels
from tests.support import REPOSITORY

PACKAGE = REPOSITORY / "site" / "bundlegate" / "site"
COMPILER = REPOSITORY / "compiler" / "bundlegate"
LINT_FILES = [
    *("compiler/lint", "compiler/rules/*", "compiler/load/*"),
    *("base/json_*", "base/phrases", "base/record"),
    *("formats/answer_key", "formats/costs", "formats/mandate", "validator/approach_links"),
]
SENTENCE = re.compile(r"[A-Z'x].* .*(?:[.?]|json')")
QUOTED = r"""("(?:[^"\\\n]|\\.)*"|'[^'\n]*')"""


def english_phrases():
    sources = [p for pattern in ("*.py", "*.html") for p in PACKAGE.rglob(pattern)]
    code = "\n".join(source.read_text("utf-8") for source in sorted(sources))
    calls = re.findall(rf"(?:(?<!lang\.)\b_?t\(\s*|\bphrase = ){QUOTED}", code)
    plurals = re.findall(r'"([a-z ]+\|[a-z ]+)"', code)
    tables = [table for name, table in vars(labels).items() if name.isupper()]
    named = (label for table in tables for label in table.values())
    return dict.fromkeys([*map(ast.literal_eval, calls), *plurals, *named])


def lint_phrases():
    """Each template given to `phrase`, and each sentence that a rule or a loader holds."""
    found = [text.LFS_POINTER, text.FETCH_FROM_LFS, *json_errors._MESSAGES.values()]
    for pattern in LINT_FILES:
        for file in sorted(COMPILER.glob(f"{pattern}.py")):
            found += _phrases_in(ast.parse(file.read_text("utf-8")), "compiler/" not in pattern)
    return dict.fromkeys(
        each for each in found if re.search(r"[a-z]{2}", re.sub("{.*?}", "", each))
    )


def _phrases_in(node, may_be_lower_case):
    called = getattr(getattr(node, "func", None), "id", "")
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if is_docstring or called in ("Refusal", "AssertionError", "Field"):
        return
    if called == "phrase" and isinstance(node.args[0], ast.Constant):
        yield node.args[0].value
    if isinstance(node, ast.JoinedStr):
        sentence = "".join(
            part.value if isinstance(part, ast.Constant) else "x" for part in node.values
        )
        assert not SENTENCE.fullmatch(sentence), f"write {ast.unparse(node)} with phrase()"
        return
    words = node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
    if SENTENCE.fullmatch(words) or (may_be_lower_case and re.match(r"(\w+ ){2}\w", words)):
        yield words
    for child in ast.iter_child_nodes(node):
        yield from _phrases_in(child, may_be_lower_case)
