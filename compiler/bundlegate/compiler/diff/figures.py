"""Finds what became of the figures that a calculation took from concepts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from bundlegate.base.phrases import format_number
from bundlegate.formats.proposal import Judgement, Place, TracedInput
from bundlegate.formats.reasons import Reason
from bundlegate.validator.context import CitedFile
from bundlegate.validator.figures.reader import READ_WHOLE_CHARACTERS, Figure

_NUMBER = re.compile(r"\d+(?:[\s.,]\d+)*")


class FigureEdit(NamedTuple):
    path: str
    line: int  # in the new version, unless the figure is gone
    before: str
    after: str | None
    cell: str = ""  # its row label and column heading, if it stands in a table


def figure_edits(
    old: Judgement | Reason,
    new: Judgement | Reason,
    old_files: Mapping[str, CitedFile],
    new_files: Mapping[str, CitedFile],
) -> Iterator[FigureEdit]:
    """List the figures of the old calculation that no longer stand in their place."""
    later = {given.name: given for given in _inputs(new)}
    for given in _inputs(old):
        told = set()  # a figure that is edited alike in several places of a file is listed once
        for place in given.places:
            before, after = old_files.get(place.source), new_files.get(place.source)
            if not (before and after) or before.read_body() == after.read_body():
                continue
            if figure := _figure_at(place, given, before):
                for edit in _edit_of(figure, before, after):
                    if (key := (edit.path, *_NUMBER.findall(edit.after or ""))) not in told:
                        told.add(key)
                        yield edit
            elif (total := later.get(given.name)) and total.value != given.value:
                # The sum or mean of a column, which stands nowhere in the file.
                amounts = f"{given.name} = {_amount(given)}", _amount(total)
                yield FigureEdit(place.source, total.line or place.line, *amounts)


def _inputs(answer: Judgement | Reason) -> Sequence[TracedInput]:
    return answer.traced_inputs if isinstance(answer, Judgement) else ()


def _amount(given: TracedInput) -> str:
    return f"{format_number(round(given.value, 6))} {given.unit}".strip()


def _figure_at(place: Place, given: TracedInput, file: CitedFile) -> Figure | None:
    figures = file.reader.near(given.value)
    return next((f for f in figures if (f.line, f.start) == (place.line, place.start)), None)


def _edit_of(figure: Figure, old: CitedFile, new: CitedFile) -> Iterator[FigureEdit]:
    if any(_is_same(figure, f) and f.quote == figure.quote for f in new.reader.near(figure.value)):
        return
    is_short = max(len(file.read_body()) for file in (old, new)) <= READ_WHOLE_CHARACTERS
    successor = _successor(figure, old.reader.figures, new.reader.figures) if is_short else None
    if successor is None:
        if not any(_is_same(figure, other) for other in new.reader.near(figure.value)):
            yield FigureEdit(old.path, figure.line, figure.words, None, _cell(figure))
    elif not _is_same(figure, successor):
        cells = " → ".join(dict.fromkeys(map(_cell, (figure, successor))))
        yield FigureEdit(new.path, successor.line, figure.words, successor.words, cells)


def _successor(figure: Figure, old: Sequence[Figure], new: Sequence[Figure]) -> Figure | None:
    """The figure that took this one's place, in the edited sentence or cell most like its own."""
    unchanged = {each.quote for each in old} - {figure.quote}
    edited = [each for each in new if each.quote not in unchanged]
    edited = [each for each in edited if each.row == figure.row] or edited
    wordings = {_wording(each): each.quote for each in reversed(edited)}
    if not (closest := get_close_matches(_wording(figure), wordings, n=1)):
        return None
    # A number may have several readings, so each place counts once.
    was = list(dict.fromkeys(_position(each) for each in old if each.quote == figure.quote))
    quoted = [each for each in edited if each.quote == wordings[closest[0]]]
    places = list(dict.fromkeys(map(_position, quoted)))
    if len(places) == len(was):
        quoted = [f for f in quoted if _position(f) == places[was.index(_position(figure))]]
    else:
        others = {each.words for each in old if each.quote == figure.quote} - {figure.words}
        quoted = [f for f in quoted if f.unit == figure.unit and f.words not in others]
    if len(set(map(_position, quoted))) != 1:
        return None
    return max(quoted, key=lambda each: _is_same(figure, each))


def _position(figure: Figure) -> tuple[int, int]:
    return figure.line, figure.start


def _wording(figure: Figure) -> str:
    """Its quote without numbers, which an edit to a figure leaves as it is."""
    return _NUMBER.sub("#", figure.quote)


def _is_same(one: Figure, other: Figure) -> bool:
    return (one.value, one.unit, one.range) == (other.value, other.unit, other.range)


def _cell(figure: Figure) -> str:
    return " · ".join(filter(None, (figure.row, figure.column)))
