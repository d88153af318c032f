"""Holds a proposal's citations and calculation against the bundle's text."""

from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from unicodedata import normalize

from bundlegate.base.phrases import format_number
from bundlegate.base.record import to_cents
from bundlegate.formats.bundle import BASELINE
from bundlegate.formats.claim import ASSUMPTION
from bundlegate.formats.costs import CostLine
from bundlegate.formats.proposal import Trace, TracedInput
from bundlegate.formats.reasons import Reason, suggestion
from bundlegate.validator.calculation import TOLERANCE, ParsedCalculation, is_assumed
from bundlegate.validator.context import CitedFile, Rejection, ValidationContext
from bundlegate.validator.expression import with_values
from bundlegate.validator.figures import Mention

QUOTE_CHARACTERS = 240


def check_citations(citations: Iterable[str], ground: ValidationContext) -> None:
    for citation in citations:
        if _path_of(citation, ground) not in ground.concepts:
            raise Rejection(
                "unknown-citation", path=citation, suggestion=suggestion(citation, ground.concepts)
            )


def trace(
    calculation: ParsedCalculation,
    claim: Decimal,
    ground: ValidationContext,
    lines: Mapping[str, CostLine],
) -> Trace:
    formula = with_values(calculation.text, calculation.values)
    if abs(calculation.result - claim) > claim * TOLERANCE:
        result = to_cents(calculation.result)
        raise Rejection("wrong-sum", formula=formula, result=result, claim=claim)

    inputs, assumptions = [], []
    for given in calculation.inputs:
        stated, path = (
            f"{given.name} = {format_number(given.value)}",
            _path_of(given.source, ground),
        )
        if is_assumed(given):
            inputs.append(TracedInput(name=given.name, value=given.value, source=ASSUMPTION))
            assumptions.append(stated)
            continue
        if path not in ground.sources:
            raise Rejection(
                "unknown-source",
                input=stated,
                path=given.source,
                suggestion=suggestion(path, ground.sources) or Reason.of("name-a-source"),
            )
        source = ground.sources[path]
        mention = _in_own_line(given.value, source, lines) or source.figures.get(given.value)
        if mention is None:
            hint = _other_scale(given.value, source.figures)
            raise Rejection("not-in-source", path=path, input=stated, hint=hint)
        if not mention.is_certain:
            assumptions.append(f"{stated} ('{mention.token}' in {path} reads two ways)")
        quote = _excerpt(mention)
        inputs.append(
            TracedInput(
                name=given.name, value=given.value, source=path, line=mention.line, quote=quote
            )
        )
    assumptions += [
        f"the number {format_number(literal)}" for literal in calculation.assumed_literals()
    ]
    return Trace(
        formula=formula,
        result=to_cents(calculation.result),
        inputs=tuple(inputs),
        assumptions=tuple(assumptions),
    )


def _in_own_line(
    value: Decimal, source: CitedFile, lines: Mapping[str, CostLine]
) -> Mention | None:
    """Many of a baseline's lines hold the same figure, and the proposal's own is the one meant."""
    for code, line in lines.items() if source.path == BASELINE else ():
        if value in (line.quantity, line.unit_cost):
            return source.figures_under(code).get(value)
    return None


def _path_of(reference: str, ground: ValidationContext) -> str:
    """A reference may be written as a link is: `./note.md#prices`."""
    path = normalize("NFC", reference).removeprefix("./").removeprefix("/")
    return path if path in ground.sources else path.partition("#")[0]


def _other_scale(value: Decimal, held: Collection[Decimal]) -> Reason | str:
    """Often the figure is there in another unit: watts for kilowatts, or under a `%` heading."""
    for power in (2, 3, -3, 6, -6):
        if (scaled := value.scaleb(power)) in held:
            return Reason.of("other-scale", value=scaled)
    return ""


def _excerpt(mention: Mention) -> str:
    line = mention.quote.strip()
    if len(line) <= QUOTE_CHARACTERS:
        return line
    start = max(0, line.find(mention.token) - QUOTE_CHARACTERS // 2)
    end = start + QUOTE_CHARACTERS
    return "…" * (start > 0) + line[start:end] + "…" * (end < len(line))
