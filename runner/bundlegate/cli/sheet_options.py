"""The options that say how to read a price sheet, for `baseline` and `init`."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from decimal import Decimal
from typing import NoReturn, get_args

from bundlegate.authoring.prices.sheet_options import EVERY, Condition, Role, SheetOptions
from bundlegate.base.errors import UsageError


def add_sheet_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading the price sheet").add_argument
    add(
        "--sheet",
        action="append",
        default=[],
        metavar="NAME",
        help=f"repeat to add sheets up; '{EVERY}' is all that have prices",
    )
    add(
        "--column",
        type=_column,
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help=f"a column's name or letter; the roles are {', '.join(get_args(Role))}",
    )
    add(
        "--where",
        type=_condition,
        action="append",
        default=[],
        metavar="COLUMN=VALUE",
        help="keep only these rows; COLUMN!=VALUE leaves rows out",
    )
    add(
        "--merge-duplicates",
        action="store_true",
        help="keep the total of a code with several prices, at the weighted price",
    )
    add(
        "--alternate",
        type=text,
        action="append",
        default=[],
        metavar="NAME",
        help=f"add an alternate or option to the base bid; '{EVERY}' is all",
    )
    add("--decimal-mark", choices=(",", "."), metavar="MARK", help="settles numbers such as 1,234")
    add("--price-scale", type=_scale, metavar="FACTOR", help="1000 if prices are in thousands")
    add("--currency", type=text, metavar="LABEL", help="default: the sheet's, else NOK")
    add("--hidden-rows", choices=("read", "skip"), help="whether a workbook's hidden rows count")
    add("--rows", type=_rows, metavar="FIRST-LAST", help="read only these rows below the header")
    add(
        "--skip-rows",
        type=_row_numbers,
        action="extend",
        default=[],
        metavar="ROW,ROW",
        help="leave these rows out",
    )
    add(
        "--add-column",
        type=text,
        action="append",
        default=[],
        metavar="NAME",
        help="also read this column of amounts, such as shipping or a list beside the first",
    )
    add("--use-totals", action="store_true", help="where a row disagrees, go by its total")
    add("--ignore-totals", action="store_true", help="go on if the sheet's own totals disagree")


def sheet_request(args: Namespace) -> SheetOptions:
    columns = dict(args.column)
    if len(columns) < len(args.column) or len(set(columns.values())) < len(columns):
        raise UsageError("--column takes each role once, and each column once")
    if EVERY in args.sheet and len(args.sheet) > 1:
        raise UsageError(f"--sheet '{EVERY}' goes with no other --sheet")
    return SheetOptions(
        sheets=tuple(args.sheet),
        columns=columns,
        where=tuple(args.where),
        merge_duplicates=args.merge_duplicates,
        decimal_mark=args.decimal_mark,
        price_scale=args.price_scale,
        currency=args.currency,
        ignore_totals=args.ignore_totals,
        hidden_rows=args.hidden_rows,
        rows=args.rows,
        skipped_rows=frozenset(args.skip_rows),
        added_columns=tuple(args.add_column),
        use_totals=args.use_totals,
        alternates=tuple(args.alternate),
    )


def with_typed_options(request: SheetOptions, typed: Sequence[str]) -> SheetOptions:
    parser = _PromptParser(add_help=False, allow_abbrev=False)
    add_sheet_options(parser)
    more = sheet_request(parser.parse_args(typed))
    given = {name: value for name, value in more._asdict().items() if value}
    return request._replace(**given)._replace(
        columns={**request.columns, **more.columns}, where=(*request.where, *more.where)
    )


class _PromptParser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(message)


def text(value: str) -> str:
    if not value.strip():
        raise ArgumentTypeError("must not be empty")
    return value.strip()


def _scale(value: str) -> Decimal:
    if not re.fullmatch(r"10{0,6}|0\.01", value):
        raise ArgumentTypeError("write 1, 1000 or 1000000; or 0.01 for øre and cents")
    return Decimal(value)


def _rows(value: str) -> range:
    match = re.fullmatch(r"(\d{1,9})[-–:](\d{1,9})", value.strip())
    if not match or int(match[1]) > int(match[2]):
        raise ArgumentTypeError("write the first and the last row, as in 5-40")
    return range(int(match[1]), int(match[2]) + 1)


def _row_numbers(value: str) -> list[int]:
    if not re.fullmatch(r"\d{1,9}(?:, ?\d{1,9})*", value.strip()):
        raise ArgumentTypeError("write the rows' numbers with commas between, as in 7,12")
    return list(map(int, value.split(",")))


def _column(value: str) -> tuple[str, str]:
    role, _, name = value.partition("=")
    role = role.strip().lower().replace("-", "_")
    if role not in get_args(Role) or not name.strip():
        raise ArgumentTypeError(f"write ROLE=NAME, with a role among {', '.join(get_args(Role))}")
    return role, name.strip()


def _condition(value: str) -> Condition:
    column, equals, wanted = value.partition("=")
    if not equals or not column.strip("! "):
        raise ArgumentTypeError("write COLUMN=VALUE or COLUMN!=VALUE")
    return Condition(column.removesuffix("!").strip(), wanted.strip(), not column.endswith("!"))
