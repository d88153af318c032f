"""Asks a person at a terminal what `init` was not told."""

import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from heapq import nlargest
from pathlib import Path
from select import select

from bundlegate.authoring.prices.sheet_options import SheetOptions, quoted
from bundlegate.authoring.scaffold import questions
from bundlegate.authoring.scaffold.bundle import Scaffold, split_list
from bundlegate.authoring.scaffold.questions import QUESTIONS, Question
from bundlegate.base.errors import Refusal, UsageError
from bundlegate.base.record import to_cents
from bundlegate.cli.sheet_options import with_typed_options
from bundlegate.cli.terminal import warn
from bundlegate.formats.costs import Baseline

ReadPrices = Callable[[Path, SheetOptions], None]

_END_OF_INPUT = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
_LINES_SHOWN = 8


def is_possible() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def ask_project_id() -> str:
    with suppress(EOFError):
        return _ask("What is the project's id? It is a short name, such as FV44.")
    return ""


def conduct(scaffold: Scaffold, read_prices: ReadPrices, request: SheetOptions) -> None:
    warn(f"\nEnter leaves a question open. {_END_OF_INPUT} saves and stops; Ctrl-C saves nothing.")
    with suppress(EOFError):
        for question in QUESTIONS:
            if scaffold.is_answered(question):
                continue
            if question is questions.PRICES:
                _ask_for_prices(read_prices, request)
            else:
                _put(question, scaffold)
    warn("")


def _put(question: Question, scaffold: Scaffold) -> None:
    """Ask a question until it gets a valid answer or is left open."""
    while True:
        try:
            return _put_once(question, scaffold)
        except Refusal as why:
            warn(f"{why}\nTry again, or press Enter to leave it open.")


def _put_once(question: Question, scaffold: Scaffold) -> None:
    if question is questions.MEASURE:
        if scaffold.baseline and (measure := _ask("Which one measure is projected?")):
            warn("\n".join(_largest_lines(scaffold.baseline)))
            codes = split_list(_ask("Which cost codes does it affect? Put commas between them."))
            saving = _ask(f"What would it save, in {scaffold.baseline.currency}?")
            scaffold.set_measure(measure, codes, saving)
    elif question is questions.APPROACHES:
        while approach := _ask(f"{question.text} Write one as 'what: why'; Enter ends the list."):
            scaffold.add_approach(approach)
    elif question is questions.DIMENSION:
        if answer := _ask(f"{question.text} Write 'all', or NAME=PREFIX,… as in energy=EL-."):
            scaffold.set_dimension(answer)
    elif words := _ask_at_length(question.text):
        scaffold.answer(question, words)


def _ask_for_prices(read_prices: ReadPrices, given: SheetOptions) -> None:
    """Ask for a price sheet. If it is refused, accept the option that the refusal names."""
    sheet, request = Path(), given
    prompt = f"{questions.PRICES.text} Give the path of a CSV or XLSX file."
    while answer := _ask(prompt):
        path, dashes, options = f" {answer}".partition(" --")
        if path.strip():  # a dragged file comes in quotes, or with its spaces escaped
            sheet, request = Path(path.strip(" '\"").replace("\\ ", " ")).expanduser(), given
        try:
            request = with_typed_options(request, shlex.split(dashes + options))
            read_prices(sheet, request)
            return
        except (Refusal, UsageError, ValueError) as why:
            warn(str(why))
        except OSError as error:
            warn(f"{sheet}: {error.strerror}")
        prompt = "Type an option to add it, or a path to start over. Enter leaves the prices open."


def _largest_lines(baseline: Baseline) -> Iterator[str]:
    largest = nlargest(_LINES_SHOWN, baseline.items.items(), key=lambda item: item[1].total)
    yield f"The largest {len(largest)} of {len(baseline.items)} cost lines:"
    for code, line in largest:
        about = quoted(line.description) if line.description else ""
        yield f"  {code:<14}{to_cents(line.total):>14}  {about}"


def _ask(prompt: str) -> str:
    warn(f"\n{prompt}")
    return _line("> ")


def _ask_at_length(prompt: str) -> str:
    """Read an answer of several lines, so that pasted text does not answer the next questions."""
    lines = [_ask(f"{prompt} An empty line ends the answer.")]
    with suppress(EOFError):
        while lines[-1] or (lines[0] and _is_pasting()):
            lines.append(_line("  "))
    return "\n".join(lines).strip()


def _is_pasting() -> bool:
    return sys.platform != "win32" and sys.stdin.isatty() and any(select([sys.stdin], [], [], 0))


def _line(prompt: str) -> str:
    if not sys.stdout.isatty():  # where `input` would write its prompt
        print(prompt, end="", file=sys.stderr, flush=True)
        return input().strip()
    with suppress(ImportError):
        import readline  # noqa: F401 (gives `input` the arrow keys)
    return input(prompt).strip()
