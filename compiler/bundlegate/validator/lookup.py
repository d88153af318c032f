"""Looks up everything that a name or a number in an expression may stand for."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from bundlegate.base.phrases import format_number, join_names
from bundlegate.formats.bundle import BASELINE, INDEX
from bundlegate.formats.claim import ASSUMPTION, Aggregate, Input
from bundlegate.formats.costs import CostLine
from bundlegate.formats.proposal import Place
from bundlegate.formats.reasons import Reason, suggestion
from bundlegate.validator import line_figures
from bundlegate.validator.context import CitedFile, Rejection, ValidationContext
from bundlegate.validator.expression import ColumnTotal, Literal
from bundlegate.validator.figures.columns import columns_called, headings_in
from bundlegate.validator.figures.reader import Figure, digits_of, plain_value
from bundlegate.validator.figures.vocabulary import OTHER_DIMENSIONS, Units
from bundlegate.validator.meaning import Meaning, merged, together
from bundlegate.validator.units import (
    COUNT,
    DAY,
    HOUR,
    MONTH,
    STEPS,
    UNKNOWN,
    WEEK,
    money,
)
from bundlegate.validator.written_units import (
    in_written_unit,
    rescaled,
    unit_not_stated,
    written_units,
)

TOLERANCE = Decimal("0.01")
_OF_A_YEAR = {Decimal(52): [WEEK], Decimal(365): [DAY]}


def cited(citations: Iterable[str], context: ValidationContext) -> list[CitedFile]:
    files = {}
    for citation in citations:
        path = context.path_of(citation)
        if path not in context.files or path == INDEX:
            close = suggestion(citation, context.files.keys() - {INDEX})
            raise Rejection("unknown-citation", path=citation, suggestion=close)
        files[path] = context.files[path]
    return list(files.values())


@dataclass(frozen=True)
class Lookup:
    context: ValidationContext
    citations: Sequence[CitedFile]
    lines: Mapping[str, CostLine]  # the affected ones

    def of_input(self, given: Input) -> list[Meaning]:
        """Raises Rejection if its source does not hold it."""
        value, path = given.value, self.context.path_of(given.source)
        stated = given.name if value is None else f"{given.name} = {format_number(value)}"
        file = self.context.files.get(path)
        if file and given.column and given.aggregate:
            found = self._of_column([file], given.column, given.aggregate, stated, given)
        elif value is not None and given.source.casefold() == ASSUMPTION:
            found = _assumed(value, (), Reason.of("assumed", input=stated, hint=""))
        elif value is not None and file:
            found = self._in_concept(file, value, stated, given.quote)
        elif value is not None and path in self.context.number_files:
            found = self._in_number_file(path, value, stated)
        else:
            known = (*self.context.files, *self.context.number_files)
            close = suggestion(path, known) or Reason.of("name-a-source")
            raise Rejection("unknown-source", input=stated, path=given.source, suggestion=close)
        if given.low is None or given.high is None:
            return found
        if not given.low <= found[0].value <= given.high:
            raise Rejection("outside-range", input=stated, low=given.low, high=given.high)
        return [meaning._replace(range=(given.low, given.high)) for meaning in found]

    def of_total(self, total: ColumnTotal) -> list[Meaning]:
        return self._of_column(self.citations, total.column, total.aggregate, total.text)

    def of_literal(self, literal: Literal) -> list[Meaning]:
        """A figure of the affected lines, one in the citations, or else an assumption."""
        written = written_units(literal.currency, literal.unit, self.context.currency)
        found = [
            meaning
            for value in literal.values
            for meaning in self._written_as(value, written, literal.text)
        ]
        found = merged(found)
        for at, meaning in enumerate(found):  # a concept may repeat a line's figure, for a year
            if meaning.origin == "line" and meaning.equals:
                same = (m for m in found if m.equals == meaning.equals and not m.doubts)
                found[at] = together(meaning, same)
        value = literal.values[0]
        doubt = Reason.of("assumed", input=literal.text, hint=self._other_unit(literal, written))
        if not found:
            return [each for value in literal.values for each in _assumed(value, written, doubt)]
        # A bare `2` may be a factor of its own, though a source happens to say `2 timer`.
        is_only_measured = not written and all(meaning.unit.dimension for meaning in found)
        return found + _assumed(value, (COUNT,), doubt) * is_only_measured

    def as_conversion(self, literal: Literal) -> list[Meaning]:
        """A number that its own unit makes equal to one, such as `1000 l/m³`."""
        return [
            Meaning(value, unit, "conversion")
            for unit in written_units(literal.currency, literal.unit, self.context.currency)
            for value in literal.values
            if not unit.without(STEPS) and Fraction(value) * unit.scale == 1 != value
            if "/" in unit.name  # and not 100 %
        ]

    def _written_as(self, value: Decimal, written: Units, text: str) -> Iterator[Meaning]:
        candidates = [
            line_figures.placed(figure, line, self.context)
            for code, line in self.lines.items()
            for figure in line_figures.figures_of(code, line, self.context.currency)
            if self.context.baseline and digits_of(figure.value) == digits_of(value)
        ]
        for file in self.citations:
            for figure in file.reader.like(value, written):
                if written or value in (figure.value, plain_value(figure.value, figure.unit)):
                    candidates += self._meanings_of(figure, file, value, text, written)
        for meaning in candidates:
            if not written and meaning.value == value:
                yield self._recognised(meaning)
            for unit in written:
                if agreeing := in_written_unit(meaning, value, unit):
                    yield self._recognised(agreeing)

    def _in_concept(
        self, file: CitedFile, value: Decimal, stated: str, quote: str | None
    ) -> list[Meaning]:
        figures = file.reader.like(value)
        equal = [
            figure
            for figure in figures
            if abs(value) in (figure.value, plain_value(figure.value, figure.unit))
            and (value >= 0 or figure.has_minus)
            and (not quote or _is_quoted(quote, figure))
        ]
        # One sentence may hold the value twice, and then the quote's own words decide.
        named = [figure for figure in equal if _folded(figure.words) in _folded(quote or "")]
        found = [
            self._recognised(meaning)
            for figure in named or equal
            for meaning in self._meanings_of(figure, file, value, stated)
            if meaning.value == abs(value)
        ]
        if found:
            return merged(meaning._replace(value=value) for meaning in found)
        hint: Reason | str = ""
        if quote:
            hint = Reason.of("not-at-quote", quote=quote)
        elif close := [each for each in figures if each.unit.only(STEPS)]:
            hint = Reason.of("other-scale", words=close[0].words)
        elif file.reader.mentions(value):  # the reader may be wrong to take it for a name
            return _assumed(value, (), Reason.of("year-or-label", input=stated, path=file.path))
        raise Rejection("not-in-source", path=file.path, input=stated, hint=hint)

    def _in_number_file(self, path: str, value: Decimal, stated: str) -> list[Meaning]:
        """Many of a baseline's lines hold the same figure, and the proposal's own is meant."""
        context, baseline = self.context, self.context.baseline
        if path != BASELINE or not baseline:
            found = list(line_figures.in_candidate(value, context))
        else:
            found = self._on_lines(self.lines, value) or self._on_lines(baseline.items, value)
        if not found:
            raise Rejection("not-in-source", path=path, input=stated, hint="")
        return merged(map(self._recognised, found))

    def _on_lines(self, lines: Mapping[str, CostLine], value: Decimal) -> list[Meaning]:
        return [
            line_figures.placed(figure, line, self.context)
            for code, line in lines.items()
            if value in (line.quantity, line.unit_cost, line.total)
            for figure in line_figures.figures_of(code, line, self.context.currency)
            if figure.value == value
        ]

    def _of_column(
        self,
        files: Sequence[CitedFile],
        name: str,
        how: Aggregate,
        stated: str,
        given: Input | None = None,
    ) -> list[Meaning]:
        found = []
        for file in files:
            for figure, unread, unsure, caption in columns_called(file.reader, name, how):
                if given and given.quote and _folded(given.quote) not in _folded(caption):
                    continue
                doubts = tuple(
                    Reason.of(kind, column=name, path=file.path, rows=join_names(rows))
                    for kind, rows in (("unread-rows", unread), ("may-be-total", unsure))
                    if rows
                )
                found += [
                    self._recognised(meaning._replace(doubts=meaning.doubts + doubts))
                    for meaning in self._meanings_of(figure, file, figure.value, stated)
                    if meaning.origin != "plain"
                ]
        path = join_names(file.path for file in files) or "the citations"
        if not found:
            close = suggestion(name, (h for file in files for h in headings_in(file.reader)))
            raise Rejection("no-column", path=path, column=name, suggestion=close)
        if given is None or (value := given.value) is None:
            return merged(found)
        if agreeing := [
            each for each in found if abs(each.value - value) <= abs(value) * TOLERANCE
        ]:
            return merged(agreeing)
        real = round(found[0].value, 6)
        raise Rejection(
            "other-aggregate", aggregate=how, column=name, path=path, real=real, input=stated
        )

    def _meanings_of(
        self, figure: Figure, file: CitedFile, value: Decimal, stated: str, written: Units = ()
    ) -> Iterator[Meaning]:
        """The figure as written and as a plain value, and the units that it may have left out."""
        keys = ("line", "quote", "words", "start", "end", "row", "column")
        place = Place(source=file.path, **{key: getattr(figure, key) for key in keys})
        meaning = Meaning(
            figure.value,
            figure.unit,
            "figure",
            (place,),
            range=figure.range,
            is_difference=figure.is_difference,
            is_seasonal=figure.is_seasonal,
        )
        if file.weakness:
            doubt = Reason.of("not-current", input=stated, path=file.path, why=file.weakness)
            meaning = meaning.doubted(doubt)
        if figure.reads_two_ways:
            meaning = meaning.doubted(Reason.of("two-readings", words=figure.words, path=file.path))
        if figure.is_in_html_table:
            said = {"words": figure.words, "path": file.path}
            meaning = meaning.doubted(Reason.of("in-html-table", **said))
        if figure.is_loss and value > 0:
            meaning = meaning.doubted(Reason.of("has-minus", words=figure.words, path=file.path))
        if value in file.reader.cut_short:
            meaning = meaning.doubted(Reason.of("many-places", input=stated, path=file.path))
        yield meaning
        if figure.unit.plain != figure.unit and not written:
            yield rescaled(meaning._replace(origin="plain"), figure.unit.plain)
        yield from self._with_unstated_unit(meaning, figure)

    def _with_unstated_unit(self, meaning: Meaning, figure: Figure) -> Iterator[Meaning]:
        """Where a source is silent on the unit, a calculation is not surely wrong to need one."""
        currency = self.context.currency
        if figure.unit.only(OTHER_DIMENSIONS):  # as in `2 °C * 5 %`, where `per °C` goes unsaid
            doubt = Reason.of("no-count", words=figure.words, path=meaning.places[0].source)
            yield meaning._replace(unit=figure.unit.without(OTHER_DIMENSIONS)).doubted(doubt)
        lacks_per = figure.is_price and figure.unit.dimension == money(currency)
        if not figure.is_bare and not lacks_per:
            return
        for code, line in self.lines.items():
            for own in line_figures.figures_of(code, line, currency):
                if own.value == figure.value and (figure.is_bare or own.unit.currencies):
                    yield meaning._replace(unit=own.unit)
        meaning = meaning.doubted(unit_not_stated(meaning))
        if figure.is_bare:
            yield meaning._replace(unit=figure.unit * UNKNOWN)
            return
        for line in self.lines.values():
            for unit in line_figures.units_of(line, currency):
                if unit.dimension:
                    yield meaning._replace(unit=figure.unit / unit)

    def _other_unit(self, literal: Literal, written: Units) -> Reason | str:
        value = literal.values[0]
        for file in self.citations if written else ():
            for figure in file.reader.like(value):
                if figure.value == value:
                    return Reason.of("other-unit", path=file.path, words=figure.words)
        return ""

    def _recognised(self, meaning: Meaning) -> Meaning:
        return line_figures.recognised(meaning, self.lines, self.context.currency)


def _assumed(value: Decimal, written: Units, doubt: Reason) -> list[Meaning]:
    """With no unit written it is a count, unless the rest of the expression needs more."""
    assumed = Meaning(value, COUNT, "assumption", doubts=(doubt,))
    if written:
        return [assumed._replace(unit=unit) for unit in written]
    periods = [MONTH] if value in range(2, 13) else _OF_A_YEAR.get(value, [])
    guesses = (HOUR, *periods, UNKNOWN)
    return [assumed, *(assumed._replace(unit=unit, is_guess=True) for unit in guesses)]


def _is_quoted(quote: str, figure: Figure) -> bool:
    """Whether the words are in the figure's sentence or row, or are that whole sentence."""
    wanted, own = _folded(quote), _folded(figure.quote)
    return wanted in own or own in wanted or wanted in _folded(figure.row + figure.words)


def _folded(words: str) -> str:
    return re.sub(r"[^\w%]|_", "", words.casefold())
