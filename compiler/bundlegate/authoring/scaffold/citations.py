"""Finds the concepts that hold a calculation's figures, and those that a person names."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import did_you_mean, join_names
from bundlegate.compiler import markup
from bundlegate.formats.bundle import INDEX
from bundlegate.validator.context import CitedFile, Rejection, ValidationContext
from bundlegate.validator.conversions import looks_like_conversion
from bundlegate.validator.expression import Literal, leaves_in, parse
from bundlegate.validator.lookup import Lookup
from bundlegate.validator.meaning import Meaning


class FoundCitations(NamedTuple):
    paths: tuple[str, ...] = ()
    rivals: tuple[str, ...] = ()  # concepts that may be the source, of which none was chosen


def concept_called(name: str, context: ValidationContext) -> str:
    """Find a concept by its path, its file name, or the name of the document it was made from."""
    concepts = [path for path in context.files if path != INDEX]
    if (path := context.path_of(name)) in concepts:
        return path
    file = PurePosixPath(name.replace("\\", "/"))
    stems = {markup.slug(file.name, ""), markup.slug(file.stem, "")}
    found = [path for path in concepts if _names_of(path) & stems]
    if len(found) > 1:
        raise Refusal(f"the source '{name}' may be any of {join_names(found)}; give its path")
    if not found:
        hint = did_you_mean(name, concepts) or " Add the document with --docs."
        raise Refusal(f"the source '{name}' is not among the bundle's concepts.{hint}")
    return found[0]


def _names_of(path: str) -> set[str]:
    stem = markup.slug(PurePosixPath(path).stem, "")
    return {stem, *(stem.removesuffix(f"-{kind}") for kind in ("docx", "pdf", "xlsx", "md", "txt"))}


def find_citations(
    expression: str, codes: Sequence[str], context: ValidationContext, cited: Sequence[str] = ()
) -> FoundCitations:
    """Choose the one concept that holds all the figures, or else the only holder of each.

    The concepts in `cited` are kept if they hold every figure that any concept does.
    """
    figures = _figures_to_find(expression, codes, context)
    found = {
        path: {it: meanings for it in figures if (meanings := _held(file, it, expression, context))}
        for path, file in context.files.items()
        if path != INDEX
    }
    held = {path: set(own) for path, own in found.items() if path in cited or _is_no_chance(own)}
    findable = set().union(*held.values())
    if not findable:
        return FoundCitations(tuple(cited), tuple(path for path, own in found.items() if own))
    if findable <= set().union(*(held.get(path, ()) for path in cited)):
        return FoundCitations(tuple(cited))
    complete = tuple(path for path, own in held.items() if own == findable)
    if complete:
        return FoundCitations(complete) if len(complete) == 1 else FoundCitations((), complete)
    holders = [[path for path, own in held.items() if figure in own] for figure in findable]
    sole = sorted({paths[0] for paths in holders if len(paths) == 1})
    rivals = {path for paths in holders if not set(paths) & set(sole) for path in paths}
    return FoundCitations(tuple(sole), tuple(sorted(rivals)))


def _figures_to_find(
    expression: str, codes: Sequence[str], context: ValidationContext
) -> list[Literal]:
    """List the numbers that are neither a cost line's figure nor a conversion."""
    try:
        leaves = leaves_in(parse(expression))
    except Rejection:
        return []  # the validator says why
    items = context.baseline.items if context.baseline else {}
    lookup = Lookup(context, (), {code: items[code] for code in codes if code in items})
    return [
        leaf
        for leaf in leaves
        if isinstance(leaf, Literal)
        and not any(meaning.origin == "line" for meaning in lookup.of_literal(leaf))
        and (leaf.unit or leaf.currency or not _may_convert(leaf))
    ]


def _may_convert(number: Literal) -> bool:
    return any(value == 1 or looks_like_conversion(value, divides=True) for value in number.values)


def _held(
    file: CitedFile, figure: Literal, expression: str, context: ValidationContext
) -> list[Meaning]:
    """A copy of the calculation itself, as in an ingested sheet of measures, is no source."""
    copy = _letters_and_digits(expression)
    return [
        meaning
        for meaning in Lookup(context, [file], {}).of_literal(figure)
        if any(copy not in _letters_and_digits(place.quote) for place in meaning.places)
    ]


def _is_no_chance(held: Mapping[Literal, Sequence[Meaning]]) -> bool:
    """A lone number with no unit turns up in unrelated documents, though seldom as a price."""
    return len(held) > 1 or any(
        figure.unit or figure.currency or any(meaning.unit.currencies for meaning in meanings)
        for figure, meanings in held.items()
    )


def _letters_and_digits(text: str) -> str:
    return "".join(filter(str.isalnum, text))
