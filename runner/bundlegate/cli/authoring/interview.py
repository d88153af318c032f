"""Asks a person at a terminal what `init` was not told."""

import sys
from collections.abc import Callable
from pathlib import Path

from bundlegate.cli.terminal import tell
from bundlegate.factory.scaffold import questions
from bundlegate.factory.scaffold.bundle import Scaffold, split_list
from bundlegate.factory.scaffold.questions import Question
from bundlegate.formats.errors import Refusal


def is_possible() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def ask(prompt: str) -> str:
    """Empty if the person presses Enter, or has ended the input."""
    print(f"{prompt}\n> ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def put(question: Question, scaffold: Scaffold, read_prices: Callable[[Path], None]) -> None:
    """Ask until the answer is taken or left open."""
    while True:
        try:
            return _put_once(question, scaffold, read_prices)
        except (Refusal, OSError) as why:
            tell(f"{why}\nTry again, or press Enter to leave it open.")


def _put_once(question: Question, scaffold: Scaffold, read_prices: Callable[[Path], None]) -> None:
    if question is questions.PRICES:
        if path := ask(f"{question.text} Give the path of a CSV or XLSX file."):
            read_prices(Path(path.strip("'\"")).expanduser())  # a dragged file comes in quotes
    elif question is questions.MEASURE:
        if scaffold.is_answered(questions.PRICES) and (
            measure := ask("Which one measure is projected?")
        ):
            codes = split_list(ask("Which cost codes does it affect? Put commas between them."))
            scaffold.set_measure(
                measure, codes, ask("What would it save, in the sheet's currency?")
            )
    elif question is questions.APPROACHES:
        while approach := ask(f"{question.text} Write one as 'what: why'; Enter ends the list."):
            scaffold.add_approach(approach)
    elif question is questions.DIMENSION:
        if answer := ask(f"{question.text} Write 'all', or NAME=PREFIX,… as in energy=EL-."):
            scaffold.set_dimension(answer)
    elif words := ask(question.text):
        scaffold.answer(question, words)
