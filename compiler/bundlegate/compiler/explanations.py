"""The text of `bundlegate explain`: one rule's page, or the reference of them all."""

from bundlegate.compiler.rules.catalogue import RULES

_PREFACE = """\
# Rules

`bundlegate explain RULE` prints one rule, and `bundlegate explain --all` prints this page.
[Settings](settings.md) change a rule's level, except where it is fixed.

The examples show only the files that matter, from a repository with the project bundle
`bundles/office`, the reference bundle `bundles/standard` (id `standard-2024`) and the context set
`contexts/tunnel`.
"""


def summary(rule: str) -> str:
    return RULES[rule].summary


def page(rule: str) -> str:
    return RULES[rule].page


def reference() -> str:
    rows = (f"| [{name}](#{name}) | {it.level} | {it.summary} |\n" for name, it in RULES.items())
    table = f"| Rule | Level | Fires when |\n|---|---|---|\n{''.join(rows)}"
    return "\n".join((_PREFACE, table, *map(page, RULES)))
