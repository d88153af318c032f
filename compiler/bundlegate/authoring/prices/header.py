"""Recognises the row that names a price table's columns, in English or Norwegian."""

import re
import shlex
from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.adjustments import Adjustment, adjustment_named
from bundlegate.authoring.prices.cell_numbers import CURRENCY, multiply_out, parse_number
from bundlegate.authoring.prices.sheet_options import Role, SheetOptions, quoted, refusal
from bundlegate.authoring.tables.table import Row, Table, column_letters
from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import did_you_mean, join_names

REQUIRED: tuple[Role, ...] = ("code", "quantity", "unit_cost")
_ROWS_SAMPLED = 60
ABOVE = " › "  # between the two parts of a name in a header of two rows

# Written without spaces or punctuation. A name in an earlier group wins over one in a later.
_NAMES: dict[Role, tuple[str, ...]] = {
    "code": (
        "postnr postnummer payitem payitemno payitemnumber costcode kostnadskode itemcode",
        "prosess prosessnr prosesskode kode code",
        "post itemno itemnumber varenr varenummer artikkelnr nskode",
        "item",
    ),
    "quantity": (
        "mengde mengd quantity qty",
        "antall antal anslåttmengde antattmengde estimertmengde kontraktsmengde estimatedquantity"
        " estqty",
    ),
    "unit_cost": (
        "enhetspris enhpris einingspris enhetskostnad prisperenhet prisprenhet stykkpris"
        " unitprice unitcost unitrate priceperunit costperunit",
        "rate",
    ),
    "description": (
        "beskrivelse description itemdescription spesifikasjon nskodespesifikasjon tekst omtale",
        "betegnelse navn name text item",
    ),
    "unit": (
        "enhet enh eining eh måleenhet mengdeenhet unit units uom uofm um unitofmeasure"
        " unitofmeasurement",
    ),
    "total": (
        "sum total totalt totalpris beløp amount extension extendedprice linetotal totalprice"
        " totalcost",
        "nettosum nettobeløp sumpost postsum linjesum delsum sumpris kostnad totalkostnad"
        " totalamount totalbeløp itemtotal lineamount bidamount extendedamount extendedcost",
    ),
    "currency": ("valuta currency",),
}
_GROUPS = {role: [set(group.split()) for group in groups] for role, groups in _NAMES.items()}
# The line's total beside a unit price, and the unit price beside a total. Alone it may be either.
_PRICE = {"pris", "price"}
_KNOWN = _PRICE.union(*(names for groups in _GROUPS.values() for names in groups))
# Only what leaves the numbers' meaning alone: `Enhetspris (1000 kr)` must not be recognised.
_QUALIFIER = re.compile(
    rf"(?:\bi\b|\bin\b)?\s*(?:{CURRENCY})|\b(?:eks|ekskl|ex|excl|uten)\b\W*(?:mva|vat|tax)\b",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(r"(?:(?<![(\d])\d\)|[¹²³])$")


class Header(NamedTuple):
    table: Table
    row: Row
    columns: Mapping[Role, int]
    adjustments: Mapping[int, Adjustment]  # by column

    @property
    def price_role(self) -> Role:
        return "unit_cost" if "unit_cost" in self.columns else "total"

    def name_of(self, role: Role) -> str:
        return " ".join(self.row.cells[self.columns[role]].split())

    def column(self, name: str) -> int:
        found = _named(self.row.cells, name) or _lettered(self.row.cells, name)
        if len(found) != 1:
            names = [cell for cell in self.row.cells if cell]
            raise refusal(
                f"{'several columns are' if found else 'no column is'} named '{name}'",
                [f"{self.table.name}, row {self.row.number} has {join_names(names, 40)}"],
                f"Give one of those names, or a column's letter.{did_you_mean(name, names)}",
            )
        return found[0]


def header_in(table: Table, row: Row, options: SheetOptions) -> Header | None:
    """Read a row as a price header, or give None if it is not one."""
    found = roles_in(row.cells, options)
    if not is_complete(found):
        return None
    for role in ("code", "quantity", "unit_cost" if "unit_cost" in found else "total"):
        if len(found[role]) > 1:
            raise refusal(
                f"{table.name}, row {row.number}: several columns could hold the {role}",
                [f"{column_letters(n)}: {quoted(row.cells[n])}" for n in found[role]],
                f"Choose one, as in --column {role}={column_letters(found[role][0])}",
            )
    columns = {role: places[0] for role, places in found.items()}
    if totals := found.get("total"):  # each bidder's total stands after that bidder's price
        columns["total"] = next((n for n in totals if n > columns.get("unit_cost", 0)), totals[0])
    elif (total := _column_that_multiplies_out(table, row, columns)) is not None:
        columns["total"] = total
    else:
        _refuse_total_as_unit_cost(row.cells[columns["unit_cost"]], options)
        _refuse_hidden_columns(table, row, columns, options)
    adjustments = {
        n: kind
        for n, cell in enumerate(row.cells)
        if n not in columns.values() and (kind := adjustment_named(cell.rpartition(ABOVE)[2]))
    }
    return Header(table, row, columns, adjustments)


def is_complete(roles: Collection[Role]) -> bool:
    return "code" in roles and "quantity" in roles and ("unit_cost" in roles or "total" in roles)


def _column_that_multiplies_out(table: Table, row: Row, columns: Mapping[Role, int]) -> int | None:
    """The column that holds quantity × unit cost in the rows below a header, whatever its name."""
    start = bisect_right(table.rows, row.number, key=lambda it: it.number)
    figures = [
        (line, quantity, price)
        for line in table.rows[start : start + _ROWS_SAMPLED]
        if parse_number(quantity := line.cell(columns["quantity"]))
        and parse_number(price := line.cell(columns["unit_cost"]))
    ]
    for column in sorted(range(len(row.cells)), key=lambda n: (n < columns["unit_cost"], n)):
        if column in columns.values():
            continue
        stated = [
            (q, p, line.cell(column)) for line, q, p in figures if parse_number(line.cell(column))
        ]
        agreeing = [it for it in stated if multiply_out(*it)]
        # Where a factor is 1, a copy of the other one multiplies out too.
        is_telling = any(total not in (quantity, price) for quantity, price, total in agreeing)
        if agreeing and words.NAMES_A_TOTAL.search(row.cells[column]):
            return column
        if is_telling and len(agreeing) * 2 >= len(stated):
            return column
    return None


def _refuse_total_as_unit_cost(name: str, options: SheetOptions) -> None:
    is_named = normalised(options.columns.get("unit_cost", "")) == normalised(name)
    if is_named and words.NAMES_A_TOTAL.search(name) and not words.NAMES_A_RATE.search(name):
        raise Refusal(
            f"{quoted(name)} seems to hold each row's total, which must not be multiplied by the"
            f" quantity. Pass --column {shlex.quote(f'total={name}')}; or, if it is the price of"
            " one unit, give the column's letter"
        )


def _refuse_hidden_columns(
    table: Table, row: Row, columns: Mapping[Role, int], options: SheetOptions
) -> None:
    for role in ("quantity", "unit_cost"):
        if columns[role] in table.hidden_columns and role not in options.columns:
            letters = column_letters(columns[role])
            raise refusal(
                f"{table.name}: the {role} is in a hidden column, and no total shows that it holds",
                [f"{letters}: {quoted(row.cells[columns[role]])}"],
                f"Pass --column {role}={letters} to read it, or name the column to read instead.",
            )


def roles_in(cells: Sequence[str], options: SheetOptions) -> dict[Role, list[int]]:
    """Find the columns that could play each role, by their names."""
    found: dict[Role, list[int]] = {}
    for role, name in options.columns.items():
        if not (places := _named(cells, name) or _lettered(cells, name)):
            return {}
        found[role] = places
    keys = {n: _key(cell) for n, cell in enumerate(cells) if cell}

    def claim(role: Role, names: set[str]) -> None:
        taken = {n for places in found.values() for n in places}
        if places := [n for n, key in keys.items() if key in names and n not in taken]:
            found.setdefault(role, places)

    for role, groups in _GROUPS.items():
        for names in groups:
            claim(role, names)
    if "unit_cost" in found:
        claim("total", _PRICE)
    elif "total" in found:
        claim("unit_cost", _PRICE)
    return found


def names_a_code(cell: str) -> bool:
    return any(_key(cell) in names for names in _GROUPS["code"])


def normalised(text: str) -> str:
    """The text without the differences in case and spacing that a person would overlook."""
    return " ".join(normalize("NFC", text).casefold().split())


def _named(cells: Sequence[str], name: str) -> list[int]:
    spellings = (map(normalised, (cell, cell.rpartition(ABOVE)[2])) for cell in cells)
    return [n for n, names in enumerate(spellings) if normalised(name) in names]


def _lettered(cells: Sequence[str], letters: str) -> list[int]:
    """A header is words, so a letter does not pick a cell that holds a number."""
    return [
        n
        for n, cell in enumerate(cells)
        if column_letters(n) == letters and re.search(r"[^\W\d]{2}", _QUALIFIER.sub("", cell))
    ]


@lru_cache(maxsize=4096)
def _key(cell: str) -> str:
    """The known name that a heading stands for. Of two rows: the whole, lower or upper part."""
    parts = (_FOOTNOTE.sub("", normalised(part.replace("_", " "))) for part in cell.split(ABOVE, 1))
    keys = [re.sub(r"[\W_]", "", _QUALIFIER.sub("", part)) for part in parts]
    known = next((key for key in ("".join(keys), *reversed(keys)) if key in _KNOWN), "")
    return known or ("quantity" if unit_in_heading(cell) else "")


def unit_in_heading(cell: str) -> str:
    """Find the unit in a quantity's heading: the `kWh` of `Mengde (kWh)`."""
    match = re.fullmatch(rf"(\w+)\s*[(\[]({words.UNIT})[)\]]", cell)
    is_quantity = match and any(normalised(match[1]) in names for names in _GROUPS["quantity"])
    return match[2] if match and is_quantity else ""
