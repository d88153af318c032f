"""Each rule's page: what it finds, why that matters, and a bad and a good example.

The pages are the markdown files beside this one. The tests lint their examples.
"""

from importlib.resources import files

from bundlegate.compiler.rules.catalogue import FIXED, LEVELS, Level

_LEVELS: dict[Level, str] = {
    "error": "error",
    "warning": "warning",
    "project": "error in a project bundle, else a warning",
    "bundle": "error in a bundle, warning in a context set",
}
_PREFACE = """\
# Rules

`bundlegate explain RULE` prints one rule, and `bundlegate explain --all` prints this page.
[Settings](settings.md) change a rule's level, except where it is fixed.

The examples show only the files that matter, from a repository with the project bundle
`bundles/office`, the reference bundle `bundles/standard` (id `standard-2024`) and the context set
`contexts/tunnel`.
"""


def summary(rule: str) -> str:
    return _text(rule).partition("\n")[0]


def page(rule: str) -> str:
    details = _text(rule).partition("\n")[2]
    return f"## {rule}\n\n{summary(rule)}\n\nLevel: {_level(rule)}.\n{details}"


def reference() -> str:
    rows = "".join(f"| [{rule}](#{rule}) | {_level(rule)} | {summary(rule)} |\n" for rule in LEVELS)
    table = f"| Rule | Level | Fires when |\n|---|---|---|\n{rows}"
    return "\n".join((_PREFACE, table, *map(page, LEVELS)))


def _level(rule: str) -> str:
    return _LEVELS[LEVELS[rule]] + " (fixed)" * (rule in FIXED)


def _text(rule: str) -> str:
    return files(__name__).joinpath(f"{rule}.md").read_text(encoding="utf-8")
