"""A run's calculations in a comment: the formula, each figure linked to its line, and doubts."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bundlegate.base.phrases import format_grouped, format_money
from bundlegate.formats.bundle import Bundle, split_citation
from bundlegate.formats.outbox import Run
from bundlegate.formats.proposal import Place, Trace, TracedInput
from bundlegate.formats.reports import LintReport
from bundlegate.report.comment.markup import folded, line_url, linked, table, text

MOST_PLACES = 4  # of one figure

_OPERATORS = str.maketrans({"*": "×", "-": "−"})

UrlOf = Callable[[Place], str]  # empty where there is nothing to link to


class Checkout(NamedTuple):
    """The bundles of one commit, and where GitHub shows its files."""

    lint: LintReport
    root: Path
    files_url: str  # as in `https://host/owner/name/blob/SHA`

    def url_of(self, name: str, run: Run, place: Place) -> str:
        """Link to a figure's line. `name` is that of the bundle or set that holds the mandate."""
        if not (bundle := self._read_by(name, run)):
            return ""
        reference, path = split_citation(place.source, bundle.references)
        on_disk = bundle.references.get(reference, bundle).files.get(path)
        file, root = on_disk and Path(on_disk).resolve(), self.root.resolve()
        if not (file and file.is_relative_to(root)):
            return ""
        return line_url(self.files_url, file.relative_to(root).as_posix(), place.line)

    def _read_by(self, name: str, run: Run) -> Bundle | None:
        announcement = run.config.announcement
        for linted in self.lint.context_sets:
            mandate = linted.context_set.mandate
            if (
                linted.context_set.name == name
                and mandate
                and mandate.value == announcement.mandate
            ):
                return linted.bundle
        bundles = (linted.bundle for linted in self.lint.bundles)
        return next((it for it in bundles if it.bundle_id == announcement.reads.bundle_id), None)


def calculation_blocks(name: str, run: Run, checkout: Checkout | None) -> Iterator[str]:
    """Write one folded block for each proposal that has a calculation."""
    url_of: UrlOf = partial(checkout.url_of, name, run) if checkout else lambda _: ""
    for record, outcome in run.evaluations:
        proposal, trace = record.proposal, outcome.judgement.trace
        if trace:
            formula = _formula(trace, url_of)
            result = text(
                format_money(trace.result, outcome.subject.currency, outcome.judgement.recurs)
            )
            parts = [f"**Formula:** {formula} = {result}"]
        elif proposal.calculation and proposal.calculation.expression:
            parts = [f"**Formula, not confirmed:** {text(proposal.calculation.expression)}"]
        else:
            continue
        parts += [f"⚠️ **Doubt:** {text(doubt.in_words)}" for doubt in outcome.doubts]
        if trace and trace.inputs:
            rows = (_row(given, url_of) for given in trace.inputs)
            parts.append(table(("Figure", "Where it stands"), rows))
        if proposal.rationale:
            parts.append(f"**Reasoning:** {text(proposal.rationale)}")
        grade = outcome.evidence if outcome.outcome_type == "validated" else "rejected"
        summary = f"The calculation for {outcome.approach_id} in {name}: {grade}"
        yield folded(f"{summary} 🟢" if grade == "traced" else summary, "\n\n".join(parts))


def _formula(trace: Trace, url_of: UrlOf) -> str:
    def written(piece: int | str) -> str:
        if isinstance(piece, str):
            return piece if piece == ")" else text(piece.translate(_OPERATORS))
        given = trace.inputs[piece]
        places = given.known_places
        return linked(_value(given), url_of(places[0]) if places else "")

    if not trace.pieces:  # format 1
        return text(trace.formula)
    return " ".join(map(written, trace.pieces)).replace("( ", "(").replace(" )", ")")


def _row(given: TracedInput, url_of: UrlOf) -> tuple[str, str]:
    places = given.known_places
    lines = [
        f"{linked(f'{place.source}, line {place.line}', url_of(place))}: {text(place.quote)}"
        for place in places[:MOST_PLACES]
    ]
    if places[MOST_PLACES:]:
        lines.append(f"and {len(places) - MOST_PLACES} more")
    name = f"{given.name} = " if given.name.isidentifier() else ""
    return text(name + _value(given)), "<br>".join(lines) or "**Assumed**"


def _value(given: TracedInput) -> str:
    return f"{format_grouped(given.value)} {given.unit}".strip()
