"""The funding plan as a table, and as JSON."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import groupby
from typing import Any

from bundlegate.base.numerals import as_json_number
from bundlegate.base.phrases import format_whole, pluralise
from bundlegate.formats.funding import FundingPlan, FundingRow, FundingTotals
from bundlegate.formats.standing import Standings, Total
from bundlegate.formats.verdict import MeasureKey
from bundlegate.report.terminal.measures import measure_json, remarks_json, total_json
from bundlegate.report.terminal.text import printable, styled, wrapped

_NAME_WIDTH = 32
_COLUMNS = {"Investment": 13, "Saving a year": 14, "NPV": 13, "Payback": 8, "Ratio": 7}
_SAID_BY_THE_STANDING = {
    f"unfunded-{state}"
    for state in ("rejected", "disputed", "failed", "outdated", "unreviewed", "off-line")
}


def unfunded_text(plan: FundingPlan) -> Iterator[str]:
    """List each measure that is left out, with its figures and why."""
    if left_out := plan.left_out:
        yield from (styled("Not funded", "bold"), *_table(left_out), "")


def unfunded_notes(plan: FundingPlan) -> dict[MeasureKey, str]:
    """Say why each measure is left out, unless its standing says so already."""
    return {
        row.standing.key: f"not funded: {row.why_not.in_words}"
        for row in plan.left_out
        if row.why_not and row.why_not.kind not in _SAID_BY_THE_STANDING
    }


def funding_text(plan: FundingPlan) -> Iterator[str]:
    budget = f"within {format_whole(plan.budget or 0)} {plan.currency}"
    scope = f"in {plan.currency}, with no budget" if plan.budget is None else budget
    yield styled(printable(f"What to fund, {scope}"), "bold")
    if selected := plan.selected:
        yield from (*_table(selected), *_totals(plan))
    else:
        yield "  Nothing."
    explanation = (
        "Investments are net of grants, and payback is in years. Net present value (NPV) and the"
        f" ratio of savings to investment use {plan.rates.in_words}."
    )
    yield from (styled(line, "dim") for line in wrapped(explanation, 2))
    if any(row.why_not and row.why_not.kind == "unfunded-unreviewed" for row in plan.rows):
        yield "  --include-unreviewed also chooses among the measures that wait for a verdict."
    for note in plan.notes:
        yield from (styled(line, "yellow") for line in wrapped(f"Note: {note.in_words}.", 2))


def portfolio_json(
    standings: Standings, plan: FundingPlan, total: Total, with_waiting: Total
) -> dict[str, Any]:
    """`totals` has the sums of the selected set, and beside them all that is expected."""
    expected = total_json(total)
    splits = {
        key: {basis: _number(getattr(own, key)) for basis, own in plan.by_basis.items()}
        for key in FundingTotals._fields
    }
    return {
        "measures": list(map(_row_json, plan.rows)),
        "remarks": remarks_json(standings),
        "totals": {
            **{key: _number(amount) for key, amount in plan.totals._asdict().items()},
            **expected,
            "by_basis": splits | {"expected": expected["by_basis"]},
            "with_waiting": total_json(with_waiting),
        },
        "budget": _number(plan.budget),
        **{key: _number(rate) for key, rate in plan.rates._asdict().items()},
        "include_unreviewed": plan.include_unreviewed,
        "proven": plan.is_proven,
        "notes": [note.text for note in plan.notes],
    }


def _row_json(row: FundingRow) -> dict[str, Any]:
    appraisal, economics = row.appraisal, row.standing.economics
    stated = {key: cost.amount for key, cost in economics.costs.items()}
    figures = {
        **{key: stated.get(key) for key in ("investment", "grant", "added_cost")},
        "lifetime_years": economics.lifetime_years,
        **{
            key: getattr(appraisal, key, None)
            for key in ("net_investment", "npv", "payback_years", "savings_to_investment")
        },
    }
    why = row.why_not
    return {
        **measure_json(row.standing),
        **{key: _number(figure) for key, figure in figures.items()},
        "recurs": economics.recurs,
        "loses_money": row.loses_money,
        "selected": row.selected,
        **({"why_not": why.text, "why_not_kind": why.kind.partition("-")[2]} if why else {}),
    }


def _table(rows: Sequence[FundingRow]) -> Iterator[str]:
    yield styled(_line("", *_COLUMNS), "dim")
    for project_id, own in groupby(rows, lambda row: row.standing.summary.project_id):
        yield printable(f"  {project_id}")
        for row in own:
            yield from _row(row)


def _row(row: FundingRow) -> Iterator[str]:
    measure, appraisal = row.standing, row.appraisal
    name, expected = printable(f"  {measure.summary.approach_id}"), measure.expected
    cells = ["", format_whole(expected.amount) if expected else ""]
    if appraisal:
        payback, ratio = appraisal.payback_years, appraisal.savings_to_investment
        cells[0] = format_whole(appraisal.net_investment)
        cells += (format_whole(appraisal.npv), "never" if payback is None else f"{payback:.1f}")
        cells += ("" if ratio is None else f"{ratio:.2f}",)
    if len(name) > _NAME_WIDTH and expected:
        yield f"  {name}"
        name = ""
    yield _line(name, *cells)
    remarks = [row.why_not.in_words] if row.why_not else []
    if row.selected and measure.state == "waiting":
        remarks.append("UNREVIEWED: no expert has approved it")
    if row.loses_money and not (row.why_not and row.why_not.kind == "unfunded-loses-money"):
        remarks.append("it loses money" + ", but another measure requires it" * row.selected)
    if expected and measure.economics.recurs == "once":
        remarks.append("the saving comes once")
    yield from wrapped("; ".join(remarks), 6)


def _totals(plan: FundingPlan) -> Iterator[str]:
    def line(name: str, totals: FundingTotals) -> str:
        return _line(
            name, *map(format_whole, (totals.investment, totals.yearly_saving, totals.npv))
        )

    yield styled(line(f"Total of {pluralise(len(plan.selected), 'measure')}", plan.totals), "bold")
    bases = {basis: own for basis, own in plan.by_basis.items() if any(own)}
    for basis, own in bases.items():
        if list(bases) != ["expert"]:
            yield line(f"  basis: {basis}", own)
        if own.one_off_saving:
            yield _line("    and saved once", "", format_whole(own.one_off_saving))
    if plan.budget is not None:
        yield _line("Left of the budget", format_whole(plan.budget - plan.totals.investment))


def _line(name: str, *cells: str) -> str:
    aligned = (f" {cell:>{width}}" for cell, width in zip(cells, _COLUMNS.values(), strict=False))
    return f"  {name:<{_NAME_WIDTH}}{''.join(aligned)}".rstrip()


def _number(number: Decimal | None) -> int | float | None:
    return None if number is None else as_json_number(number)
