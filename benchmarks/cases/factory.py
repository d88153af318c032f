"""`baseline` and `ingest` on a price sheet of 100,000 rows, each with its own code and price,
and `ingest` on many small documents."""

import csv
from collections.abc import Iterator
from random import Random

import xlsxwriter

from benchmarks.bench import BUNDLEGATE, Bench, Table

ROWS = 100_000
HEADER = ("Postnr", "Beskrivelse", "Enhet", "Mengde", "Enhetspris", "Sum")


def tables(bench: Bench) -> Iterator[Table]:
    _write_sheets(bench)
    rows = []
    for sheet in ("prices.csv", "prices.xlsx"):
        for command in (
            ("baseline", sheet, "--project-id", "P", "--out", "made/cost-baseline.json"),
            ("ingest", sheet, "--into", "made"),
        ):
            timing = bench.time(BUNDLEGATE, *command, before=bench.remover("made"))
            rows.append([f"`{command[0]} {sheet}`", *timing])
    yield Table(f"A sheet of {ROWS:,} rows", ["", "Seconds", "CPU seconds", "MB"], rows)
    yield Table("`ingest` of small documents", ["", "Seconds", "CPU seconds", "MB"], _notes(bench))


def _notes(bench: Bench) -> list[list[str]]:
    rows = []
    for count in (500, 5_000):
        (folder := bench.scratch / f"notes-{count}").mkdir()
        for number in range(count):
            (folder / f"{number}.txt").write_text(f"Note {number}.")
        command = ("ingest", folder.name, "--into", "made")
        timing = bench.time(BUNDLEGATE, *command, before=bench.remover("made"))
        rows.append([f"{count:,} files", *timing])
    return rows


def _write_sheets(bench: Bench) -> None:
    """The CSV has Norwegian numbers, and the workbook a formula in each row."""
    random = Random(0)
    with (
        (bench.scratch / "prices.csv").open("w", encoding="cp1252", newline="") as file,
        xlsxwriter.Workbook(bench.scratch / "prices.xlsx", {"constant_memory": True}) as workbook,
    ):
        text, sheet = csv.writer(file, delimiter=";"), workbook.add_worksheet()
        money = workbook.add_format({"num_format": "#,##0.00"})
        text.writerow(HEADER)
        sheet.write_row(0, 0, HEADER)
        for row in range(1, ROWS + 1):
            words = (f"{row // 100}.{row % 100}", f"Grøft og rør, parsell {row}", "m")
            quantity, price = random.randint(1, 5000), random.randint(100, 999_999) / 100
            numbers = (quantity, price, quantity * price)
            spelled = (f"{it:,.2f}".replace(",", " ").replace(".", ",") for it in numbers)
            text.writerow([*words, *spelled])
            sheet.write_row(row, 0, words)
            sheet.write_row(row, 3, numbers[:2], money)
            sheet.write_formula(row, 5, f"=D{row + 1}*E{row + 1}", money, numbers[2])
