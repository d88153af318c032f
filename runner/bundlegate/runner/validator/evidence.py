"""Holds a proposal's citations and calculation against the bundle's text."""

from collections.abc import Collection, Iterable
from decimal import Decimal
from functools import cache
from unicodedata import normalize

from bundlegate.formats.phrases import did_you_mean, plain
from bundlegate.formats.proposal import ASSUMPTION, Trace, TracedInput
from bundlegate.formats.record import to_cents
from bundlegate.runner.validator.calculation import TOLERANCE, Sum, is_assumed
from bundlegate.runner.validator.expression import with_values
from bundlegate.runner.validator.figures import Mention, figures_in
from bundlegate.runner.validator.ground import Ground, Rejection

QUOTE_CHARACTERS = 240


def check_citations(citations: Iterable[str], ground: Ground) -> None:
    for citation in citations:
        if _path_of(citation, ground) not in ground.concepts:
            raise Rejection(
                f"the citation '{citation}' is not a concept that this run reads."
                + did_you_mean(citation, ground.concepts)
            )


def trace(calculation: Sum, claim: Decimal, ground: Ground) -> Trace:
    formula = with_values(calculation.text, calculation.values)
    if abs(calculation.result - claim) > claim * TOLERANCE:
        result = plain(to_cents(calculation.result))
        raise Rejection(
            f"the calculation does not add up: {formula} = {result}, not {plain(claim)}"
        )

    @cache
    def figures_of(path: str) -> dict[Decimal, Mention]:
        content, body_line = ground.sources[path]
        return figures_in(path, content.decode(), body_line)

    inputs, assumptions = [], []
    for given in calculation.inputs:
        stated, path = f"{given.name} = {plain(given.value)}", _path_of(given.source, ground)
        if is_assumed(given):
            inputs.append(TracedInput(name=given.name, value=given.value, source=ASSUMPTION))
            assumptions.append(stated)
            continue
        if path not in ground.sources:
            raise Rejection(
                f"the source of {stated}, '{given.source}', is not a file that this run reads."
                + (did_you_mean(path, ground.sources) or f" Name one, or write '{ASSUMPTION}'.")
            )
        mention = figures_of(path).get(given.value)
        if mention is None:
            hint = _other_scale(given.value, figures_of(path))
            raise Rejection(f"{path} does not hold the figure {stated}{hint}")
        if not mention.is_certain:
            assumptions.append(f"{stated} ('{mention.token}' in {path} reads two ways)")
        quote = _excerpt(mention)
        inputs.append(
            TracedInput(
                name=given.name, value=given.value, source=path, line=mention.line, quote=quote
            )
        )
    assumptions += [f"the number {plain(literal)}" for literal in calculation.assumed_literals()]
    return Trace(
        formula=formula,
        result=to_cents(calculation.result),
        inputs=tuple(inputs),
        assumptions=tuple(assumptions),
    )


def _path_of(reference: str, ground: Ground) -> str:
    """A reference may be written as a link is: `./note.md#prices`."""
    path = normalize("NFC", reference).removeprefix("./").removeprefix("/")
    return path if path in ground.sources else path.partition("#")[0]


def _other_scale(value: Decimal, held: Collection[Decimal]) -> str:
    """Often the figure is there in another unit: watts for kilowatts, or under a `%` heading."""
    for power in (2, 3, -3, 6, -6):
        if (scaled := value.scaleb(power)) in held:
            return (
                f"; it holds {plain(scaled)}. If that is the one, give it as written"
                " and convert it in the expression"
            )
    return ""


def _excerpt(mention: Mention) -> str:
    line = mention.quote.strip()
    if len(line) <= QUOTE_CHARACTERS:
        return line
    start = max(0, line.find(mention.token) - QUOTE_CHARACTERS // 2)
    end = start + QUOTE_CHARACTERS
    return "…" * (start > 0) + line[start:end] + "…" * (end < len(line))
