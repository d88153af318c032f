"""Plans and explorations as terminal text."""

from collections.abc import Iterator, Sequence

from bundlegate.base.phrases import join_names, pluralise
from bundlegate.formats.exploration import MEANING_OF_STANDING, Exploration, Hypothesis, Standing
from bundlegate.report.terminal.runs import usage_text
from bundlegate.report.terminal.text import Style, printable, styled

_STYLES: dict[Standing, Style] = {"survived": "green", "refuted": "red", "undecided": "yellow"}
_CUT_SHORT = {"steps": "ran out of steps", "budget": "stopped to stay within the budget"}


def plan_text(steps: Sequence[str]) -> Iterator[str]:
    return (f"  {number}. {printable(step)}" for number, step in enumerate(steps, 1))


def exploration_text(record: Exploration) -> Iterator[str]:
    yield styled("Exploration outcome", "bold")
    for hypothesis in record.approaches:
        yield from _hypothesis_text(hypothesis)
    yield from (f"  {label + ':':<13}{printable(text)}" for label, text in _facts(record) if text)
    if outcomes := dict.fromkeys(h.falsification.outcome for h in record.approaches):
        yield ""
        yield from (styled(f"{kind}: {MEANING_OF_STANDING[kind]}.", "dim") for kind in outcomes)


def _hypothesis_text(hypothesis: Hypothesis) -> Iterator[str]:
    test = hypothesis.falsification
    status = styled(f"{test.outcome.upper():<9}", _STYLES[test.outcome])
    yield f"  {status}  {hypothesis.id} — {printable(hypothesis.label)}"
    lines = [f"cites {', '.join(hypothesis.citations)}", test.reason]
    if test.concept:
        verb = "refuted by" if test.outcome == "refuted" else "held against"
        lines.append(f"{verb} {test.concept}: “{test.quote}”")
    if test.passages_seen:
        lines.append(test.coverage)
    lines += (f"no evidence: {concept.path} {concept.why}" for concept in test.discounted)
    yield from (f"{'':<13}{printable(line)}" for line in lines)


def _facts(record: Exploration) -> Iterator[tuple[str, str]]:
    yield from (("Corrected", correction) for correction in record.corrections)
    if last := record.rounds[-1] if record.rounds else None:
        reads = [r for own in record.announcement.reads for r in (own, *own.references.values())]
        concepts = pluralise(sum(read.concepts_read for read in reads), "concept")
        opened = f"{len(last.files_read)} of {concepts}, in {pluralise(last.round, 'round')}"
        yield "Opened", opened + (f": {join_names(last.files_read)}" if last.files_read else "")
        yield "Reading", _CUT_SHORT.get(last.reading_ended, "")
        yield "Not read", last.still_missing if last.files_read else ""
    if record.mandate and not record.approaches:
        yield "Mandate", "no approach was found, so it asks only for the system's own proposal"
    elif record.mandate:
        proposed = pluralise(len(record.approaches), "approach", "approaches")
        yield "Mandate", f"{len(record.mandate.approaches)} of {proposed}, and the system's own"
    if record.token_usage.calls:
        yield "Used", usage_text(record, record.mode)
    yield "Stopped", record.stop_reason
