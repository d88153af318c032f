"""What the settings make of each path: whether it is read, and at which level a rule reports."""

import os
import re
from collections.abc import Callable, Iterable
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any
from unicodedata import normalize

from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import did_you_mean
from bundlegate.compiler.rules.catalogue import FIXED, LEVELS, Subject, severity_of
from bundlegate.formats.findings import Fault, Finding
from bundlegate.formats.settings import SETTINGS_FILE, LintSettings, RuleLevel

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
# A named tuple's own constructor is written in Python, and findings may be many thousands.
_finding: Callable[[tuple[Any, ...]], Finding] = partial(tuple.__new__, Finding)


class Policy:
    """Patterns are matched against paths from `home`, the folder that holds the settings."""

    def __init__(self, settings: LintSettings, home: Path = Path()) -> None:
        for levels in (settings.rules, *settings.paths.values()):
            for rule, level in levels.items():
                _check_level(rule, level)
        self.settings, self.home = settings, home
        self._excluded = _compile(settings.exclude) if settings.exclude else None
        self._by_path = [(_compile([glob]), levels) for glob, levels in settings.paths.items()]

    def excludes(self, path: Path) -> bool:
        return bool(self._excluded and self._excluded.match(self._prefix(path)))

    def excluder(self, root: Path) -> Callable[[str], bool] | None:
        """Says of a path inside `root` whether it is excluded. None if nothing is."""
        pattern, prefix = self._excluded, self._prefix(root)
        return (lambda path: bool(pattern.match(prefix + path))) if pattern else None

    def raises_to_error(self, rule: str) -> bool:
        """Whether the settings make the rule an error anywhere."""
        tables = self.settings.rules, *self.settings.paths.values()
        return any(levels.get(rule) == "error" for levels in tables)

    def grade(
        self, faults: Iterable[Fault], root: Path, subject: Subject
    ) -> tuple[tuple[Finding, ...], int, str]:
        """Give each fault its severity. Return the findings in file order, how many faults the
        settings silenced, and the prefix of the findings' paths."""
        folder = root.relative_to(self.home) if root.is_relative_to(self.home) else root
        shown_root = "" if folder == Path() else folder.as_posix() + "/"
        prefix = self._prefix(root)
        levels = {
            rule: self.settings.rules.get(rule, severity_of(rule, subject)) for rule in LEVELS
        }
        findings, silenced = [], 0
        for rule, path, line, column, message, hint in sorted(faults, key=itemgetter(1, 2, 3, 0)):
            level = levels[rule]
            for pattern, overrides in self._by_path:
                if rule in overrides and pattern.match(prefix + path):
                    level = overrides[rule]
            if level == "off":
                silenced += 1
            else:
                findings.append((rule, level, shown_root + path, line, column, message, hint))
        return tuple(map(_finding, findings)), silenced, shown_root

    def _prefix(self, folder: Path) -> str:
        try:
            relative = os.path.relpath(folder, self.home)
        except ValueError:  # on another Windows drive
            relative = os.path.abspath(folder)
        return "" if relative == "." else normalize("NFC", relative.replace(os.sep, "/")) + "/"


def _check_level(rule: str, level: RuleLevel) -> None:
    if rule not in LEVELS:
        raise Refusal(f"{SETTINGS_FILE}: unknown rule '{rule}'.{did_you_mean(rule, LEVELS)}")
    if rule in FIXED and level != "error":
        raise Refusal(
            f"{SETTINGS_FILE}: '{rule}' cannot be lowered, since no run can go on past it."
            " Mend the file, or leave it out with lint.exclude"
        )


def _compile(globs: Iterable[str]) -> re.Pattern[str]:
    """As in .gitignore: a folder stands for all it holds, and a bare name matches at any depth."""
    alternatives = []
    for written in globs:
        glob = normalize("NFC", written).replace("\\", "/").rstrip("/")
        depth = "" if "/" in glob else _WILDCARDS["**/"]
        parts = re.split(r"(\*\*/|\*\*|\*|\?)", glob.removeprefix("./").lstrip("/"))
        alternatives.append(depth + "".join(_WILDCARDS.get(p) or re.escape(p) for p in parts))
    return re.compile(f"(?:{'|'.join(alternatives)})(?:/|\\Z)", re.DOTALL)
