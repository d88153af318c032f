"""`ingest` of a PDF with a table on each page, against pymupdf4llm."""

from collections.abc import Iterator
from random import Random

from reportlab.pdfgen.canvas import Canvas

from benchmarks.bench import BUNDLEGATE, Bench, Table

PAGES, ROWS = 20, 40
PEER = "pymupdf4llm==2.2"
HEADER = ("Postnr", "Beskrivelse", "Mengde", "Enhetspris", "Sum")
CONVERT = (
    "import pathlib, pymupdf4llm;"
    " pathlib.Path('peer.md').write_text(pymupdf4llm.to_markdown('tables.pdf', use_ocr=False))"
)


def tables(bench: Bench) -> Iterator[Table]:
    _write_pdf(bench)
    ours = bench.time(
        BUNDLEGATE, "ingest", "tables.pdf", "--into", "pdf", before=bench.remover("pdf")
    )
    theirs = bench.time(bench.peer(PEER, "pymupdf").with_name("python"), "-c", CONVERT)
    yield Table(
        f"A PDF of {PAGES} pages, each with a table of {ROWS} rows",
        ["", "Seconds", "CPU seconds", "MB"],
        [["`ingest`", *ours], [PEER, *theirs]],
    )


def _write_pdf(bench: Bench) -> None:
    """Every other table is ruled."""
    random, canvas = Random(0), Canvas(str(bench.scratch / "tables.pdf"))
    for page in range(PAGES):
        canvas.setFont("Helvetica", 9)
        for row in range(ROWS + 1):
            quantity, price = random.randint(1, 5000), random.randint(1, 9999)
            numbers = (f"{it:,}".replace(",", " ") for it in (quantity, price, quantity * price))
            cells = (f"{page}.{row}", f"Grøft, parsell {row}", *numbers) if row else HEADER
            for column, text in enumerate(cells):
                canvas.drawRightString(145 + 100 * column, 780 - 16 * row, text)
        if page % 2:
            canvas.grid(range(50, 551, 100), [792 - 16 * row for row in range(ROWS + 2)])
        canvas.showPage()
    canvas.save()
