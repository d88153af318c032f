"""What titles, headers and number formats say of the prices: their scale and their currency."""

import re
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.amounts import currencies_in
from bundlegate.authoring.prices.entry import PricedRow
from bundlegate.authoring.prices.request import Request, quoted, refusal
from bundlegate.authoring.tables.table import Row, Table
from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import join_names
from bundlegate.formats.costs import DEFAULT_CURRENCY

_WORDS = re.compile(r"[^\W\d]|[$€£]")
_DIGIT = re.compile(r"\d")
_CROWNS = {"NOK", "SEK", "DKK", "ISK"}


class Remark(NamedTuple):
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
        return f"{self.table}, row {self.row}: {quoted(self.text)}"


def remarks_in(tables: Sequence[Table], lines: Sequence[PricedRow]) -> list[Remark]:
    """Each text once, where it first stands."""
    first: dict[tuple[str, bool], Remark] = {}
    for remark in (*_in_formats(lines), *_outside_the_lines(tables, lines)):
        first.setdefault((remark.text, remark.is_about_prices), remark)
    return list(first.values())


def _in_formats(lines: Sequence[PricedRow]) -> Iterator[Remark]:
    for line in lines:
        table, number = line.header.table, line.row.number
        if label := table.label(number, line.header.columns[line.header.price_role]):
            yield Remark(table.name, number, label, is_about_prices=True)


def _outside_the_lines(tables: Sequence[Table], lines: Sequence[PricedRow]) -> Iterator[Remark]:
    taken = {id(line.row) for line in lines}
    headers = {id(line.header.table): line.header for line in lines}
    for table in tables:
        columns = headers[id(table)].columns if id(table) in headers else {}
        money = (columns.get("unit_cost"), columns.get("total"))
        for row in (*table.captions, *table.rows):
            if id(row) in taken:
                continue
            is_about_prices = _is_about_prices(row)
            for column, cell in enumerate(row.cells):
                if _WORDS.search(cell):
                    heads_money = column in money and not _DIGIT.search(cell)
                    yield Remark(table.name, row.number, cell, is_about_prices or heads_money)


def _is_about_prices(row: Row) -> bool:
    """It says so, as `Alle priser …` does, or holds nothing but a scale."""
    is_a_scale = all(words.THOUSAND_ALONE.fullmatch(cell) for cell in row.cells if cell)
    return is_a_scale or any(map(words.ABOUT_PRICES.match, row.cells))


def refuse_scaled_prices(remarks: Sequence[Remark]) -> None:
    if scaled := [str(remark) for remark in remarks if remark.names_a_scale]:
        raise refusal(
            "the prices may be in thousands, millions or øre",
            scaled,
            "Say what they must be multiplied by, as in --price-scale 1000, or --price-scale 1.",
        )


def currency_of(written: Set[str], remarks: Sequence[Remark], request: Request) -> str | None:
    """A stated currency overrules a title or a format, but not what is written in the prices."""
    seen, stated = set(written), request.currency
    if not stated:
        seen.update(*(remark.currencies for remark in remarks))
    if not stated and request.usual_currency and fit_one_currency(seen, request.usual_currency):
        return request.usual_currency
    by_sign = "USD" if "$" in seen else DEFAULT_CURRENCY
    currency = stated.upper() if stated else min(seen - {"KR", "$"}, default=by_sign)
    if not fit_one_currency(seen, currency):
        signs = {*seen, currency} if stated else seen
        names = join_names(sorted("kr" if sign == "KR" else sign for sign in signs))
        raise Refusal(
            f"the prices are given in several currencies ({names}), and a baseline has one."
            " Convert them, or keep one with --where; if only a title or a cell's format is"
            " wrong, pass --currency"
        )
    return currency if seen or stated else None


def fit_one_currency(signs: Set[str], currency: str) -> bool:
    """`kr` is the sign of any crown, and `$` of any dollar."""
    return all(
        sign == currency
        or (sign == "KR" and currency in _CROWNS)
        or (sign == "$" and currency.endswith("D"))
        for sign in signs
    )
