"""A decision memo for each proposal, with every figure linked to where it stands."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from bundlegate.site.page import NavLink, Page, SearchText, View
from bundlegate.site.pages.runs import run_menu, run_trail
from bundlegate.site.site_model import RunPages, Site
from bundlegate.site.translator import Translator

if TYPE_CHECKING:
    from bundlegate.formats.outbox import Evaluation
    from bundlegate.formats.proposal import Proposal, Trace
    from bundlegate.site.figure_sources import Source

_NAME = re.compile(r"(?<![\w.])([^\W\d]\w*)")
_OPERATORS = str.maketrans({"*": "×", "-": "−"})


class Figure(NamedTuple):
    """One input of the calculation."""

    name: str
    value: Decimal
    unit: str = ""
    sources: "Sequence[Source]" = ()  # an assumption has none
    range: tuple[Decimal, Decimal] | None = None

    @property
    def is_named(self) -> bool:
        """Whether it has a name of its own, and is not just called by its number."""
        return self.name.isidentifier() or self.name.endswith(")")

    @property
    def href(self) -> str:
        unchanged_first = sorted(self.sources, key=lambda source: source.has_changed)
        return next((source.href for source in unchanged_first if source.href), "")


def pages(site: Site) -> Iterator[Page]:
    for run_pages in (*site.runs, *site.checks):
        for evaluation in run_pages.run.evaluations:
            address = run_pages.memos[evaluation.outcome.approach_id]
            yield Page(address, partial(_memo, site, run_pages, evaluation, address))


def _memo(site: Site, run_pages: RunPages, evaluation: "Evaluation", address: str) -> View:
    proposal, outcome = evaluation.proposal.proposal, evaluation.outcome
    config, trace = run_pages.run.config, outcome.judgement.trace
    figures = _figures(run_pages, proposal, trace, site.t)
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
        "cost_formulas": {
            key: _formula(proposal, cost.trace, _figures(run_pages, proposal, cost.trace, site.t))
            for key, cost in outcome.judgement.economics.costs.items()
            if cost.trace
        },
        "doubts": [site.t.say(doubt) for doubt in outcome.doubts]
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


def _figures(
    run_pages: RunPages, proposal: "Proposal", trace: "Trace | None", t: Translator
) -> list[Figure]:
    from bundlegate.formats.claim import ASSUMPTION  # these need pydantic
    from bundlegate.site.figure_sources import FigureSources, Source

    if not trace:  # rejected before its sources were looked at
        stated = proposal.calculation.inputs if proposal.calculation else ()
        return [
            Figure(
                given.name,
                given.value,
                sources=[] if given.source == ASSUMPTION else [Source(given.source)],
            )
            for given in stated
            if given.value is not None
        ]
    sources = FigureSources(run_pages, proposal.codes, t)
    return [
        Figure(
            given.name,
            given.value,
            given.unit,
            sources.of(given),
            None if given.low is None or given.high is None else (given.low, given.high),
        )
        for given in trace.inputs
    ]


def _assumptions(trace: "Trace", t: Translator) -> Iterator[str]:
    """Word a format 1 record's assumptions, which stand in for doubts, in the site's language."""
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
