"""The funding plan as an XLSX workbook, in the site's language."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from bundlegate.formats.funding import FundingPlan, FundingRow, FundingTotals
from bundlegate.site import labels
from bundlegate.site.translator import Translator

Cell = str | Decimal | None

_MADE_BY = "Written by bundlegate portfolio"
_AMOUNT, _DECIMALS, _TEXT = "#,##0", "0.00", "@"
_A4 = 9
_PRINTED_COLUMNS = 16  # up to the remarks; the rest would make the print too small to read


def funding_workbook(plan: FundingPlan, t: Translator) -> bytes:
    """Write the measures on one sheet, with the funded first, and the totals on another."""
    file = BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"title": t("Portfolio"), "comments": _MADE_BY})
        _measures_sheet(book, plan, t)
        _totals_sheet(book, plan, t)
    return file.getvalue()


def is_funding_workbook(content: bytes) -> bool:
    try:
        return _MADE_BY.encode() in ZipFile(BytesIO(content)).read("docProps/core.xml")
    except (BadZipFile, KeyError):
        return False


def _add_sheet(book: Workbook, name: str) -> Worksheet:
    """Add a sheet that prints one page wide."""
    sheet = book.add_worksheet(name)
    sheet.set_paper(_A4)
    sheet.set_landscape()
    sheet.set_margins(left=0.4, right=0.4)
    sheet.fit_to_pages(1, 0)
    return sheet


def _measures_sheet(book: Workbook, plan: FundingPlan, t: Translator) -> None:
    in_order = sorted(plan.rows, key=lambda row: (not row.selected, row.is_done))
    rows = [list(_cells(row, t)) for row in in_order]
    sheet = _add_sheet(book, t("Measures"))
    if not rows:
        return
    heading = {"bold": True, "text_wrap": True, "bottom": 1}
    for column, cells in enumerate(zip(*rows, strict=True)):
        title, _, number_format = cells[0]
        values = [value for _, value, _ in cells]
        longest = max(len(value) if isinstance(value, str) else 0 for value in values)
        longest = max(longest, *map(len, title.split()))
        is_text = number_format == _TEXT
        placed = {"align": "left" if is_text else "right", "indent": 1, "text_wrap": is_text}
        style = book.add_format(placed | {"num_format": number_format, "valign": "top"})
        sheet.set_column(column, column, min(max(longest + 4, 13), 32), style)
        sheet.write_string(0, column, title, book.add_format(placed | heading))
        for row, value in enumerate(values, 1):
            _write(sheet, row, column, value)
    sheet.set_row(0, 32)
    sheet.repeat_rows(0)
    sheet.print_area(0, 0, len(rows), _PRINTED_COLUMNS - 1)
    sheet.freeze_panes(1, 2)
    sheet.autofilter(0, 0, len(rows), len(rows[0]) - 1)


def _cells(row: FundingRow, t: Translator) -> Iterator[tuple[str, Cell, str]]:
    """Each column's title, this measure's value and the number format."""
    measure, appraisal = row.standing, row.appraisal
    summary, economics = measure.summary, measure.economics
    costs = {key: cost.amount for key, cost in economics.costs.items()}
    promised, expected, measured = measure.savings
    yield t("Project"), summary.project_id, _TEXT
    yield t("Measure"), summary.measure, _TEXT
    yield t("Funded"), _decision(row, t), _TEXT
    yield t("Currency"), summary.currency, _TEXT
    yield t("Net investment"), appraisal and appraisal.net_investment, _AMOUNT
    yield t("Net present value"), appraisal and appraisal.npv, _AMOUNT
    yield t("Payback, years"), appraisal and appraisal.payback_years, _DECIMALS
    yield t("Savings to investment"), appraisal and appraisal.savings_to_investment, _DECIMALS
    yield t("Claimed"), promised, _AMOUNT
    yield t("Expected"), expected, _AMOUNT
    yield t("Measured"), measured, _AMOUNT
    yield t("Recurs"), t("once") if economics.recurs == "once" else t("yearly"), _TEXT
    yield t("Basis"), measure.expected and t(labels.BASIS[measure.expected.basis]), _TEXT
    yield t("State"), t(labels.STATE[measure.state]), _TEXT
    yield t("Why not"), t.say(row.why_not) if row.why_not else None, _TEXT
    yield t("Remarks"), "; ".join(_remarks(row, t)) or None, _TEXT
    yield t("Investment"), costs.get("investment"), _AMOUNT
    yield t("Grant"), costs.get("grant"), _AMOUNT
    yield t("Added cost a year"), costs.get("added_cost"), _AMOUNT
    yield t("Lifetime, years"), economics.lifetime_years, "General"
    yield t("Approach id"), summary.approach_id, _TEXT
    yield t("Verdict id"), summary.verdict_id, _TEXT


def _decision(row: FundingRow, t: Translator) -> str:
    return t("Yes") if row.selected else t("Done") if row.is_done else t("No")


def _remarks(row: FundingRow, t: Translator) -> Iterator[str]:
    if row.loses_money:
        yield t("It loses money.")
    expected = row.standing.expected
    if expected and expected.basis == "measured" and expected.result:
        yield from map(t.say, expected.result.caveats)


def _totals_sheet(book: Workbook, plan: FundingPlan, t: Translator) -> None:
    def sums(name: str, totals: FundingTotals) -> Sequence[Cell]:
        return name, *totals

    budget = t("no budget is set") if plan.budget is None else plan.budget
    headings = t("Net investment"), t("Net present value"), t("Saving a year"), t("Saved once")
    rows: list[Sequence[Cell]] = [
        (None, *headings),
        sums(t("Total"), plan.totals),
        *(sums(t(labels.BASIS[basis]), own) for basis, own in plan.by_basis.items() if any(own)),
        (),
        (t("Currency"), plan.currency),
        (t("Budget"), budget),
        (t("Real discount rate"), t.rate(plan.rates.discount_rate)),
        (t("Real price growth"), t.rate(plan.rates.price_growth)),
        *((t.say(note),) for note in plan.notes),
    ]
    if plan.goals:
        rows += (), (t("Goals"), t("Target"), t("Expected"), *map(t, labels.BASIS.values()))
    for goal in plan.goals:
        name = f"{goal.project_id or t('All projects')} ({goal.currency})"
        rows.append((name, goal.target_saving_nok, goal.expected, *goal.by_basis.values()))
    sheet = _add_sheet(book, t("Totals"))
    sheet.set_column(0, 0, 30)
    sheet.set_column(1, 6, 20, book.add_format({"num_format": _AMOUNT, "align": "right"}))
    sheet.set_row(0, None, book.add_format({"bold": True, "align": "right"}))
    for row, cells in enumerate(rows):
        for column, value in enumerate(cells):
            _write(sheet, row, column, value)
    sheet.write_string(0, 0, t("What to fund"), book.add_format({"bold": True}))


def _write(sheet: Worksheet, row: int, column: int, value: Cell) -> None:
    """Write text as text. The library's `write` would make a formula or a link of some."""
    if isinstance(value, str) and value.startswith("<r>"):  # which it would take for its own XML
        sheet.write_rich_string(row, column, value[0], value[1], value[2:])
    elif isinstance(value, str):
        sheet.write_string(row, column, value)
    elif value is not None:
        sheet.write_number(row, column, value)
