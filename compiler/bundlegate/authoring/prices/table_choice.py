"""Chooses which of a source's tables to read prices from, and derives their baseline."""

from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from itertools import combinations

from bundlegate.authoring.prices import words
from bundlegate.authoring.prices.choices import Choice, NothingPriced, Proposal, propose
from bundlegate.authoring.prices.derive import derive_from_layouts
from bundlegate.authoring.prices.header import normalised, roles_in
from bundlegate.authoring.prices.layouts import Layout, TableLayouts
from bundlegate.authoring.prices.readings import TableReadings
from bundlegate.authoring.prices.sheet_options import EVERY, SheetOptions, refusal
from bundlegate.authoring.prices.trials import (
    MOST_SHOWN,
    Reading,
    Trials,
    Undecided,
    in_order,
)
from bundlegate.authoring.tables.markdown import Misaligned
from bundlegate.authoring.tables.table import Table
from bundlegate.base.errors import Refusal, UsageError
from bundlegate.base.phrases import did_you_mean, join_names
from bundlegate.base.record import to_cents
from bundlegate.formats.derivation import Derivation

_FEWEST_CHAPTERS = 3  # two sheets are as often two offers
_WITH_TAX = 1.3  # the most that a summary may add to a total without being more than a summary


def derive(
    name: str, tables: Sequence[Table], project_id: str, options: SheetOptions
) -> Derivation:
    """Derive a baseline. A refusal that leaves a choice shows the total of each way out."""
    read = partial(_derive, name, tables, project_id)
    try:
        return read(options)
    except Undecided as undecided:
        raise undecided.with_ways_out(read) from None


def _derive(
    name: str, tables: Sequence[Table], project_id: str, options: SheetOptions
) -> Derivation:
    trials = Trials(partial(derive_from_layouts, name, tables, project_id))
    named = _named_sheets(name, tables, options)
    for table in named or tables:
        _refuse_misaligned_header(table, options)
    searched = [TableReadings(TableLayouts(it, options), options, trials) for it in named or tables]
    found = [it for it in searched if it.candidates]
    if not found or len(found) < len(named):
        raise _no_table(name, [it.table for it in searched if not it.candidates], options)
    if not (named or found[0].table.sheet):
        found = _among_documents(name, found)
    elif not named:
        found = _with_prices(found)
        if (len(found) > 1 and not options.sheets) or found[0].table.is_hidden:
            return _among_sheets(name, found, options, trials)
        found = _without_summaries(found)
    if len(found) == 1:
        if found[0].decided and found[0].decided.derivation:
            return found[0].decided.derivation
        refused = found[0].refusal()
        sheet = found[0].table.sheet if len(searched) > 1 and not options.sheets else ""
        if isinstance(refused, Undecided) and sheet:  # letters would hold for every sheet
            refused.offered = [it.in_sheets(sheet) for it in refused.offered]
        raise refused
    joint = _Joint(found, options, trials)
    reading = joint.read(propose(options), is_needed=True)
    if isinstance(why := reading.result, Choice):
        raise Undecided(str(why), why.cases, in_order(joint.mended(reading)), why.advice)
    if reading.derivation:
        return reading.derivation
    raise why if isinstance(why, Refusal) else NothingPriced(name)


class _Joint:
    """Reads several tables as one, each with the columns that it would have alone."""

    def __init__(self, parts: Sequence[TableReadings], options: SheetOptions, trials: Trials):
        self._parts, self._options, self._trials = parts, options, trials

    def read(self, proposal: Proposal, *, is_needed: bool = False) -> Reading:
        return self._trials.read(self._layouts, proposal, is_needed=is_needed)

    def mended(self, reading: Reading) -> list[Reading]:
        return self._trials.mended(self._layouts, reading)

    def _layouts(self, options: SheetOptions) -> list[Layout]:
        layouts = []
        for part in self._parts:
            own = options
            if options.columns == self._options.columns:
                if len(part.likely) > 1 or (
                    not part.decided and any(it.total for it in part.likely)
                ):
                    proposals = [
                        propose(options, *it.flags, label=it.label, columns=it.options.columns)
                        for it in (each.proposal for each in part.likely)
                    ]
                    raise Choice(f"{part.table.name} can be read in several ways", [], proposals)
                alone = part.likely[0].proposal.options if part.likely else options
                own = options._replace(columns=alone.columns, added_columns=alone.added_columns)
                if alone.rows != options.rows:  # which would hold for the other sheets too
                    raise Refusal(f"{part.table.name} needs --rows, so it cannot be added up")
            layouts += part.layouts.layouts(own)
        return layouts


def _named_sheets(name: str, tables: Sequence[Table], options: SheetOptions) -> list[Table]:
    sheets = [table.sheet for table in tables if table.sheet]
    if options.sheets and not sheets:
        raise UsageError(f"--sheet needs a workbook, and {name} is none")
    named = [wanted for wanted in options.sheets if wanted != EVERY]
    for wanted in named:
        if normalised(wanted) not in map(normalised, sheets):
            hint = did_you_mean(wanted, sheets)
            raise Refusal(f"{name} has no sheet '{wanted}'; it has {join_names(sheets, 40)}.{hint}")
    return [it for it in tables if normalised(it.sheet) in map(normalised, named)]


def _with_prices(found: Sequence[TableReadings]) -> list[TableReadings]:
    """The visible sheets with prices, or else the nearest thing to them."""
    visible = [it for it in found if not it.table.is_hidden]
    if len(found) == 1:
        return list(found)
    visible = [it for it in visible if not words.INCOME.fullmatch(it.table.sheet)] or visible
    return (
        [it for it in visible if it.is_priced]
        or [it for it in found if it.is_priced]
        or [it for it in visible if it.likely]
        or list(visible or found)[:1]
    )


def _among_documents(name: str, found: Sequence[TableReadings]) -> list[TableReadings]:
    """A bundle has many tables. Add up those with codes, or else the parts of one long table."""
    found = [it for it in found if it.candidates[0].columns.support] or found
    counted = [it for it in found if it.candidates[0].columns.quantity is not None]
    known = {"code", "quantity"}
    if coded := [
        it
        for it in counted
        if roles_in(it.candidates[0].block.names, SheetOptions()).keys() >= known
    ]:
        return coded
    likely = counted or list(found)
    headers = {tuple(it.table.rows[0].cells) for it in likely}
    if len(likely) > 1 and (len(headers) > 1 or not counted):
        places = [f"{it.table.name}:{it.table.rows[0].number}" for it in likely]
        way_out = "Name one file, or give the tables that count a column of codes."
        raise refusal(f"{name} has several tables that may hold its prices", places, way_out)
    return likely


def _among_sheets(
    name: str, found: Sequence[TableReadings], options: SheetOptions, trials: Trials
) -> Derivation:
    """Take the sheets that the workbook's own figures show to be the whole, or list the ways."""
    is_hidden = found[0].table.is_hidden
    details = _without_summaries(found)
    whole = None if is_hidden else _the_whole(found, details, options, trials)
    if whole and whole.derivation:
        return whole.derivation
    share = max(MOST_SHOWN // (len(found) + 1), 2)
    offered = []
    for sheet in found:
        ways = (
            [sheet.decided._replace(proposal=propose(options))]
            if sheet.decided
            else sheet.offered()
        )
        offered += [it.in_sheets(sheet.table.sheet) for it in ways[:share]]
    offered.sort(key=lambda it: not it.total)
    added_up = []
    if len(details) > 1 and not is_hidden:
        joint = _Joint(details, options, trials)
        names = [EVERY] if details == found else [it.table.sheet for it in details]
        every = joint.read(propose(options, label="added up", sheets=names))
        added_up = [
            it.in_sheets(*names) for it in in_order(joint.mended(every))[:share] if it.total
        ]
    is_long = len(offered) + len(added_up) > MOST_SHOWN
    raise Undecided(
        f"{name} has {'only hidden' if is_hidden else 'several'} price sheets",
        [join_names((it.table.sheet + " (hidden)" * is_hidden for it in found), 40)],
        added_up + offered if is_long else offered + added_up,
        "Repeat --sheet NAME to add some of them together.",
    )


def _the_whole(
    found: Sequence[TableReadings],
    details: Sequence[TableReadings],
    options: SheetOptions,
    trials: Trials,
) -> Reading | None:
    """All the sheets if a cell has their total, or else the one that includes the others."""

    def added_up(parts: Sequence[TableReadings]) -> Reading | None:
        if len(parts) == 1:
            return parts[0].decided
        sheets = tuple(it.table.sheet for it in parts)
        return _Joint(parts, options, trials).read(
            propose(options, label="added up", sheets=sheets)
        )

    every = added_up(details)
    if every and every.is_confirmed and len(details) > 1:
        return every
    if every and details == found and _are_chapters(found):
        return every.in_sheets(EVERY).with_a_note()
    for sheet in found:
        parts = [it for it in found if it is not sheet and _includes(sheet, it)]
        own, has_all = sheet.decided, len(parts) + 1 == len(found)
        if own and sheet in details and has_all:
            return own
        if own and own.is_confirmed and (has_all or len(parts) > 1):
            detailed = None if sheet in details else added_up(parts)  # which has the quantities
            return detailed if detailed and detailed.gives(own.total) else own
    largest = max((e for it in found if it not in details for e in it.figures), default=0)
    is_alone = len(details) == 1 and every and largest <= float(every.total or 0) * _WITH_TAX
    return every if is_alone else None


def _are_chapters(found: Sequence[TableReadings]) -> bool:
    """Whether the sheets are one bill: they have one header with units, and different items."""
    derivations = [it.decided.derivation for it in found if it.decided and it.decided.derivation]
    headers = {tuple(it.tables[0].columns.items()) for it in derivations}
    if len(derivations) < max(len(found), _FEWEST_CHAPTERS) or len(headers) > 1:
        return False
    items = [{line.description for line in it.baseline.items.values()} for it in derivations]
    is_a_bill = derivations[0].tables[0].columns.keys() >= {"unit", "quantity", "unit_cost"}
    return is_a_bill and all(
        len(a & b) * 2 < min(len(a), len(b)) for a, b in combinations(items, 2)
    )


def _without_summaries(found: Sequence[TableReadings]) -> list[TableReadings]:
    """Leave out the sheets with only amounts, of which one is the total of another sheet."""

    def is_a_summary(sheet: TableReadings) -> bool:
        if any(it.is_sure and it.columns.unit_cost is not None for it in sheet.candidates):
            return False
        figures, size = (
            sheet.figures,
            sum(len(it.rows) for it in {e.block for e in sheet.candidates}),
        )
        return any(
            float(it.total) in figures
            for other in found
            if other is not sheet
            for it in other.likely
            # Of two sheets with one total, the shorter is the summary.
            if it.total and it.derivation
            if it.total not in {own.total for own in sheet.likely} or size < it.derivation.taken
        )

    return [it for it in found if not is_a_summary(it)] or list(found)


def _includes(sheet: TableReadings, other: TableReadings) -> bool:
    """Whether a sheet has another's total as its own or as a price, or else all of its lines."""
    if not (sheet.decided and sheet.decided.derivation):
        return False
    lines = sheet.decided.derivation.baseline.items.values()
    amounts = {to_cents(it) for line in lines for it in (line.unit_cost, line.total)}
    items = _items(sheet.decided.derivation)
    return any(
        it.total in amounts
        or (it.total == sheet.decided.total and it.derivation.taken != len(lines))
        or _items(it.derivation) <= items
        for it in other.likely
        if it.derivation
    )


def _items(derivation: Derivation) -> set[tuple[str, Decimal]]:
    lines = derivation.baseline.items.items()
    return {(line.description or code, line.unit_cost) for code, line in lines}


def _refuse_misaligned_header(table: Table, options: SheetOptions) -> None:
    for number, cells in table.rows[:1]:
        if cells and type(cells[0]) is Misaligned:
            found = roles_in([cell.strip() for cell in cells[0].split("  ")], options)
            if found.keys() >= {"quantity", "unit_cost"}:
                raise Refusal(f"{table.name}, row {number}: line the header up with its dashes")


def _no_table(name: str, tables: Sequence[Table], options: SheetOptions) -> Refusal:
    way_out = "Name it with --column unit_cost=LETTER, or total=LETTER for each row's whole amount."
    if not any(any(row.cells) for table in tables for row in table.rows):
        way_out = "It holds no table rows."
    elif options.columns:
        way_out = f"Check the names given with --column: {join_names(options.columns.values())}"
    return NothingPriced(f"no table in {name} has a column of prices. {way_out}")
