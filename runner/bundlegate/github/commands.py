"""The commands that people write in comments."""

import re
from difflib import get_close_matches
from typing import NamedTuple

from bundlegate.base.phrases import did_you_mean
from bundlegate.formats.verdict import DECISIONS, Choice
from bundlegate.github.authored_lines import AuthoredLine, authored_lines

USAGE = """\
/bundlegate run [project] [commit]
/verdict <id> approve [reason]
/verdict <id> adjust 0,81 [reason]
/verdict <id> reject <reason>
/verdict <id> approve overrule <reason>
/bundlegate promote <id>"""

_NAMES = ("bundlegate", "verdict")
_DECISIONS: dict[str, Choice] = {answer: answer for answer in DECISIONS}
_COMMIT = re.compile("[0-9a-f]{7,40}", re.IGNORECASE)
_ID = re.compile("[0-9a-f]{1,16}", re.IGNORECASE)
# As after a greeting, or when a row of our list is copied whole.
_VERDICT_IN_A_LINE = re.compile(
    rf"\s/verdict\s+[0-9a-f]{{6,16}}\s+(?:{'|'.join(DECISIONS)})", re.IGNORECASE
)
_RATE = re.compile(r"(\d*[.,]?\d+(?:\s?%)?)(?:[.,:;](?!\s*\d))?(?:\s+|$)(.*)", re.DOTALL)


class Run(NamedTuple):
    project: str = ""
    commit: str = ""


class Judge(NamedTuple):
    verdict_id: str
    decision: Choice
    rate: str  # as typed
    reason: str
    overrule: bool = False


class Promote(NamedTuple):
    verdict_id: str


class Help(NamedTuple):
    """A request for the list of commands, or a line that is nearly a command."""

    line: str
    problem: str = ""


Command = Run | Judge | Promote | Help


def commands_in(body: str) -> list[Command]:
    """Find the commands that start a line. A verdict's reason runs to the end of its paragraph."""
    found: list[tuple[AuthoredLine, list[str]]] = []
    more: list[str] = []
    for line in authored_lines(body):
        if _is_meant_for_us(line.text):
            found.append((line, more := []))
        elif line.continues:
            more.append(line.text)
        else:
            more = []
    return [_command(line, more) for line, more in found]


def _is_meant_for_us(line: str) -> bool:
    if re.fullmatch("`[^`]+`", line):  # as it stands in our own tables
        line = line[1:-1]
    if _VERDICT_IN_A_LINE.search(line):
        return True
    first = re.match(r"/(\w{1,20})(?:[\s:-]|$)", line)
    return bool(first and get_close_matches(first[1].lower(), _NAMES, cutoff=0.75))


def _command(line: AuthoredLine, more: list[str]) -> Command:
    name, rest = _first_word(line.text[1:])
    if line.text.startswith("`/"):
        return Help(line.text, "Write it without the backticks, which make it a quotation.")
    if not line.text.startswith("/"):
        return Help(line.text, "Start a new line with /verdict, and put nothing before it.")
    if line.is_listed:
        return Help(line.text, "A command stands on a line of its own, not in a list.")
    if name.lower() == "verdict":
        return _verdict(line.text, rest, more)
    if name.lower() != "bundlegate":
        return Help(line.text, f"There is no such command.{did_you_mean(name, _NAMES)}")
    verb, rest = _first_word(rest)
    words = [word.strip("`") for word in rest.split()]
    match verb.lower(), words:
        case "run", _:
            commit = words.pop().lower() if words and _COMMIT.fullmatch(words[-1]) else ""
            if len(words) > 1:
                return Help(line.text, "A run takes at most one project, then one commit.")
            return Run("".join(words), commit)
        case "promote", [verdict_id] if _ID.fullmatch(verdict_id):
            return Promote(verdict_id.lower())
        case "promote", _:
            return Help(line.text, "Name the one verdict to promote, by its id.")
        case "help" | "", _:
            return Help(line.text)
        case "verdict", _:
            return Help(line.text, "A verdict starts with /verdict.")
    return Help(line.text, f"There is no such command.{did_you_mean(verb, ('run', 'promote'))}")


def _verdict(line: str, rest: str, more: list[str]) -> Command:
    verdict_id, rest = _first_word(rest)
    overrule, rest = _without_overrule(rest)
    word, rest = _first_word(rest)
    verdict_id, decision = verdict_id.strip("`").lower(), _DECISIONS.get(word.lower().rstrip(".,:"))
    if not _ID.fullmatch(verdict_id):
        return Help(
            line, "The proposal's id comes first; it stands in the list of pending verdicts."
        )
    if not decision:
        return Help(line, f"Say approve, adjust or reject.{did_you_mean(word, _DECISIONS)}")
    rate = ""
    figure = _RATE.fullmatch(rest)
    if decision == "adjust":
        if not figure:
            return Help(line, "Give the share of the saving that you expect, such as 0,81 or 81%.")
        rate, rest = figure.groups()
    elif decision == "approve" and figure and not figure[1].isdecimal():
        return Help(line, "To approve at a rate, say adjust.")
    if not overrule:
        overrule, rest = _without_overrule(rest)
    reason = "\n".join((rest, *more)).strip()
    if reason in ("<reason>", "[reason]") or ((decision == "reject" or overrule) and not reason):
        return Help(line, "Say why, in your own words: the next run learns from the reason.")
    return Judge(verdict_id, decision, rate, reason, overrule)


def _without_overrule(text: str) -> tuple[bool, str]:
    """Take off the word `overrule`, which stands before the decision or before the reason."""
    word, rest = _first_word(text)
    is_there = word.lower().removeprefix("--").rstrip(".,:") == "overrule"
    return is_there, rest if is_there else text


def _first_word(text: str) -> tuple[str, str]:
    first, rest, *_ = (*text.split(maxsplit=1), "", "")
    return first, rest
