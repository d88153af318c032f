"""Finds the prices' currency and scale in titles, headers and number formats."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import NamedTuple

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.cell_numbers import parse_number
from bundlegate.authoring.prices.currencies import (
    SIGNS,
    currencies_in,
    fit_one_currency,
    likeliest_currency,
    without_currencies,
)
from bundlegate.authoring.prices.priced_row import PricedRow
from bundlegate.authoring.prices.sheet_options import SheetOptions, quoted, refusal
from bundlegate.authoring.tables.table import Row, Table
from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import join_names
from bundlegate.formats.costs import DEFAULT_CURRENCY

_WORDS = re.compile(rf"[^\W\d]|[{SIGNS}]")
_DIGIT = re.compile(r"\d")
_IN_A_TEXT_BOX = -1  # in place of a row's number


class SheetText(NamedTuple):
    """A title, heading or format label, which may name a currency or a scale."""

    table: str
    row: int
    text: str
    is_about_prices: bool

    @property
    def names_a_scale(self) -> bool:
        is_bare = words.THOUSAND_ALONE.fullmatch(self.text.rpartition(":")[2].strip())
        return bool(words.SCALED.search(self.text) or (is_bare and self.is_about_prices))

    @property
    def currencies(self) -> set[str]:
        return currencies_in(words.DRAWINGS.sub("", self.text)) if self.is_about_prices else set()

    def __str__(self) -> str:
        place = "a text box" if self.row == _IN_A_TEXT_BOX else f"row {self.row}"
        return f"{self.table}, {place}: {quoted(self.text)}"


def texts_outside_the_figures(
    tables: Sequence[Table], lines: Sequence[PricedRow]
) -> list[SheetText]:
    """Collect the titles, headings and format labels, each where it first stands."""
    first: dict[tuple[str, bool], SheetText] = {}
    for text in (*_in_formats(lines), *_outside_the_lines(tables, lines)):
        first.setdefault((text.text, text.is_about_prices), text)
    return list(first.values())


def _in_formats(lines: Sequence[PricedRow]) -> Iterator[SheetText]:
    for line in lines:
        table, number = line.header.table, line.source.number
        if label := table.label(number, line.header.columns[line.header.price_role]):
            yield SheetText(table.name, number, label, is_about_prices=True)


def _outside_the_lines(tables: Sequence[Table], lines: Sequence[PricedRow]) -> Iterator[SheetText]:
    taken = {id(line.source) for line in lines}
    headers = {id(line.header.table): line.header for line in lines}
    for table in tables:
        columns = headers[id(table)].columns if id(table) in headers else {}
        money = (columns.get("unit_cost"), columns.get("total"))
        for row in _with_texts_around(table):
            if id(row) in taken:
                continue
            is_a_header = id(table) in headers and row.cells == headers[id(table)].row.cells
            is_about_prices = _is_about_prices(row) and not is_a_header
            for column, cell in enumerate(row.cells):
                if _WORDS.search(cell):
                    heads_money = column in money and not _DIGIT.search(cell)
                    yield SheetText(table.name, row.number, cell, is_about_prices or heads_money)


def _with_texts_around(table: Table) -> Sequence[Row]:
    boxes = (Row(_IN_A_TEXT_BOX, [line]) for it in table.text_boxes for line in it.splitlines())
    return (*table.captions, *boxes, *table.rows)


def _is_about_prices(row: Row) -> bool:
    """Whether a row speaks of the prices, as `Alle priser …` does, or holds only a scale."""
    is_a_scale = all(words.THOUSAND_ALONE.fullmatch(cell) for cell in row.cells if cell)
    return is_a_scale or any(map(words.ABOUT_PRICES.match, row.cells))


def refuse_scaled_prices(texts: Sequence[SheetText]) -> None:
    if scaled := [str(text) for text in texts if text.names_a_scale]:
        raise refusal(
            "the prices may be in thousands, millions or øre",
            scaled,
            "Say what they must be multiplied by, as in --price-scale 1000, or --price-scale 1.",
        )


def currencies_nearby(tables: Sequence[Table], lines: Sequence[PricedRow]) -> Iterator[str]:
    """The currencies in the lines' units and totals, and in short labels and sums around them."""
    for unit in {line.cells.unit for line in lines}:
        yield from currencies_in(unit)
    for line in lines:
        yield from currencies_in(
            line.header.table.label(line.source.number, line.header.columns.get("total", -1))
        )
    taken = {id(line.source) for line in lines}
    for table in tables:
        for row in _with_texts_around(table):
            if id(row) in taken or any(map(words.EXCHANGE.search, row.cells)):
                continue
            has_figures = any(map(parse_number, row.cells))
            for column, cell in enumerate(row.cells):
                if has_figures or not words.ALSO_A_TRADE.fullmatch(cell):
                    is_a_label = words.CURRENCY_LABEL.fullmatch(without_currencies(cell))
                    yield from currencies_in(cell) if is_a_label else ()
                yield from currencies_in(table.label(row.number, column))


class Currency(NamedTuple):
    code: str
    assumption: str = ""  # what was assumed to get it, as a note


def currency_of(
    written: Set[str], texts: Sequence[SheetText], nearby: Iterable[str], options: SheetOptions
) -> Currency:
    """Decide the currency. `--currency` overrules a title or a format, but not a price's sign."""
    if options.currency:
        return Currency(_if_it_fits(options.currency.upper(), written))
    seen = set(written).union(*(text.currencies for text in texts)) or set(nearby)
    if options.usual_currency and fit_one_currency(seen, options.usual_currency):
        return Currency(options.usual_currency)
    if not seen:
        note = f"The sheet names no currency, so it is {DEFAULT_CURRENCY}; see --currency."
        return Currency(DEFAULT_CURRENCY, note)
    code = _if_it_fits(likeliest_currency(seen), seen)
    if code in (*seen, DEFAULT_CURRENCY):
        return Currency(code)
    return Currency(code, f"{quoted(min(seen))} is taken as {code}; see --currency.")


def _if_it_fits(currency: str, signs: Set[str]) -> str:
    if fit_one_currency(signs, currency):
        return currency
    is_shown = any(fit_one_currency({sign}, currency) for sign in signs)
    names = join_names(sorted(signs if is_shown else {*signs, currency}))
    raise Refusal(
        f"the prices are given in several currencies ({names}), and a baseline has one."
        " Convert them, or keep one with --where; if only a title or a cell's format is"
        " wrong, pass --currency"
    )
