"""Reads CSV and tab-separated text, with whichever separator the spreadsheet's locale chose."""

import csv
import re
from collections import Counter
from contextlib import suppress
from io import StringIO

from bundlegate.authoring.tables.table import Row, Table, check_cells, check_rows
from bundlegate.base.errors import Refusal

SUFFIXES = (".csv", ".tsv", ".tab")

_SEPARATORS = "\t;|,"  # the comma loses a tie, since it also stands in numbers and prose
_DECLARED = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_SAMPLE_CHARACTERS = 65_536


def read_delimited(name: str, text: str) -> Table:
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda it: _even_rows(text[:_SAMPLE_CHARACTERS], it))
    # Excel saves every row that was ever formatted, which can be a million empty ones.
    end = text.find("\n", len(text.rstrip(f"{separator} \n")))
    text = text if end < 0 else text[: end + 1]
    rows: list[Row] = []
    width = 0
    # Strict, because an unclosed quote would swallow the rows below it.
    reader = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for number, cells in enumerate(reader, 1):
            width = max(width, len(cells))
            check_rows(name, number)
            check_cells(name, number * width)
            rows.append(Row(number, [cell.strip() for cell in cells]))
    except csv.Error as error:
        raise Refusal(
            f"{name}, row {len(rows) + 1}: a cell is too long, or its quotes are not closed"
            f" ({error}). Mend the quotes, or save the sheet again"
        ) from None
    return Table(name, rows)


def _even_rows(sample: str, separator: str) -> tuple[bool, int]:
    """How many rows the separator cuts into the same number of cells. Wider rows weigh more.

    First comes whether it cuts every row so, since commas in dates and numbers spare the header.
    """
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        for cells in csv.reader(StringIO(sample), delimiter=separator, skipinitialspace=True):
            widths[len(cells)] += 1
    weight = max((count * min(width - 1, 2) for width, count in widths.items()), default=0)
    return bool(weight and len(widths) == 1 and separator != ","), weight
