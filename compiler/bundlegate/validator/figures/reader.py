"""The one reader of figures. Everything that shows or checks a concept's figure calls it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple

from bundlegate.base.numerals import GROUP_SPACE, readings_of
from bundlegate.base.visible_text import visible_text
from bundlegate.validator.figures.numbers import CURRENCY, Number, numbers_in
from bundlegate.validator.figures.passages import (
    DELIMITER_ROW,
    NumberedLine,
    Passage,
    Table,
    blocks,
)
from bundlegate.validator.figures.tables import PRICE_WORD, TableLabels
from bundlegate.validator.figures.unit_phrases import (
    lasts_some_months,
    rate_in_label,
    span_leading,
    unit_in_label,
    with_rate,
)
from bundlegate.validator.figures.vocabulary import OTHER_DIMENSIONS, Dialect, units_called
from bundlegate.validator.units import Unit

QUOTE_CHARACTERS = 400
# A longer text is searched for a figure's digits, and only the places that have them are read.
READ_WHOLE_CHARACTERS = 200_000
MOST_ROWS_READ = 2_000

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\bca\.)(?<!\bkr\.)(?<!\bmill\.)\s+(?=[A-ZÆØÅ])(?!NOK)")
_DELETED = re.compile(r"<(del|s|strike)>.*?(?:</\1>|\Z)", re.DOTALL)
_ENGLISH_WORD = re.compile(r"\b(?:the|and|of|is|are|with|from|year|hours|each|cost|costs)\b", re.I)
_NORWEGIAN_WORD = re.compile(r"\b(?:og|er|på|av|til|med|som|det|år|året|har|kan|antall)\b", re.I)
# `0,85` and `1,234.5` read only one way, and so show which decimal mark the writer uses.
_SHOWS_MARK = {
    point: re.compile(
        rf"[{point}](?<=\d.)(?:\d\d?|\d{{4,}}|(?<=\b0.)\d+|(?<=\d{{4}}.)\d+)(?![\d]|[.,]\d)"
        rf"|[{group}](?<=\d.)\d{{3}}[{group}]\d{{3}}"
    )
    for point, group in (".,", ",.")
}
_GROUPS_WITH_SPACE = re.compile(rf"\b\d{{1,3}}{GROUP_SPACE}\d{{3}}\b")
_NUMBERING = re.compile(
    r"(?:^#+|§|\b(?:kap|kl|pkt|krav|tabell|section|table)\.?) ?[\d.–-]+", re.I | re.M
)
_SAMPLE_CHARACTERS = 100_000  # in which the language and the decimal mark are looked for
_CLAUSE_START = re.compile(r".*(?:[;,]|\b(?:men|mens|but|while)\b)", re.DOTALL)
_INTRODUCES_VALUE = re.compile(r"(?::|=|\b(?:er|is))\s*$")
_EXCHANGE = re.compile(rf"\b1 ({CURRENCY}|euro) (?:=|er|is|koster|tilsvarer) $")
_DIFFERENCE_BEFORE = re.compile(
    r"(?:\b(?:med|by)|rabatt|avslag|reduksjon|besparelse|sparer|discount|rebate|reduction|saving"
    r"|saves)\w*(?: (?:på|er|of|is))?\W*$",
    re.IGNORECASE,
)
_SAVING_WORD = re.compile(r"besparelse|innsparing|\bspar|\bsav(?:ing|e)", re.IGNORECASE)
_DIFFERENCE_AFTER = re.compile(
    r"\b(?:lavere|billigere|mindre|avslag|rabatt|lower|cheaper|less|off|discount|below)\b", re.I
)


class Figure(NamedTuple):
    """One reading of a number. `3 t` gives two figures at one place, and so may `2,500`."""

    value: Decimal
    unit: Unit
    line: int
    start: int  # the columns of `words` in that line, from 0
    end: int
    words: str  # the number and its unit, as they are written
    quote: str  # can be read alone: a sentence, or a cell with its row label and column heading
    row: str = ""
    column: str = ""
    range: tuple[Decimal, Decimal] | None = None
    has_minus: bool = False
    reads_two_ways: bool = False
    is_bare: bool = False  # nothing says what it measures or counts
    is_price: bool = False  # called a price, though perhaps not said to be per anything
    is_difference: bool = False  # called a discount or a reduction
    is_loss: bool = False  # called a saving, but has a minus
    is_seasonal: bool = False  # said to last for some months only
    is_in_html_table: bool = False  # whose headings may give it a scale or a period


class FigureReader:
    """The figures of one body of markdown, whose first line has the number `first_line`."""

    def __init__(self, markdown: str, first_line: int = 1, currency: str = "NOK") -> None:
        self._markdown, self._first_line, self._currency = markdown, first_line, currency
        self.cut_short: set[Decimal] = set()  # values that stand in more rows than were read

    @cached_property
    def figures(self) -> list[Figure]:
        return [figure for block in self.blocks for figure in self._in_block(block)]

    @cached_property
    def blocks(self) -> list[Passage | Table]:
        return blocks(_as_seen(enumerate(self._lines, self._first_line)))

    def like(self, value: Decimal, units: Iterable[Unit] = ()) -> list[Figure]:
        """The figures that have this value's digits, or its size in one of the units."""
        is_small = len(self._markdown) <= READ_WHOLE_CHARACTERS
        figures = self.figures if is_small else self.near(value)
        index = self._index if is_small else _index_of(figures)
        keys = (digits_of(value), *(Fraction(value) * unit.scale for unit in units))
        return [figures[at] for at in sorted({at for key in keys for at in index.get(key, ())})]

    def near(self, value: Decimal) -> list[Figure]:
        """At least the figures that have this value's digits, in any scale."""
        if len(self._markdown) <= READ_WHOLE_CHARACTERS:
            return self.figures
        first, *rest = list("".join(map(str, value.as_tuple().digits)).strip("0") or "0")
        digits = "".join(rf"\D?{digit}" for digit in rest)
        has_digits = re.compile(rf"{first}(?<![1-9].){digits}(?:[ .,]?0)*+(?![.,]?\d)").search
        lines, rows = [], 0
        for at, line in enumerate(self._lines):
            if at not in self._structure:
                if not has_digits(line):
                    continue
                if (rows := rows + 1) > MOST_ROWS_READ:
                    self.cut_short.add(value)
                    continue
            lines.append((self._first_line + at, line))
        wanted = (
            block
            for block in blocks(_as_seen(lines))
            if isinstance(block, Table) or has_digits(block.text)
        )
        return [figure for block in wanted for figure in self._in_block(block)]

    def mentions(self, value: Decimal) -> bool:
        """Whether a whole number stands in the text at all, if only as a year or a label."""
        if value != value.to_integral_value() or len(self._markdown) > READ_WHOLE_CHARACTERS:
            return False
        alone = re.compile(rf"(?<![^\s(])(?<!\d ){value:.0f}(?![\w/:-]|[ .,]\d)")
        for block in self.blocks:
            rows = block.rows() if isinstance(block, Table) else [[block]]
            if any(alone.search(passage.text) for row in rows for passage in row):
                return True
        return False

    def in_cell(self, labels: TableLabels, row: list[Passage], column: int) -> Iterator[Figure]:
        cell, heading = row[column], labels.headings[column]
        label = labels.row_label(row) if column else ""
        for number in numbers_in(cell.text, self.dialect, is_cell=True):
            if labels.names_something(number, row, column):
                continue
            units, is_stated = labels.units_of(number, row, column)
            before = f"{label} {heading} {cell.text[: number.start]}"
            place = " · ".join(filter(None, (labels.row_name(row, column), heading)))
            quote = _shortened(cell.text, number.start)
            for figure in self._read(
                number._replace(units=units, is_stated=is_stated), cell, before
            ):
                yield figure._replace(
                    quote=f"{place}: {quote}" if place else quote,
                    row=label,
                    column=heading,
                    is_difference=figure.is_difference or bool(_DIFFERENCE_BEFORE.search(label)),
                )

    @cached_property
    def dialect(self) -> Dialect:
        english, norwegian = (
            len(w.findall(self._sample)) for w in (_ENGLISH_WORD, _NORWEGIAN_WORD)
        )
        return Dialect(self._currency, is_english=english > norwegian)

    @cached_property
    def _index(self) -> Mapping[object, list[int]]:
        return _index_of(self.figures)

    @cached_property
    def _lines(self) -> list[str]:
        return self._markdown.split("\n")

    @cached_property
    def _structure(self) -> set[int]:
        """The lines that give others their meaning: all but the plain rows of tables."""
        has_markup = re.compile(r"[<>`]|^[-|: ]*$").search
        may_have_markup = any(mark in self._markdown for mark in "<>`")
        kept = set()
        for at, line in enumerate(self._lines):
            if not line.startswith("|") or (may_have_markup and has_markup(line)):
                kept.add(at)
            if line[:4].strip("|-: ") == "" and DELIMITER_ROW.match(line):
                kept |= {at - 1, at}
        return kept

    @cached_property
    def _sample(self) -> str:
        return visible_text(self._markdown[:_SAMPLE_CHARACTERS])

    @cached_property
    def _decimal_marks(self) -> set[str]:
        sample = _NUMBERING.sub("", re.sub(r"\]\([^()]*\)|\d\d?\.\d\d?\.\d{4}", "", self._sample))
        marks = {mark for mark, shown in _SHOWS_MARK.items() if shown.search(sample)}
        if not marks and self.dialect.is_english:
            return {"."}
        return marks or ({","} if _GROUPS_WITH_SPACE.search(sample) else set())

    def _in_block(self, block: Passage | Table) -> Iterator[Figure]:
        if isinstance(block, Passage):
            yield from self._in_prose(block)
            return
        labels = TableLabels(block, self.dialect)
        for heading in block.headings:
            if not unit_in_label(heading.text, self.dialect):  # the 1000 in `1000 kr` is no figure
                yield from self._in_prose(heading)
        for row in block.rows():
            for column in range(len(row)):
                yield from self.in_cell(labels, row, column)

    def _in_prose(self, passage: Passage) -> Iterator[Figure]:
        text = passage.text
        ends = iter([*(end.end() for end in _SENTENCE_END.finditer(text)), len(text)])
        start, end, read_to = 0, next(ends), 0
        for number in numbers_in(text, self.dialect):
            while number.start >= end:
                start, end = end, next(ends)
            before = text[max(start, read_to, number.start - 120) : number.start]
            clause = _CLAUSE_START.sub("", before, count=1).strip()
            units, is_stated, read_to = number.units, number.is_stated, number.end
            is_introduced = not is_stated and _INTRODUCES_VALUE.search(before)
            if is_introduced and (said := unit_in_label(clause, self.dialect)):
                units, is_stated = said, True
            if units[0].dimension:
                units = with_rate(units, rate_in_label(clause, self.dialect, is_prose=True))
            if units[0].dimension and not units[0].dimension.below:
                units = with_rate(units, span_leading(text[start : start + 60]))
            if units[0].is_share:  # `Hver grad sparer 5 %`
                rates = rate_in_label(clause, self.dialect)
                units += tuple(units[0] / each for each in rates if each.only(OTHER_DIMENSIONS))
            if rate := _EXCHANGE.search(text, max(0, number.start - 20), number.start):
                units = with_rate(units, units_called(rate[1], self.dialect))
            first, last = max(start, number.start - QUOTE_CHARACTERS), number.end + QUOTE_CHARACTERS
            quote = _shortened(text[first : min(end, last)], number.start - first)
            for figure in self._read(
                number._replace(units=units, is_stated=is_stated), passage, before
            ):
                yield figure._replace(quote=quote)

    def _read(self, number: Number, passage: Passage, before: str) -> Iterator[Figure]:
        """A figure for each value and unit that the number may have, and for a range's middle."""
        values = self._values(number.digits)
        other = number.other_end
        others = self._values(other.digits) if other else []
        after = passage.text[number.start : number.end + 12]
        is_for_some_months = lasts_some_months(passage.text, number.end)
        for value in values:
            spans = [(value, number.start, number.end)]
            ends = None
            if other and len(values) == len(others) == 1:
                low, high = (value, others[0]) if number.start < other.start else (others[0], value)
                ends = (low, high) if low < high else None
                if ends and number.start < other.start:
                    spans.append(((low + high) / 2, number.start, other.end))
            for each, start, end in spans:
                line, column = passage.position(start)
                last_line, last = passage.position(end - 1)
                for unit in number.units:
                    yield Figure(
                        value=each,
                        unit=unit,
                        line=line,
                        start=column,
                        end=last + 1 if last_line == line else passage.line_end(line),
                        words=passage.text[start:end],
                        quote="",
                        range=ends,
                        has_minus=number.has_minus,
                        reads_two_ways=len(values) > 1,
                        is_seasonal=unit["month"] < 0 and is_for_some_months,
                        is_loss=number.has_minus and bool(_SAVING_WORD.search(before)),
                        is_in_html_table=passage.is_html_cells,
                        is_bare=not number.is_stated,
                        is_price=bool(PRICE_WORD.search(before)),
                        is_difference=bool(
                            _DIFFERENCE_BEFORE.search(before) or _DIFFERENCE_AFTER.search(after)
                        ),
                    )

    def _values(self, digits: str) -> list[Decimal]:
        readings = readings_of(digits)
        values = list(dict.fromkeys(readings.values()))
        if len(values) > 1 and len(self._decimal_marks) == 1:
            return [readings[mark] for mark in self._decimal_marks]
        return values


def shared_reader(markdown: str, first_line: int, currency: str) -> FigureReader:
    """A reader that lint, a run and the site share, so that one command reads a text once."""
    is_small = len(markdown) <= READ_WHOLE_CHARACTERS
    return (_recent_reader if is_small else FigureReader)(markdown, first_line, currency)


_recent_reader = lru_cache(maxsize=16)(FigureReader)


def values_in(text: str) -> set[Decimal]:
    """Every value that a text writes in digits, as written and plain (0.06 for 6 %)."""
    figures = [each for each in FigureReader(text).figures if re.search(r"\d", each.words)]
    return {value for each in figures for value in (each.value, plain_value(each.value, each.unit))}


@lru_cache(maxsize=4096)
def plain_value(value: Decimal, unit: Unit) -> Decimal:
    scale = unit.scale / unit.plain.scale
    return value * scale.numerator / scale.denominator


def digits_of(value: Decimal) -> tuple[int, ...]:
    """The same for 135, 1.35 and 13 500."""
    return value.normalize().as_tuple().digits


def _index_of(figures: Iterable[Figure]) -> Mapping[object, list[int]]:
    """The figures' positions in their list, by their digits and by their size."""
    index: dict[object, list[int]] = defaultdict(list)
    for at, figure in enumerate(figures):
        index[digits_of(figure.value)].append(at)
        index[Fraction(figure.value) * figure.unit.scale].append(at)
    return index


def _as_seen(lines: Iterable[NumberedLine]) -> Iterator[NumberedLine]:
    """The lines without what their page hides, or strikes out with a tag."""
    numbers, texts = zip(*lines, strict=True)
    shown = _DELETED.sub(lambda it: re.sub(".", " ", it[0]), visible_text("\n".join(texts)))
    return zip(numbers, shown.split("\n"), strict=False)


def _shortened(sentence: str, at: int) -> str:
    start = max(0, at - QUOTE_CHARACTERS // 2) if len(sentence) > QUOTE_CHARACTERS else 0
    end = start + QUOTE_CHARACTERS
    return "…" * (start > 0) + " ".join(sentence[start:end].split()) + "…" * (end < len(sentence))
