"""What `init` wrote, and what it still needs to know."""

import shlex
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from bundlegate.authoring.scaffold.bundle import OPEN_QUESTIONS_FILE
from bundlegate.authoring.scaffold.measures import GradedMeasure
from bundlegate.authoring.scaffold.questions import QUESTIONS, by_role
from bundlegate.authoring.scaffold.report import InitReport
from bundlegate.base.phrases import format_amount, format_money, join_names, pluralise
from bundlegate.formats.proposal import Judgement
from bundlegate.report.json import JSON_FORMAT
from bundlegate.report.terminal.derivation import derivation_json, derivation_text
from bundlegate.report.terminal.ingestion import ingestion_json, ingestion_text
from bundlegate.report.terminal.runs import economics_text, meanings_text, status_text, trace_text
from bundlegate.report.terminal.text import printable, styled


def init_text(report: InitReport) -> Iterator[str]:
    if report.derivation:
        yield from (*derivation_text(report.derivation), "")
    if report.ingested:
        yield from (*ingestion_text(report.ingested), "")
    for measure in report.measures.values():
        yield from measure_text(measure, report.currency, with_sources=len(report.measures) == 1)
    if grades := [it.judgement.evidence for it in report.measures.values() if it.judgement]:
        yield from (*meanings_text(grades), "")
    yield from map(printable, report.notes)
    yield printable(f"Wrote {pluralise(len(report.files), 'file')} for {report.folder}")
    if report.open_questions:
        count = f"{len(report.open_questions)} of {len(QUESTIONS)}"
        yield printable(f"{count} questions are open; {OPEN_QUESTIONS_FILE} there has the list:")
    for role, asked in by_role(report.open_questions).items():
        yield styled(f"  {role}", "bold")
        for question in asked:
            needed = styled(" needed for a run", "yellow") if question.is_needed else ""
            yield f"    {question.text} (--{question.flag}){needed}"
    folder = printable(shlex.quote(str(report.folder)))
    if any(question.is_needed for question in report.open_questions):
        yield f"Not run-ready yet. Answer with: bundlegate init {folder}"
    else:
        yield f"Next: bundlegate gate {folder}"


def measure_text(measure: GradedMeasure, currency: str, with_sources: bool) -> Iterator[str]:
    """A measure's grade and doubts. `with_sources` adds the quote behind each figure."""
    approach, judgement = measure.approach, measure.judgement
    yield printable(f"{approach.label} ({approach.id}, {measure.change})")
    if not judgement:
        yield printable(f"  NOT EVALUATED  {measure.answer}")
        return
    cited = f", from {join_names(approach.citations)}" if approach.citations else ""
    saving = format_money(judgement.saving or Decimal(0), currency, judgement.recurs)
    yield f"  {status_text(judgement)}  {printable(saving + cited)}"
    if judgement.exceeds_ceiling:
        yield f"  {styled('warning:', 'yellow')} {_ceiling_warning(judgement, currency)}"
    elif judgement.is_surely_wrong:
        yield printable(f"  {judgement.why.in_words}")
    for doubt in judgement.doubts:
        yield f"  {styled('doubt:', 'yellow')} {printable(doubt.in_words)}"
    if measure.rival_sources:
        rivals = join_names(measure.rival_sources)
        how = "Name the source with --citations, or under Sources in the sheet."
        yield printable(f"  Its figures may come from {rivals}. {how}")
    if with_sources and judgement.trace:
        yield from trace_text(judgement.trace)
    yield from economics_text(judgement.economics)


def _ceiling_warning(judgement: Judgement, currency: str) -> str:
    values = judgement.why.values
    limit = values.get("feasible", values.get("p90"))
    first = "" if judgement.above_ceiling else "add a calculation and "
    return (
        f"the saving is above the ceiling of {format_amount(Decimal(str(limit)))}"
        f" {printable(currency)}, so it does not count yet."
        f"\n    Either {first}have an expert approve it, or raise max_saving_share with --ceiling."
    )


def _measure_json(measure: GradedMeasure) -> dict[str, Any]:
    approach, judgement = measure.approach, measure.judgement
    return {
        "approach_id": approach.id,
        "label": approach.label,
        "change": measure.change,
        "citations": approach.citations,
        "rival_sources": measure.rival_sources,
        "judgement": judgement and judgement.model_dump(mode="json"),
    }


def init_json(report: InitReport) -> dict[str, Any]:
    return {
        "format": JSON_FORMAT,
        "path": report.folder.as_posix(),
        "changed": report.files,
        "baseline": report.derivation and derivation_json(report.derivation),
        **ingestion_json(report.ingested),
        "measures": list(map(_measure_json, report.measures.values())),
        "notes": report.notes,
        "open_questions": [
            {"role": it.role, "question": it.text, "option": f"--{it.flag}", "needed": it.is_needed}
            for it in report.open_questions
        ],
    }
