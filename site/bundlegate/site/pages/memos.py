"""A decision memo for each proposal, with every figure linked to where it stands."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

from bundlegate.base.text import from_line
from bundlegate.compiler.load.body import outline
from bundlegate.compiler.load.bundle import read_content
from bundlegate.formats.bundle import BASELINE, INDEX, Document
from bundlegate.site.addresses import url
from bundlegate.site.bundle_pages import BundlePages
from bundlegate.site.links import Linker
from bundlegate.site.markdown_html import plain_text
from bundlegate.site.page import NavLink, Page, SearchText, View
from bundlegate.site.pages.runs import run_menu, run_trail
from bundlegate.site.site_model import RunPages, Site
from bundlegate.site.translator import Translator
from bundlegate.validator.figures.reader import FigureReader

if TYPE_CHECKING:
    from bundlegate.formats.outbox import Evaluation
    from bundlegate.formats.proposal import Proposal, Trace, TracedInput

_NAME = re.compile(r"(?<![\w.])([^\W\d]\w*)")
_OPERATORS = str.maketrans({"*": "×", "-": "−"})


class Figure(NamedTuple):
    """One input of the calculation."""

    name: str
    value: Decimal
    source: str = ""  # empty for an assumption
    href: str = ""
    line: int | None = None
    quote: str = ""
    has_moved: bool = False  # the quoted line is no longer in its file
    unit: str = ""
    words: str = ""  # as the source writes the figure


def pages(site: Site) -> Iterator[Page]:
    for run_pages in (*site.runs, *site.checks):
        for evaluation in run_pages.run.evaluations:
            address = run_pages.memos[evaluation.outcome.approach_id]
            yield Page(address, partial(_memo, site, run_pages, evaluation, address))


def _memo(site: Site, run_pages: RunPages, evaluation: "Evaluation", address: str) -> View:
    proposal, outcome = evaluation.proposal.proposal, evaluation.outcome
    config, bundle_pages, trace = (
        run_pages.run.config,
        run_pages.bundle_pages,
        outcome.judgement.trace,
    )
    linker = Linker(bundle_pages, INDEX, site.t) if bundle_pages else None
    if trace:
        figures = [_figure(given, run_pages, proposal, linker, site.t) for given in trace.inputs]
    else:  # rejected before its sources were looked at
        stated = proposal.calculation.inputs if proposal.calculation else ()
        figures = [
            Figure(given.name, given.value, given.source)
            for given in stated
            if given.value is not None
        ]
    values = {
        "run_pages": run_pages,
        "config": config,
        "proposal": proposal,
        "outcome": outcome,
        "judgement": outcome.judgement,
        "costs": run_pages.owner and run_pages.owner.costs,
        "figures": figures,
        "ceiling_share": _ceiling_share(evaluation, run_pages),
        "formula": _formula(proposal, trace, figures),
        "assumptions": [doubt.say(site.t) for doubt in outcome.doubts]
        or (list(_assumptions(trace, site.t)) if trace else []),
        "citations": [_citation(run_pages, path) for path in proposal.citations],
    }
    place = f"{site.t('Decision memo')} · {outcome.project_id} · {outcome.run_id}"
    return View(
        title=proposal.measure,
        template="memo.html",
        values=values,
        menu=run_menu(site, run_pages, address),
        trail=[*run_trail(site, run_pages), NavLink(config.run_id, run_pages.address)],
        search=SearchText(place, proposal.rationale, f"{outcome.verdict_id} {proposal.rationale}"),
        copies=tuple(linker.copies.items()) if linker else (),
    )


def _ceiling_share(evaluation: "Evaluation", run_pages: RunPages) -> Decimal | None:
    """A line may have a share of its own, which a format 1 record cannot."""
    lines = evaluation.outcome.judgement.lines
    if cost := sum(line.quantity * line.unit_cost for line in lines):
        return sum((line.ceiling for line in lines), Decimal(0)) / cost
    anchoring = run_pages.run.config.announcement.anchoring
    return anchoring.max_saving_share if anchoring else None


def _formula(
    proposal: "Proposal", trace: "Trace | None", figures: list[Figure]
) -> list[Figure | str]:
    if trace and trace.pieces:
        return [figures[p] if isinstance(p, int) else p.translate(_OPERATORS) for p in trace.pieces]
    if proposal.calculation is None or proposal.calculation.expression is None:
        return []
    by_name = {figure.name: figure for figure in figures}
    parts = _NAME.split(proposal.calculation.expression)
    return [by_name.get(part) or part.translate(_OPERATORS) for part in parts]


def _figure(
    given: "TracedInput",
    run_pages: RunPages,
    proposal: "Proposal",
    linker: Linker | None,
    t: Translator,
) -> Figure:
    if given.line is None:
        return Figure(given.name, given.value, unit=given.unit)
    place = given.places[0] if given.places else None
    figure = Figure(given.name, given.value, given.source, line=given.line, quote=given.quote)
    figure = figure._replace(unit=given.unit, words=place.words if place else "")
    bundle_pages, costs = run_pages.bundle_pages, run_pages.owner and run_pages.owner.costs
    if located := run_pages.locate(given.source):
        return _in_document(figure, *located)
    if costs and given.source == BASELINE:
        items = proposal.affected_items
        code = next((i.code for i in items if given.value in (i.quantity, i.unit_cost)), None)
        code = place.code if place else code
        line = costs.baseline.items.get(code or "")
        source = f"{t('Cost baseline')}: {line.description or code}" if line else BASELINE
        return Figure(given.name, given.value, source, costs.href(code), unit=given.unit)
    if linker and run_pages.owner is bundle_pages:
        return figure._replace(href=linker.target(quote(given.source)).href)
    return figure


def _in_document(figure: Figure, bundle_pages: BundlePages, document: Document) -> Figure:
    """Link a figure to its line in a document, which the opened page then marks."""
    text = read_content(bundle_pages.bundle, document.path).decode(errors="replace")
    words = figure.quote.strip("…")
    written = text.split("\n")
    lines = [number for number, line in enumerate(written, 1) if words in line]
    if figure.words:  # its quote is a sentence or a cell, and no line of the file
        reader = FigureReader(from_line(text, document.body_line), document.body_line)
        lines = [each.line for each in reader.near(figure.value) if each.quote == figure.quote]
        if not lines and figure.quote.startswith(f"{figure.words}: the "):  # a column's total
            lines = [number for number, line in enumerate(written, 1) if figure.words in line]
    shown = figure._replace(
        source=bundle_pages.titles[document.path],
        href=url(bundle_pages.addresses[document.path]),
        quote=figure.quote if figure.words else plain_text(figure.quote),
    )
    if not lines:
        return shown._replace(has_moved=True)
    line = figure.line if figure.line in lines else lines[0]
    body = from_line(text, document.body_line).encode()
    headings = outline(document.path, body, document.body_line).headings
    above = sum(heading.line <= (line or 0) for heading in headings)
    fragment = f"#{quote(document.fragment_ids[above - 1])}" if above else ""
    asked = f"quote={quote(shown.quote)}"
    if figure.words and line:
        asked = f"quote={quote(plain_text(written[line - 1]))}&mark={quote(figure.words)}"
    return shown._replace(href=f"{shown.href}?{asked}{fragment}")


def _assumptions(trace: "Trace", t: Translator) -> Iterator[str]:
    """Word a calculation's assumptions in the site's language, where the record allows it."""
    inputs = {given.name: given for given in trace.inputs}
    for sentence in trace.assumptions:
        given = inputs.get(sentence.partition(" = ")[0])
        if given and given.line is None:
            yield t("{name} = {value} is not in the bundle.", name=given.name, value=given.value)
        elif given:
            phrase = "{name} = {value} can be read in two ways in its source."
            yield t(phrase, name=given.name, value=given.value)
        elif literal := re.fullmatch(r"the number (-?\d+\.?\d*)", sentence):
            yield t("The number {value} in the formula has no source.", value=Decimal(literal[1]))
        else:
            yield sentence


def _citation(run_pages: RunPages, written: str) -> NavLink:
    if not (located := run_pages.locate(written.removeprefix("./").removeprefix("/"))):
        return NavLink(written, "")
    bundle_pages, path = located[0], located[1].path
    return NavLink(bundle_pages.titles[path], bundle_pages.addresses[path])
