"""Every rule with its default level, read from the markdown page beside the module that checks it.

To add a rule, yield its faults from a check and give it a section on that module's page. The tests
lint each section's bad and good example.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from bundlegate.formats.bundle import Kind
from bundlegate.formats.findings import Severity

Subject = Kind | Literal["context-set"]

_PAGES = (
    "concepts",
    "links",
    "files",
    "numbers",
    "mandates",
    "references",
    "context_sets",
    "answer_key",
)
# Each level as a page words it, with where it is an error.
_ERROR_IN: dict[str, tuple[Subject, ...]] = {
    "error": ("project", "reference", "context-set"),
    "warning": (),
    # OKF forbids rejecting an ordinary bundle for these.
    "error in a project bundle, else a warning": ("project", "context-set"),
    "error in a bundle, warning in a context set": ("project", "reference"),
}
_FIXED = " (fixed)"
_HEADING = re.compile(r"## ([a-z-]+)\n\n(.+)\n\nLevel: (.+)\.\n")


class Rule(NamedTuple):
    summary: str
    level: str
    page: str


def _read_rules() -> Iterator[tuple[str, Rule]]:
    for name in _PAGES:
        text = Path(__file__).with_name(f"{name}.md").read_text(encoding="utf-8")
        starts = [*_HEADING.finditer(text)]
        ends = [*(heading.start() - 1 for heading in starts[1:]), len(text)]
        for heading, end in zip(starts, ends, strict=True):
            yield heading[1], Rule(heading[2], heading[3], text[heading.start() : end])


RULES = dict(_read_rules())
LEVELS = {name: rule.level.removesuffix(_FIXED) for name, rule in RULES.items()}
# No setting lowers these, or a run would read a file that did not load, or the wrong project's.
FIXED = frozenset(name for name, rule in RULES.items() if rule.level.endswith(_FIXED))


def severity_of(rule: str, subject: Subject) -> Severity:
    return "error" if subject in _ERROR_IN[LEVELS[rule]] else "warning"
