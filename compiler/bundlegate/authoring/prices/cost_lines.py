"""Makes one cost line of each code, and refuses where adding rows up would be a guess."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Context, Decimal

from bundlegate.authoring.prices.header import normalised
from bundlegate.authoring.prices.priced_row import PricedRow
from bundlegate.authoring.prices.sheet_options import SheetOptions, refusal
from bundlegate.authoring.prices.units import unit_of_quantity
from bundlegate.base.phrases import format_number, join_names, pluralise
from bundlegate.formats.costs import CostLine
from bundlegate.formats.derivation import Repeat

_JSON_PRECISION = Context(prec=15)  # what survives as a JSON number in every reader
_MOST_GROUPS = 100
_ZERO = Decimal(0)
_IF_PLACES = "If they are places or parts of one contract, keep them all: --column section=NAME"


def build_cost_lines(
    lines: Sequence[PricedRow], options: SheetOptions
) -> tuple[dict[str, CostLine], list[Repeat]]:
    by_code = defaultdict(list)
    for line in lines:
        by_code[line.code].append(line)
    repeated = {code: rows for code, rows in by_code.items() if len(rows) > 1}
    if len(repeated) * 2 > len(by_code):
        raise refusal(
            f"{len(repeated)} of {pluralise(len(by_code), 'code')} repeat,"
            " so the sheet seems to hold several bids or years",
            _described(repeated),
            _separating_advice(lines),
        )
    if merged := {code: rows for code, rows in repeated.items() if _may_be_two_codes(rows)}:
        raise refusal(
            "some codes are stored as numbers and repeat, as 12.1 does if 12.10 was typed",
            _described(merged),
            "Format the column as text, and type those codes again.",
        )
    if mixed := {code: rows for code, rows in repeated.items() if len(_units(rows)) > 1}:
        cases = [
            f"{code}: {join_names(sorted(_units(r)))} ({_source(r)})" for code, r in mixed.items()
        ]
        raise refusal("some codes repeat in different units", cases, "Give each its own code.")
    differing = {code: rows for code, rows in repeated.items() if len(_prices(rows)) > 1}
    if differing and not options.merge_duplicates:
        raise refusal(
            "some codes repeat at different prices",
            _described(differing),
            "Give each its own code, or pass --merge-duplicates to keep their total at the"
            " weighted price.",
        )
    repeats = [Repeat(code, _source(r), code not in differing) for code, r in repeated.items()]
    scale = options.price_scale or Decimal(1)
    return {code: _merged(rows, scale) for code, rows in by_code.items()}, repeats


def _merged(rows: Sequence[PricedRow], scale: Decimal) -> CostLine:
    first = rows[0]
    quantity, unit_cost = first.quantity or _ZERO, first.unit_cost or _ZERO
    description = first.cells.description
    if len(rows) > 1:
        quantity = sum((row.quantity or _ZERO for row in rows), _ZERO)
        if quantity:
            unit_cost = sum(row.amount or _ZERO for row in rows) / quantity
        description = "; ".join(dict.fromkeys(filter(None, (r.cells.description for r in rows))))
    return CostLine(
        quantity=_JSON_PRECISION.plus(quantity),
        unit_cost=_JSON_PRECISION.multiply(unit_cost, scale),
        description=" ".join(description.split()) or None,
        unit=next(filter(None, (unit_of_quantity(row.cells) for row in rows)), None),
        source=_source(rows),
    )


def _may_be_two_codes(rows: Sequence[PricedRow]) -> bool:
    descriptions = {row.cells.description for row in rows}
    return any(row.has_numeric_code for row in rows) and (
        len(descriptions) > 1 or "" in descriptions
    )


def _prices(rows: Sequence[PricedRow]) -> list[Decimal]:
    return list(dict.fromkeys(row.unit_cost or _ZERO for row in rows))


def _units(rows: Sequence[PricedRow]) -> set[str]:
    return {normalised(row.cells.unit).replace(".", "") for row in rows} - {""}


def _source(rows: Sequence[PricedRow]) -> str:
    if len(rows) == 1:
        return rows[0].place
    numbers = defaultdict(list)
    for row in rows:
        numbers[row.header.table.name].append(str(row.source.number))
    return "; ".join(
        f"{name}, row{'s' * (len(them) > 1)} {', '.join(them)}" for name, them in numbers.items()
    )


def _described(repeated: Mapping[str, Sequence[PricedRow]]) -> list[str]:
    """Describe repeated codes, starting with those at different prices."""
    return [
        f"{code} at {join_names(map(format_number, _prices(rows)))} ({_source(rows[:8])})"
        for code, rows in sorted(repeated.items(), key=lambda item: len(_prices(item[1])) == 1)
    ]


def _separating_advice(lines: Sequence[PricedRow]) -> str:
    options = [text for *_, text in sorted(_separating_columns(lines))[:3]]
    if options:
        return "\n".join(["Keep one of them, with one of:", *options, _IF_PLACES])
    if len({line.header.table.name for line in lines}) > 1:
        return "They stand in several tables: name one file, or one --sheet."
    return f"Keep one set of rows, or choose another --column code=NAME.\n{_IF_PLACES}"


def _separating_columns(lines: Sequence[PricedRow]) -> Iterator[tuple[int, int, str]]:
    """Each column within whose values most codes stand once; few and short values sort first."""
    header = lines[0].header
    for column, name in enumerate(header.row.cells):
        if not name or column in header.columns.values():
            continue
        cells = [line.source.cell(column) for line in lines]
        values = list(dict.fromkeys(cells))
        if not 1 < len(values) <= min(_MOST_GROUPS, max(2, len(lines) // 2)):
            continue
        counts = Counter(zip(cells, (line.code for line in lines), strict=True))
        if sum(count > 1 for count in counts.values()) * 2 <= len(counts):
            option = shlex.quote(f"{name}={values[0]}")
            yield (
                len(values),
                len(option),
                f"  --where {option}  (it holds {join_names(values, 5)})",
            )
