"""Reads a spreadsheet with one measure to a row, under English or Norwegian headings."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.cell_numbers import (
    NumberReader,
    describe_struck,
    is_wholly_struck,
)
from bundlegate.authoring.prices.currencies import CURRENCY, currencies_in, fit_one_currency
from bundlegate.authoring.prices.sheet_options import quoted
from bundlegate.authoring.prices.sources import tables_of_file
from bundlegate.authoring.scaffold.typed_measure import MONEY_KEYS, SAVING, TypedMeasure
from bundlegate.authoring.tables.table import STRUCK, Row, Table, Uncalculated
from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import join_names

_HEADINGS = {
    "label": r"measures?( name)?|label|name|title|approach|tiltak(et|snavn)?|navn|tittel",
    "id": r"((measure|tiltaks?) ?)?id",
    "number": r"((measure|tiltaks?) ?)?(no|nr|number|nummer)",
    "description": r"description|why|beskrivelse|begrunnelse",
    "affected_codes": (
        r"((cost|affected) )?codes?|cost lines?|(kostnads)?(koder?|linjer?)|post(nr|er)?"
        r"|konto(nr|er)?|accounts?"
    ),
    "measure_type": r"(measure )?type|(tiltaks)?type|type tiltak",
    "calculation": r"calculation|formula|beregning|utregning|formel|regnestykke",
    SAVING: r"((claimed|annual|yearly) )?savings?|(årlig )?(besparelse|innsparing)",
    "citations": r"citations?|sources?|kilder?|kjelder?",
    "investment": r"investment( cost)?|capex|investering(skostnad)?",
    "grant": r"grants?|subsidy|tilskudd|tilskot|(enova ?)?støtte",
    "added_cost": r"(added|extra) costs?|(årlig )?(merkostnad(er)?|(økt|ekstra) (drifts)?kostnad)",
    "lifetime_years": r"life(time| time|span)?|levetid",
    "recurs": r"recurs|gjentas|gjentakelse",
    "requires": r"requires|depends on|krever|forutsetter|avhenger av",
    "excludes": r"excludes|alternative to|utelukker|alternativ til",
    "combines_with": r"combines with|(kan )?kombineres med",
}
# What may follow a heading. Another unit, as in `Saving (kWh)`, makes it another column.
_UNIT = rf"(?: (?:{CURRENCY}|in?|a|per|pr|years?|år|året|eksk?l?|excl?|mva|vat))*"
_TOTAL = re.compile(r"(grand |sub|del)?(sum|total|totalt|i alt)\b", re.IGNORECASE)
_ROWS_ABOVE_HEADER = 50


class MeasureSheet(NamedTuple):
    measures: list[TypedMeasure]
    notes: list[str]  # on each column and row that was not read


def read_measure_sheet(path: Path, currency: str, decimal_mark: str | None) -> MeasureSheet:
    table, header, columns = _find_table(path)
    _check_money_headings(table, header, columns, currency)
    rows = [
        row
        for row in table.rows
        if row.number > header.number and any(row.cells) and _columns_in(row) != _columns_in(header)
    ]
    money = [row.cell(columns[key]) for key in MONEY_KEYS if key in columns for row in rows]
    numbers = NumberReader(money, decimal_mark)
    sheet = MeasureSheet([], [])
    if unread := [cell for at, cell in enumerate(header.cells) if at not in columns.values()]:
        names = join_names(map(quoted, filter(None, unread)))
        sheet.notes.extend([f"{table.name}: these columns were not read: {names}"] * bool(names))
    for row in rows:
        place = f"{table.name}, row {row.number}"
        texts = {
            key: table.merged.get((row.number, at), row.cell(at)) for key, at in columns.items()
        }
        if why := _why_not_a_measure(row, texts):
            sheet.notes.append(f"{place} was left out: {why}")
            continue
        for problem in _problems(table, header, row, columns, currency):
            raise Refusal(f"{place}: {problem}")
        if row.number in table.hidden_rows:
            sheet.notes.append(f"{place} is hidden in the workbook, and was read")
        label, number = " ".join(texts.pop("label").split()), texts.pop("number", "")
        sheet.measures.append(TypedMeasure(label, texts, place, number, numbers))
    if not sheet.measures:
        raise Refusal(f"{table.name} has no measures under its header")
    return sheet


def _find_table(path: Path) -> tuple[Table, Row, dict[str, int]]:
    found = []
    for table in tables_of_file(path):
        for row in () if table.is_hidden else table.rows[:_ROWS_ABOVE_HEADER]:
            if {"label", "affected_codes"} <= _columns_in(row).keys():
                found.append((table, row))
                break
    if not found:
        raise Refusal(
            f"{path.name} has no header with a column for the measure and one for its cost codes,"
            " such as 'Measure' and 'Codes', or 'Tiltak' and 'Kode'"
        )
    if len(found) > 1:
        sheets = join_names(table.sheet for table, _ in found)
        raise Refusal(f"{path.name} has several sheets of measures ({sheets}); keep only one")
    [(table, header)] = found
    columns = _columns_in(header)
    for places in columns.values():
        if len(places) > 1:
            names = join_names(quoted(header.cells[at]) for at in places)
            raise Refusal(f"{table.name} has several columns for one thing ({names}); keep one")
    return table, header, {key: places[0] for key, places in columns.items()}


def _columns_in(row: Row) -> dict[str, list[int]]:
    columns: dict[str, list[int]] = {}
    for at, cell in enumerate(row.cells):
        heading = " ".join(re.findall(r"[^\W_]+|%", cell.lower()))
        for key, pattern in _HEADINGS.items():
            if re.fullmatch(f"(?:{pattern}){_UNIT}", heading):
                columns.setdefault(key, []).append(at)
                break
    return columns


def _check_money_headings(
    table: Table, header: Row, columns: Mapping[str, int], currency: str
) -> None:
    """Refuse a title or heading which says that amounts are in thousands or another currency."""
    for row in (row for row in table.rows if row.number <= header.number):
        for cell in filter(words.SCALED.search, row.cells):
            raise Refusal(
                f"{table.name}, row {row.number}: {quoted(cell)} says that amounts are scaled."
                f" Write them in whole {currency}"
            )
    for heading in (header.cells[columns[key]] for key in MONEY_KEYS if key in columns):
        if not fit_one_currency(currencies_in(heading), currency):
            raise Refusal(f"{table.name}: {quoted(heading)} is not in the baseline's {currency}")


def _why_not_a_measure(row: Row, texts: Mapping[str, str]) -> str:
    first = next(filter(None, row.cells))
    if is_wholly_struck(texts["label"]):
        return describe_struck(texts["label"])
    if sum(map(bool, row.cells)) == 1:
        return f"it holds only {quoted(first)}"
    is_total = _TOTAL.match(first) and texts["affected_codes"] in ("", first)
    return "it is a total" if is_total else ""


def _problems(
    table: Table, header: Row, row: Row, columns: Mapping[str, int], currency: str
) -> Iterator[str]:
    if any(row.cells[len(header.cells) :]):
        yield (
            "there are more cells than headings. If a decimal comma has cut a number in two, save"
            " the file with semicolons"
        )
    if not row.cell(columns["label"]):
        yield "the measure has no name"
    for key, at in columns.items():
        cell, shown, heading = row.cell(at), table.label(row.number, at), quoted(header.cells[at])
        if type(cell) is Uncalculated:
            yield f"{heading} is unknown {cell}"
        if STRUCK in cell:
            yield describe_struck(cell)
        if key in MONEY_KEYS and (row.number, at) in table.merged:
            yield f"{heading} is merged with the row above; give each measure its own amount"
        is_money = "%" not in shown and fit_one_currency(currencies_in(shown), currency)
        if key in MONEY_KEYS and not is_money:
            yield f"{heading} is shown in {shown}, and not in {currency}"
