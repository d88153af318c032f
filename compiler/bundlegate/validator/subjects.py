"""Holds each count against what it counts, and each mass or volume against what it is of.

Units cannot tell 320 pupils from 320 lamps, so the words around the figures are compared. A doubt
needs words that disagree: where the sources name nothing, nothing is doubted.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from bundlegate.formats.costs import CostLine
from bundlegate.formats.proposal import Place
from bundlegate.formats.reasons import Reason
from bundlegate.validator.expression import Chain, Expression, Leaf, Literal, leaves_in
from bundlegate.validator.figures import nouns
from bundlegate.validator.figures.nouns import Nouns
from bundlegate.validator.inference import Reading
from bundlegate.validator.meaning import Meaning
from bundlegate.validator.units import Unit

_MASS, _VOLUME = Unit.of(g=1), Unit.of(m=3)


def doubts_about_subjects(reading: Reading, lines: Mapping[str, CostLine]) -> Iterator[Reason]:
    """A figure that stands in several places is doubted only if none of them fits."""
    for leaf, others in _with_other_factors(reading.expression, ()):
        meaning = reading.chosen[leaf]
        if meaning.origin != "figure" or meaning.equals:
            continue
        factors = [reading.chosen[other] for other in others]
        if _is_count(meaning):
            found = [_count_doubt(leaf, place, factors, lines) for place in meaning.places]
        elif meaning.unit.dimension in (_MASS, _VOLUME):
            priced = _lines_that_price(meaning, factors, lines)
            found = [
                _substance_doubt(leaf, place, meaning.unit, priced) for place in meaning.places
            ]
        else:
            continue
        if all(found):
            yield from filter(None, found[:1])


def _with_other_factors(
    expression: Expression, outer: Sequence[Leaf]
) -> Iterator[tuple[Leaf, Sequence[Leaf]]]:
    """Each number that is no divisor, with the numbers that it is multiplied by."""
    if not isinstance(expression, Chain):
        yield from ((leaf, outer) for leaf in leaves_in(expression))
        return
    operands = [operand for sign, operand in expression.operands if sign != "/"]
    for operand in operands:
        others = [each for each in operands if each is not operand and expression.is_product]
        yield from _with_other_factors(
            operand, [*outer, *(leaf for each in others for leaf in leaves_in(each))]
        )


def _is_count(meaning: Meaning) -> bool:
    return not (meaning.is_ratio or meaning.unit.dimension or meaning.unit.period.above)


def _count_doubt(
    leaf: Leaf, place: Place, factors: Sequence[Meaning], lines: Mapping[str, CostLine]
) -> Reason | None:
    counted, written = _counted_at(place), _written_thing(leaf)
    if not counted:
        return None
    wanted: Nouns
    if written and not nouns.agree(written, counted):
        wanted = written
    else:
        wanted = _things_to_count(counted, factors, lines)
        # To write the source's own word says that it is meant, unless it is surely another thing.
        if written and not (nouns.kind_of(counted[0]) and any(map(nouns.kind_of, wanted))):
            return None
    # `40 ansatte trenger ikke lisens` counts licences, unless that word belongs to another figure.
    is_alone = all(other.quote != place.quote for each in factors for other in each.places)
    clause = next((it for it in re.split(r"[.;!?] ", place.quote) if place.words in it), "")
    if wanted and not (is_alone and nouns.agree(wanted, nouns.words_beside_counts(clause))):
        return _other_thing(place, wanted[0])
    is_people = nouns.kind_of(counted[0]) == nouns.PEOPLE
    if is_people and not (written or wanted or _is_spoken_of(counted, place, factors)):
        return Reason.of("counts-people", words=_with_noun(place), path=place.source)
    return None


def _things_to_count(
    counted: Nouns, factors: Sequence[Meaning], lines: Mapping[str, CostLine]
) -> Nouns:
    """What the other factors are per, and no count answers. Empty if this count does."""
    per = [thing for factor in factors for thing in _things_per(factor, lines)]
    if nouns.agree(counted, per):
        return ()
    if not per:  # then the equipment that their sentences tell of must do
        sized = (place for each in factors if each.unit.dimension for place in each.places)
        words = [word for place in sized for word in nouns.words_in(place.quote)]
        if nouns.agree(counted, words):
            return ()
        per = [it for it in words if nouns.kind_of(it) not in (None, nouns.PEOPLE, nouns.BUILDINGS)]
    for factor in filter(_is_count, factors):
        named = [_counted_at(place) for place in factor.places] or [()]
        per = [it for it in per if all(own and not nouns.agree(own, [it]) for own in named)]
    return tuple(per)


def _things_per(factor: Meaning, lines: Mapping[str, CostLine]) -> Iterator[str]:
    for code, field in factor.equals:
        if field == "unit_cost" and code in lines:
            yield from nouns.things_per(f"per {lines[code].unit or ''}")
    for place in () if factor.equals else factor.places:
        sentence = place.quote.replace("/", " ")  # whose slashes mostly mean `or`
        yield from nouns.things_per(f"{place.words}; {place.column}") or nouns.things_per(sentence)


def _is_spoken_of(counted: Nouns, own: Place, factors: Sequence[Meaning]) -> bool:
    """Whether another factor tells of these people. Nearness is enough, except for power."""
    places = [place for factor in factors for place in factor.places]
    is_power = any(factor.unit["W"] for factor in factors)
    return not places or any(
        nouns.agree(counted, nouns.words_beside_counts(place.quote))
        or (place.source == own.source and not is_power)
        for place in places
    )


def _counted_at(place: Place) -> Nouns:
    """The noun after the number, or for a cell a known thing in its heading or its row's label."""
    if phrase := _phrase_after_number(place):
        return nouns.thing_named(phrase)
    labels = nouns.words_in(f"{place.column} {place.row}".partition(" per ")[0])
    return tuple(it for it in labels if nouns.kind_of(it) not in (None, nouns.BUILDINGS))[:1]


def _written_thing(leaf: Leaf) -> Nouns:
    """The noun that the calculation gives a number. An input's name counts if it is a known one."""
    if isinstance(leaf, Literal):
        return nouns.thing_named(nouns.phrase_at(leaf.unit))
    return tuple(filter(nouns.kind_of, nouns.words_in(leaf.text)))[-1:]


def _lines_that_price(
    meaning: Meaning, factors: Sequence[Meaning], lines: Mapping[str, CostLine]
) -> dict[str, CostLine]:
    return {
        code: lines[code]
        for factor in factors
        for code, field in factor.equals
        if field == "unit_cost" and code in lines
        if factor.unit.dimension.below == meaning.unit.dimension
    }


def _substance_doubt(
    leaf: Leaf, place: Place, unit: Unit, priced: Mapping[str, CostLine]
) -> Reason | None:
    found = _substance_at(place, unit)
    if not found:
        return None
    substance = nouns.substance_of(found)
    said = {"words": place.words, "path": place.source, "found": found}
    for word in filter(nouns.substance_of, nouns.words_in(leaf.text)):
        if nouns.substance_of(word) != substance:
            return Reason.of("other-substance", **said, wanted=word)
    for code, line in priced.items():
        words = nouns.words_in(f"{code} {line.description or ''} {line.unit}")
        bought = set(filter(None, map(nouns.substance_of, words)))
        # Nobody buys emissions by accident, so a line that names nothing is not for them.
        if substance not in bought and (bought or substance == nouns.EMISSIONS):
            return Reason.of("other-substance", **said, wanted=code)
    return None


def _substance_at(place: Place, unit: Unit) -> str | None:
    """The word after the unit or in a cell's labels, or else what the sentence says is used."""
    before, _, after = place.quote.partition(place.words)
    labels = nouns.words_in(f"{place.words} {place.column} {place.row}")
    beside = (*nouns.phrase_at(after.removeprefix(" of")), *labels)
    if found := next(filter(nouns.substance_of, beside), None):
        return found
    nearest = next(filter(nouns.substance_of, reversed(nouns.words_in(before))), "")
    is_emitted = nouns.substance_of(nearest) == nouns.EMISSIONS and unit.dimension == _MASS
    return nearest if is_emitted or "bruk" in nearest else None  # `sandforbruket`, not `med sand`


def _other_thing(place: Place, wanted: str) -> Reason:
    return Reason.of("other-thing", words=_with_noun(place), path=place.source, wanted=wanted)


def _phrase_after_number(place: Place) -> Nouns:
    """`words` ends with the first word after the number, if that may be a noun."""
    number, _, noun = place.words.partition(" per ")[0].rpartition(" ")
    at = place.quote.find(f"{number} {noun}")
    if at < 0 or not noun[:1].isalpha():
        return ()
    return nouns.phrase_at(place.quote, at + len(number))


def _with_noun(place: Place) -> str:
    if place.row or place.column:
        return place.quote
    [noun, *_] = _counted_at(place)
    return place.words if noun in place.words.casefold() else f"{place.words} {noun}"
