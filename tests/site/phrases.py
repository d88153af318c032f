"""Finds the English that the site's code and templates ask to have translated."""

import ast
import re

from bundlegate.site import labels
from tests.support import REPOSITORY

PACKAGE = REPOSITORY / "site" / "bundlegate" / "site"
QUOTED = r"""("(?:[^"\\\n]|\\.)*"|'[^'\n]*')"""


def english_phrases():
    sources = [p for pattern in ("*.py", "*.html") for p in PACKAGE.rglob(pattern)]
    text = "\n".join(source.read_text("utf-8") for source in sorted(sources))
    calls = re.findall(rf"(?:(?<!lang\.)\b_?t\(\s*|\bphrase = ){QUOTED}", text)
    plurals = re.findall(r'"([a-z ]+\|[a-z ]+)"', text)
    tables = [table for name, table in vars(labels).items() if name.isupper()]
    named = (label for table in tables for label in table.values())
    return dict.fromkeys([*map(ast.literal_eval, calls), *plurals, *named])
