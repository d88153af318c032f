"""Finds where a recorded figure stands today, and makes a link that lands on its words or cell."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple
from urllib.parse import quote, urlencode

from bundlegate.base.text import from_line
from bundlegate.compiler.load.body import outline
from bundlegate.compiler.load.bundle import read_content
from bundlegate.formats.bundle import BASELINE, NUMBER_FILES, Document
from bundlegate.formats.origin import Origin, origin_of
from bundlegate.formats.proposal import Place, TracedInput
from bundlegate.site import labels
from bundlegate.site.addresses import url
from bundlegate.site.bundle_pages import BundlePages, cached_per_bundle
from bundlegate.site.markdown_html import plain_text
from bundlegate.site.site_model import RunPages
from bundlegate.site.translator import Translator
from bundlegate.validator.figures.columns import columns_called
from bundlegate.validator.figures.passages import Passage, Table, cells_of
from bundlegate.validator.figures.reader import Figure, FigureReader, shared_reader

CONTEXT_CHARACTERS = 120  # on each side of a figure, in its link

# The validator's own words in a place's quote.
_COLUMN_QUOTE = re.compile(r"(.*): the (sum|mean) of (\d+) rows, (.*) to (.*)")
_COST_LINE_QUOTE = re.compile(r".*: (quantity|unit_cost|total|band) ")


class Source(NamedTuple):
    """One place of a figure, as a memo shows it."""

    title: str
    href: str = ""
    line: int | None = None
    quote: str = ""
    origin: Origin | None = None  # the file and page that it was ingested from
    has_changed: bool = False  # the file no longer says what is quoted


class _Concept(NamedTuple):
    text: str
    reader: FigureReader
    heading_lines: Sequence[int]


class FigureSources:
    """Looks up the places of one proposal's figures."""

    def __init__(self, run_pages: RunPages, codes: Sequence[str], t: Translator) -> None:
        self._run_pages, self._codes, self._t = run_pages, codes, t
        self._costs = run_pages.owner.costs if run_pages.owner else None

    def of(self, given: TracedInput) -> list[Source]:
        return [self._source(place, given) for place in given.known_places]

    def _source(self, place: Place, given: TracedInput) -> Source:
        if place.source in NUMBER_FILES:
            return self._on_cost_line(place, given)
        if located := self._run_pages.locate(place.source):
            return self._in_concept(place, given.value, *located)
        is_gone = self._run_pages.bundle_pages is not None
        return Source(place.source, "", place.line, self._quote(place), has_changed=is_gone)

    def _on_cost_line(self, place: Place, given: TracedInput) -> Source:
        t, costs, is_baseline = self._t, self._costs, place.source == BASELINE
        lines = costs.baseline.items if costs else {}
        title = t("Cost baseline") if is_baseline else t("The projected measure")
        if said := _COST_LINE_QUOTE.match(place.quote if place.code else ""):
            code, field = place.code, said[1]
        else:  # format 1 names no line, so the value has to show it
            cells = ((c, f) for c in (*self._codes, *lines) for f in ("quantity", "unit_cost"))
            equal = ((c, f) for c, f in cells if c in lines and getattr(lines[c], f) == given.value)
            code, field = next(equal, ("", ""))
        if not code:
            return Source(title, has_changed=is_baseline and bool(costs))
        line = lines.get(code)
        value = Decimal(place.words) if place.words else given.value
        figure = f"{t.number(given.value)} {t.units(given.unit)}".strip()
        words = f"{(line and line.description) or code} · {t(labels.LINE_FIGURE[field])}: {figure}"
        holds = getattr(line, field, None) == value
        href = costs.href(code, field) if costs and line and (holds or is_baseline) else ""
        return Source(title, href, None, words, None, is_baseline and bool(costs) and not holds)

    def _in_concept(
        self, place: Place, value: Decimal, bundle_pages: BundlePages, document: Document
    ) -> Source:
        currency = self._run_pages.currency or "NOK"
        text, reader, heading_lines = _read_concept(bundle_pages, document.path, currency)
        title, address = bundle_pages.titles[document.path], bundle_pages.addresses[document.path]
        lines = text.split("\n")
        found = _same_figures(place, value, reader, lines)
        if not found:
            # Format 1 took any digits for a figure, so its line may stand and hold none.
            stands = not place.words and place.quote.strip("…") in text
            href = url(address) + (f"?quote={quote(self._quote(place))}" if stands else "")
            return Source(title, href, place.line, self._quote(place), has_changed=not stands)
        figure = min(
            found, key=lambda it: (abs(it.line - place.line), abs(it.start - (place.start or 0)))
        )
        before, after = _words_around(figure, reader)
        asked = {
            "figure": figure.words,
            "before": before[-CONTEXT_CHARACTERS:],
            "after": after[:CONTEXT_CHARACTERS],
            "repeat": lines[: figure.line - 1].count(lines[figure.line - 1]),
        }
        query = urlencode({key: each for key, each in asked.items() if each}, quote_via=quote)
        href = f"{url(address)}?{query}{_heading_above(figure.line, heading_lines, document)}"
        words = self._quote(place) if place.words else figure.quote
        return Source(title, href, figure.line, words, origin_of(text, figure.line))

    def _quote(self, place: Place) -> str:
        if not (column := _column_in(place)):
            return place.quote if place.words else plain_text(place.quote)
        heading, how, rows, first, last = column.groups()
        phrase = labels.COLUMN_FIGURE[how]
        return self._t(phrase, column=heading, n=int(rows), first=first, last=last)


@cached_per_bundle
def _read_concept(bundle_pages: BundlePages, path: str, currency: str) -> _Concept:
    text = read_content(bundle_pages.bundle, path).decode(errors="replace")
    first = bundle_pages.bundle.documents[path].body_line
    body = from_line(text, first)
    headings = outline(path, body.encode(), first).headings
    return _Concept(text, shared_reader(body, first, currency), [each.line for each in headings])


def _column_in(place: Place) -> re.Match[str] | None:
    return _COLUMN_QUOTE.fullmatch(place.quote) if place.column and not place.row else None


def _same_figures(
    place: Place, value: Decimal, reader: FigureReader, lines: Sequence[str]
) -> list[Figure]:
    """The figures in today's text that the record quotes, wherever they have moved."""
    if column := _column_in(place):
        columns = columns_called(reader, place.words, "sum" if column[2] == "sum" else "mean")
        same = (each.figure for each in columns if each.figure.quote == place.quote)
        return [each for each in same if _digits(each.value) == _digits(value)]
    if place.words:
        return [f for f in reader.near(value) if (f.quote, f.words) == (place.quote, place.words)]
    quoted = place.quote.strip("…")
    return [f for f in reader.near(value) if f.value == value and quoted in lines[f.line - 1]]


def _digits(value: Decimal) -> str:
    """A number without its scale, since a record may give 0.06 for 6 %."""
    return f"{value:.10e}".partition("e")[0]


def _words_around(figure: Figure, reader: FigureReader) -> tuple[str, str]:
    """The text of the figure's paragraph or table row, before it and after it."""
    passages: Sequence[Passage] = ()
    for block in reader.blocks:
        if isinstance(block, Passage):
            passages = [block] if block.line <= figure.line else passages
        elif block.headings and block.headings[0].line <= figure.line:
            passages = _row_at(figure.line, block)
    texts = [passage.text for passage in passages]
    for n, passage in enumerate(passages):
        for words in re.finditer(f"(?={re.escape(figure.words)})", passage.text):
            if passage.position(words.start()) == (figure.line, figure.start):
                before, after = texts[n][: words.start()], texts[n][words.start() :]
                after = after.removeprefix(figure.words)
                return " ".join([*texts[:n], before]), " ".join([after, *texts[n + 1 :]])
    return "", ""


def _row_at(line: int, table: Table) -> Sequence[Passage]:
    return next((cells_of(*row) for row in table.lines if row[0] == line), table.headings)


def _heading_above(line: int, heading_lines: Sequence[int], document: Document) -> str:
    """The fragment at which a browser with no JavaScript opens the page."""
    above = sum(heading <= line for heading in heading_lines)
    return f"#{quote(document.fragment_ids[above - 1])}" if above else ""
