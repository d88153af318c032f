"""Asks a person at a terminal what `init` was not told."""

import os
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from heapq import nlargest
from pathlib import Path
from select import select

from bundlegate.app.init import InitSession
from bundlegate.authoring.prices.sheet_options import quoted
from bundlegate.authoring.scaffold import questions
from bundlegate.authoring.scaffold.measures import GradedMeasure, approach_called
from bundlegate.authoring.scaffold.questions import QUESTIONS, Question
from bundlegate.authoring.scaffold.typed_measure import (
    SAVING,
    TypedMeasure,
    is_calculation,
    read_values,
)
from bundlegate.authoring.tables import delimited, workbook
from bundlegate.base.errors import Refusal, UsageError
from bundlegate.base.record import to_cents
from bundlegate.cli.sheet_options import with_typed_options
from bundlegate.cli.terminal import warn
from bundlegate.formats.costs import Baseline
from bundlegate.report.terminal.derivation import account, outcome
from bundlegate.report.terminal.scaffold import measure_text
from bundlegate.report.terminal.text import without_colour

_END_OF_INPUT = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
_LINES_SHOWN = 8


def is_possible() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


class TerminalInterviewer:
    def ask_project_id(self) -> str:
        with suppress(EOFError):
            return _ask("What is the project's id? It is a short name, such as FV44.")
        return ""

    def ask_open_questions(self, session: InitSession) -> None:
        if derivation := session.report.derivation:
            warn("\n".join([*account(derivation), outcome(derivation.baseline)]))
        for measure in session.report.measures.values():
            _show(measure, session, with_sources=False)
        warn(
            f"\nEnter leaves a question open. {_END_OF_INPUT} saves and stops;"
            " Ctrl-C saves nothing."
        )
        with suppress(EOFError):
            for question in QUESTIONS:
                if question is questions.MEASURE:
                    _ask_for_measures(session)
                elif not session.scaffold.is_answered(question):
                    _ask_question(question, session)
        warn("")


def _ask_question(question: Question, session: InitSession) -> None:
    scaffold = session.scaffold
    if question is questions.PRICES:
        _ask_for_prices(session)
    elif question is questions.APPROACHES:
        prompt = f"{question.text} Write one as 'what: why'; Enter ends the list."
        while _ask_until_taken(prompt, scaffold.add_approach):
            pass
    elif question is questions.DIMENSION:
        prompt = f"{question.text} Write 'all', or NAME=PREFIX,… as in energy=EL-."
        _ask_until_taken(prompt, scaffold.set_dimension)
    elif words := _ask_at_length(question.text):
        scaffold.answer(question, words)


def _ask_for_prices(session: InitSession) -> None:
    """Ask for a price sheet. If it is refused, accept the option that the refusal names."""
    given = session.request.sheet_options
    sheet, request = Path(), given
    prompt = f"{questions.PRICES.text} Give the path of a CSV or XLSX file."
    while answer := _ask(prompt):
        path, dashes, options = f" {answer}".partition(" --")
        if path.strip():
            sheet, request = _typed_path(path), given
        try:
            request = with_typed_options(request, shlex.split(dashes + options))
            derivation = session.read_prices(sheet, request)
            warn("\n".join([*account(derivation), outcome(derivation.baseline)]))
            return
        except (Refusal, UsageError, ValueError) as why:
            warn(str(why))
        except OSError as error:
            warn(f"{sheet}: {error.strerror}")
        prompt = "Type an option to add it, or a path to start over. Enter leaves the prices open."


def _ask_for_measures(session: InitSession) -> None:
    """Ask for measures until Enter, unless the options gave some."""
    baseline, request = session.scaffold.baseline, session.request
    if not baseline or request.measure or request.measure_sheet:
        return

    def take(answer: str) -> None:
        if (path := _typed_path(answer)).suffix.lower() in workbook.SUFFIXES + delimited.SUFFIXES:
            for measure in session.read_measures(path):
                _show(measure, session, with_sources=False)
        else:
            _ask_about_measure(answer, baseline, session)

    prompt = "Name a measure, or give the path of a sheet of measures. Enter ends the list."
    while _ask_until_taken(prompt, take):
        pass


def _ask_about_measure(label: str, baseline: Baseline, session: InitSession) -> None:
    """Ask for one thing at a time, so that a mistake costs only that answer."""
    graded: list[GradedMeasure] = []
    texts: dict[str, str] = {}

    def take(key: str, answer: str) -> None:
        graded.append(session.add_measure(TypedMeasure(label, {**texts, key: answer})))

    def ask_for(key: str, prompt: str) -> bool:
        return bool(_ask_until_taken(prompt, partial(take, key)))

    def take_correction(answer: str) -> None:
        is_formula = is_calculation(answer) and not answer.endswith(".md")  # a path has a `/` too
        take("calculation" if is_formula else "citations", answer)

    def take_codes(answer: str) -> None:
        read_values(TypedMeasure(label, {"affected_codes": answer}), baseline)
        texts["affected_codes"] = answer

    known = approach_called(label, session.scaffold.mandate.approaches)
    if known:
        warn("The mandate has this measure. Enter keeps each answer as it is.")
    warn("\n".join(_largest_lines(baseline)))
    _ask_until_taken("Which cost codes does it affect? Put commas between them.", take_codes)
    if not texts and not (known and known.codes):
        warn("A measure needs a cost code, so this one is left out.")
        return
    period = " a year" if baseline.period == "year" else ""
    prompt = (
        f"What would it save{period}, in {baseline.currency}? A calculation can be checked, such as"
        f"\n200 * (96 W - 36 W) * 2500 h * 1.10 {baseline.currency}/kWh. An amount will also do."
    )
    if not ask_for(SAVING, prompt):
        graded.append(session.add_measure(TypedMeasure(label, texts)))
    _show(graded[-1], session)
    prompt = "Correct the calculation, or name the documents that hold its figures. Enter goes on."
    while _is_assumed(graded[-1]) and _ask_until_taken(prompt, take_correction):
        _show(graded[-1], session)
    judgement = graded[-1].judgement
    if judgement and judgement.exceeds_ceiling:
        prompt = "Give the project a higher ceiling, such as 50%, or press Enter to keep it."
        if _ask_until_taken(prompt, session.set_ceiling):
            _show(session.report.measures[graded[-1].approach.id], session)
    prompt = "What is the investment? Give an amount or a calculation; 0 if none."
    if ask_for("investment", prompt) and graded[-1].approach.cost_calculations:
        _show(graded[-1], session)
    ask_for("lifetime_years", "For how many years will it go on saving?")


def _is_assumed(measure: GradedMeasure) -> bool:
    return measure.judgement is not None and measure.judgement.evidence == "assumed"


def _show(measure: GradedMeasure, session: InitSession, with_sources: bool = True) -> None:
    lines = measure_text(measure, session.report.currency, with_sources)
    warn(without_colour("\n".join(("", *lines))))


def _typed_path(answer: str) -> Path:
    """A dragged file comes in quotes, or with its spaces escaped."""
    return Path(os.path.expanduser(answer.strip(" '\"").replace("\\ ", " ")))


def _ask_until_taken(prompt: str, take: Callable[[str], object]) -> str:
    """Ask until `take` accepts an answer. Returns it, or nothing if the question is left open."""
    while answer := _ask(prompt):
        try:
            take(answer)
            break
        except Refusal as why:
            warn(f"{why}\nTry again, or press Enter to leave it open.")
        except OSError as error:
            warn(f"{error.filename}: {error.strerror}")
    return answer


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
