"""A price table's header, and the column names that are known, in English and Norwegian."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import get_args
from unicodedata import normalize

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.adjustments import Adjustment
from bundlegate.authoring.prices.currencies import CURRENCY
from bundlegate.authoring.prices.sheet_options import Role, SheetOptions, column_number, refusal
from bundlegate.authoring.tables.table import Row, Table, column_letters
from bundlegate.base.phrases import did_you_mean, join_names

ABOVE = " › "  # between the two parts of a name in a header of two rows

# Written without spaces or punctuation. A name in an earlier group wins over one in a later.
_NAMES: dict[Role, tuple[str, ...]] = {
    "code": (
        "postnr postnummer payitem payitemno payitemnumber costcode kostnadskode itemcode",
        "prosess prosessnr prosesskode kode code",
        "post konto kontonr kontonummer account accountno"
        " itemno itemnumber varenr varenummer artikkelnr nskode",
        "item",
        "art no nr id ref sn sno slno srno serialno pos lineitem lineno partno partnumber pn sku",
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
        "betegnelse navn name text itemname desc descriptionofwork descriptionofworks"
        " particulars produkt item",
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


@dataclass(frozen=True, eq=False)
class Header:
    table: Table
    row: Row
    columns: Mapping[Role, int]
    adjustments: Mapping[int, Adjustment]  # by column
    subtotals: Sequence[int] = ()  # columns in which a row with no total may have its amount
    is_added: bool = False  # it reads a further column of rows that another header reads too

    @cached_property
    def places(self) -> list[int]:
        """Each role's column in the order of `Role`, and -1 for a role that has none."""
        return [self.columns.get(role, -1) for role in get_args(Role)]

    @property
    def price_role(self) -> Role:
        return "unit_cost" if "unit_cost" in self.columns else "total"

    def name_of(self, role: Role) -> str:
        return " ".join(self.row.cells[self.columns[role]].split()) or column_letters(
            self.columns[role]
        )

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
    """Whether a heading surely names a code, which `No` or `ID` alone does not."""
    return any(_key(cell) in names for names in _GROUPS["code"][:-1])


def is_known_name(cell: str) -> bool:
    return bool(_key(cell))


def normalised(text: str) -> str:
    """The text without the differences in case and spacing that a person would overlook."""
    return " ".join(normalize("NFC", text).casefold().split())


def _named(cells: Sequence[str], name: str) -> list[int]:
    spellings = (map(normalised, (cell, cell.rpartition(ABOVE)[2])) for cell in cells)
    return [n for n, names in enumerate(spellings) if normalised(name) in names]


def _lettered(cells: Sequence[str], letters: str) -> list[int]:
    number = column_number(letters)
    return [number] if number is not None and number < len(cells) else []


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
