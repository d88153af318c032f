"""What a table's headings, row labels and unit column say about the numbers in its cells."""

import re
from collections import Counter
from functools import cached_property, lru_cache

from bundlegate.validator.figures.numbers import YEAR_NUMBER, Number
from bundlegate.validator.figures.passages import Passage, Table
from bundlegate.validator.figures.unit_phrases import rate_in_label, unit_in_label, with_rate
from bundlegate.validator.figures.vocabulary import Dialect, Units
from bundlegate.validator.units import COUNT, HOUR

PRICE_WORD = re.compile(r"pris|sats|tariff|koster|price|\brate|\bcosts\b|unit cost", re.IGNORECASE)
_MONEY_WORD = re.compile(rf"{PRICE_WORD.pattern}|kostnad|beløp|leie|cost|amount|\bsum\b", re.I)
_COUNT_WORD = re.compile(r"\b(?:antall|ant\.|stk|number|no\. of|count|qty)", re.IGNORECASE)
_UNIT_COLUMN = re.compile(r"(?:måle)?enhet|benevn\w+|units?|uom|unit of measure", re.IGNORECASE)
_NAMING_COLUMN = re.compile(
    r"#|nr\.?|no\.?|id|post(?:nr\.?)?|kode|code|trinn|step|stage|uke|week|måned|month|dato|date",
    re.IGNORECASE,
)
_YEAR_WORD = re.compile(r"(?<!per )(?<!/)(?<!a )\b(?:\w*år|årstall|year|built|bygd|bygget)\b", re.I)
_SET_OFF = re.compile(r"[(\[]")
_AMOUNTS_IN = (
    r"\b(?:beløp|tall|verdier|priser|kostnader|amounts|figures|values|prices|costs)\w*"
    r"(?: \w+){0,3}? (?:i|in) ([^:;]{1,30})"
)
_PAGE = r"(?:pp?|s)\.? ?\d"  # as in `(p.9)`, which is no price in pence
_CAPTION = re.compile(rf"{_AMOUNTS_IN}|(\((?!{_PAGE})[^()]*\))[.:]?$", re.IGNORECASE)
# What follows a table is about it only if it starts as a caption or a note does.
_CAPTION_BELOW = re.compile(
    rf"(?:(?:tabell|table|note|merknad|kilde|source)\b.{{0,400}}?|\(?alle? |\(?){_AMOUNTS_IN}", re.I
)


class TableLabels:
    def __init__(self, table: Table, dialect: Dialect) -> None:
        self.headings = [heading.text for heading in table.headings]
        self._dialect = dialect
        self._unit_column = next(
            (at for at, heading in enumerate(self.headings) if _UNIT_COLUMN.fullmatch(heading)),
            None,
        )
        caption = _CAPTION.search(Passage(table.caption, 0).text)
        said = (caption[1] or caption[2]) if caption else ""
        below = _CAPTION_BELOW.match(table.below)
        labels = (said, self.headings[0], below[1] if below else "")
        self._of_all = next(filter(None, (_unit_in(label, dialect) for label in labels)), ())
        self._table = table

    @cached_property
    def _rows_labelled(self) -> Counter[str]:
        return Counter(map(self.row_label, self._table.rows()))

    def row_name(self, row: list[Passage], column: int) -> str:
        """Its label, and its second cell too if other rows have the same label."""
        label = self.row_label(row) if column else ""
        second = row[1].text if column > 1 and self._unit_column != 1 else ""
        is_needed = second[:1].isalpha() and second not in label and self._rows_labelled[label] > 1
        return f"{label}, {second}" if is_needed else label

    def row_label(self, row: list[Passage]) -> str:
        """Its first cell, and the second too if the first is a mere number."""
        first = [cell.text for cell in row[:2]]
        is_numbered = first[0].isdecimal() and any(map(str.isalpha, first[-1][:1]))
        return " ".join(first) if is_numbered or not first[0] else first[0]

    def names_something(self, number: Number, row: list[Passage], column: int) -> bool:
        """Whether a cell's number is a year or a running number, and so no figure."""
        heading = self.headings[column]
        if number.is_stated:
            return False
        if _NAMING_COLUMN.fullmatch(heading):
            return True
        is_dated = column == 0 or _YEAR_WORD.search(f"{heading} {self.row_label(row)}")
        is_measured = self._stated_units(row, column)[0].dimension if column else False
        return bool(YEAR_NUMBER.fullmatch(number.digits) and is_dated and not is_measured)

    def units_of(self, number: Number, row: list[Passage], column: int) -> tuple[Units, bool]:
        """A cell's units, and whether anything states them."""
        heading, label = self.headings[column], self.row_label(row) if column else ""
        units, is_stated = number.units, number.is_stated
        if not is_stated:
            stated = self._stated_units(row, column)
            units = tuple(own * unit for own in units for unit in stated)
            is_stated = bool(stated[0] or _COUNT_WORD.search(f"{heading} {label}"))
        if PRICE_WORD.search(heading):
            units = with_rate(
                units, tuple(u for u in self._in_unit_column(row) if not u.currencies)
            )
        units = with_rate(units, _rate_in(heading, self._dialect))
        # A row's `per month` is about its amounts, and not about how many there are.
        if units[0].dimension or len(self.headings) == 2 or not _COUNT_WORD.search(heading):
            units = with_rate(units, _rate_in(label, self._dialect))
        return units, is_stated

    def _stated_units(self, row: list[Passage], column: int) -> Units:
        heading = self.headings[column]
        row_label = self.row_label(row) if column else ""
        label = _unit_in(row_label, self._dialect)
        if units := _unit_in(heading, self._dialect):
            # A heading such as `Skoledager` may say when, and leave the unit to `Effekt (kW)`.
            may_say_when = (units[0].period.above or units[0] == HOUR) and not _SET_OFF.search(
                heading
            )
            return units + label if may_say_when and _SET_OFF.search(row_label) else units
        is_count, is_money = _COUNT_WORD.search(heading), _MONEY_WORD.search(heading)
        for units in (self._in_unit_column(row), *(() if is_count else (label, self._of_all))):
            if units and (units[0].currencies or not is_money):
                return units
        return (COUNT,)

    def _in_unit_column(self, row: list[Passage]) -> Units:
        if self._unit_column is None or self._unit_column >= len(row):
            return ()
        return _unit_in(row[self._unit_column].text, self._dialect, is_unit=True)


# A large table repeats its labels in every row.
_unit_in = lru_cache(maxsize=1024)(unit_in_label)
_rate_in = lru_cache(maxsize=1024)(rate_in_label)
