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
from bundlegate.site.catalogue import ShelvedRun, Site
from bundlegate.site.links import Linker
from bundlegate.site.page import Page, PageListing, Searchable, View
from bundlegate.site.pages.runs import run_menu, run_trail
from bundlegate.site.prose import plain_text
from bundlegate.site.translator import Translator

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


def pages(site: Site) -> Iterator[Page]:
    for shelved in site.runs:
        for evaluation in shelved.run.evaluations:
            address = shelved.memos[evaluation.outcome.approach_id]
            yield Page(address, partial(_memo, site, shelved, evaluation, address))


def _memo(site: Site, shelved: ShelvedRun, evaluation: "Evaluation", address: str) -> View:
    proposal, outcome = evaluation.proposal.proposal, evaluation.outcome
    config, shelf, trace = shelved.run.config, shelved.shelf, outcome.judgement.trace
    linker = Linker(shelf, INDEX, site.t) if shelf else None
    if trace:
        figures = [_figure(given, shelved, proposal, linker, site.t) for given in trace.inputs]
    else:  # rejected before its sources were looked at
        stated = proposal.calculation.inputs if proposal.calculation else ()
        figures = [Figure(given.name, given.value, given.source) for given in stated]
    values = {
        "shelved": shelved,
        "config": config,
        "proposal": proposal,
        "outcome": outcome,
        "judgement": outcome.judgement,
        "costs": shelved.owner and shelved.owner.costs,
        "figures": figures,
        "formula": _formula(proposal, figures),
        "assumptions": list(_assumptions(trace, site.t)) if trace else [],
        "citations": [_citation(shelf, path) for path in proposal.citations],
    }
    place = f"{site.t('Decision memo')} · {outcome.project_id} · {outcome.run_id}"
    return View(
        title=proposal.measure,
        template="memo.html",
        values=values,
        menu=run_menu(site, shelved, address),
        trail=[*run_trail(site, shelved), PageListing(config.run_id, shelved.address)],
        search=Searchable(place, proposal.rationale, f"{outcome.verdict_id} {proposal.rationale}"),
        copies=tuple(linker.copies.items()) if linker else (),
    )


def _formula(proposal: "Proposal", figures: list[Figure]) -> list[Figure | str]:
    if proposal.calculation is None:
        return []
    by_name = {figure.name: figure for figure in figures}
    parts = _NAME.split(proposal.calculation.expression)
    return [by_name.get(part) or part.translate(_OPERATORS) for part in parts]


def _figure(
    given: "TracedInput",
    shelved: ShelvedRun,
    proposal: "Proposal",
    linker: Linker | None,
    t: Translator,
) -> Figure:
    if given.line is None:
        return Figure(given.name, given.value)
    figure = Figure(given.name, given.value, given.source, line=given.line, quote=given.quote)
    shelf, costs = shelved.shelf, shelved.owner and shelved.owner.costs
    if shelf and given.source in shelf.bundle.documents:
        return _in_document(figure, shelf, shelf.bundle.documents[given.source])
    if costs and given.source == BASELINE:
        items = proposal.affected_items
        code = next((i.code for i in items if given.value in (i.quantity, i.unit_cost)), None)
        line = costs.baseline.items.get(code or "")
        source = f"{t('Cost baseline')}: {line.description or code}" if line else BASELINE
        return Figure(given.name, given.value, source, costs.href(code))
    if linker and shelved.owner is shelf:
        return figure._replace(href=linker.target(quote(given.source)).href)
    return figure


def _in_document(figure: Figure, shelf: BundlePages, document: Document) -> Figure:
    """Links to the heading above the quoted line, and names the line for the page to mark."""
    text = read_content(shelf.bundle, document.path).decode(errors="replace")
    words = figure.quote.strip("…")
    lines = [number for number, line in enumerate(text.split("\n"), 1) if words in line]
    shown = figure._replace(
        source=document.title,
        href=url(shelf.addresses[document.path]),
        quote=plain_text(figure.quote),
    )
    if not lines:
        return shown._replace(has_moved=True)
    line = figure.line if figure.line in lines else lines[0]
    body = from_line(text, document.body_line).encode()
    headings = outline(document.path, body, document.body_line).headings
    above = sum(heading.line <= (line or 0) for heading in headings)
    fragment = f"#{quote(document.anchors[above - 1])}" if above else ""
    return shown._replace(href=f"{shown.href}?quote={quote(shown.quote)}{fragment}")


def _assumptions(trace: "Trace", t: Translator) -> Iterator[str]:
    """The validator lists them in English; this retells those that it has the fields for."""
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


def _citation(shelf: BundlePages | None, written: str) -> PageListing:
    path = written.removeprefix("./").removeprefix("/")
    if shelf is None or path not in shelf.bundle.documents:
        return PageListing(written, "")
    return PageListing(shelf.bundle.documents[path].title, shelf.addresses[path])
