"""Converts a Word document to markdown.

anydoc reads the document. Its own markdown is not used, since that has bold marks inside numbers
and list numbers that markdown would count anew.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import anydoc

from bundlegate.authoring.ingest.cell_grid import Cell, grids_of
from bundlegate.authoring.ingest.conversion import Conversion, left_out_note, superscript
from bundlegate.authoring.ingest.word_xml import LOWER, RAISE, TAB, prepare_word
from bundlegate.authoring.tables.table import check_cells, column_letters
from bundlegate.base.errors import Refusal
from bundlegate.compiler import markup

_RAISED = re.compile(f"{RAISE}(.*?){LOWER}", re.DOTALL)
_TABS_BETWEEN_NUMBERS = re.compile(rf"(?<=\d) *{TAB}[{TAB} ]*(?=\d)")
_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)


def from_word(name: str, content: bytes) -> Conversion:
    try:
        prepared = prepare_word(name, content)
        document = anydoc.to_document(prepared.content, "docx")
    except (MemoryError, Refusal):
        raise
    except Exception as error:  # the zip, the XML and the reader each have errors of their own
        raise Refusal(f"{name} cannot be read as a Word document ({error})") from None
    writer = _Writer(name, document)
    blocks = [*writer.blocks(document.blocks)]
    for note in document.notes:
        text = "\n".join(writer.lines(note.blocks)).strip()
        blocks.append(markup.as_block(f"{writer.note_mark(note.id)} {text}"))
    markdown = "\n\n".join(filter(None, blocks))
    missing = prepared.letters - Counter(
        markdown + markdown.count("²") * "2" + markdown.count("³") * "3"
    )
    left_out = prepared.left_out + Counter(character=missing.total())
    notes = left_out_note(left_out) + ["hidden text was kept"] * prepared.has_hidden_text
    return Conversion(markdown if prepared.letters else "", notes)


class _Writer:
    def __init__(self, name: str, document: anydoc.Document) -> None:
        self._name = name
        self._note_numbers = {note.id: number for number, note in enumerate(document.notes, 1)}
        self._cells = 0

    def blocks(self, blocks: Iterable[anydoc.Block]) -> Iterator[str]:
        for block in blocks:
            if block.kind == "heading":
                if words := " ".join(self._text(block).split()):
                    yield f"{'#' * min(block.level or 1, 6)} {words}"
            elif block.table:
                yield from self._table(block.table)
            elif block.list and block.list.marker == "bullet":
                yield "\n".join(self._bullets(block.list))
            elif block.list:
                # Not a markdown list, which would count anew and has no `2.1` or `a)`.
                for label, item in _labelled(block.list):
                    first = " ".join(self.lines(item.blocks[:1]))
                    yield markup.as_block(f"{label} {first}")
                    yield from self.blocks(item.blocks[1:])
            elif block.blocks:
                yield from self.blocks(block.blocks)
            else:
                yield markup.as_block(self._text(block))

    def lines(self, blocks: Iterable[anydoc.Block]) -> Iterator[str]:
        """Blocks as lines of text, for a place that can hold no list or table."""
        for block in blocks:
            if block.table:
                for row in block.table.grid:
                    cells = (" ".join(self.lines(it.cell.blocks)) for it in row if it.cell)
                    yield " \\| ".join(cells)
            elif block.list:
                for label, item in _labelled(block.list):
                    yield label + " " + "\n".join(self.lines(item.blocks))
            elif block.blocks:
                yield from self.lines(block.blocks)
            else:
                yield self._text(block)

    def note_mark(self, note_id: str | None) -> str:
        return f"^\\[{self._note_numbers.get(note_id or '', '?')}\\]^"

    def _bullets(self, listing: anydoc.List) -> Iterator[str]:
        for item in listing.items:
            text = "\n\n".join(filter(None, self.blocks(item.blocks)))
            yield "- " + re.sub(r"\n(?=.)", "\n  ", text)

    def _table(self, table: anydoc.Table) -> Iterator[str]:
        self._cells += sum(map(len, grid := table.grid))
        check_cells(self._name, self._cells)
        placed = [
            (cell, range(r, r + cell.row_span), range(c, c + cell.col_span))
            for r, row in enumerate(grid)
            for c, slot in enumerate(row)
            if (cell := slot.cell)
        ]
        if all(columns.start == 0 for _, _, columns in placed):  # one column is only a frame
            yield from self.blocks(it for cell, _, _ in placed for it in cell.blocks)
            return
        cells = [
            Cell(re.sub(r"\s*\n\s*", "<br>", "\n".join(self.lines(cell.blocks)).strip()), *place)
            for cell, *place in placed
        ]
        for part in grids_of(cells):
            yield from part.blocks()

    def _text(self, block: anydoc.Block) -> str:
        text = markup.escape(block.text) if block.text else self._inline(block.content or ())
        text = _RAISED.sub(lambda it: superscript(it[1]), text.replace(LOWER + RAISE, ""))
        # With a space between them, 10 and 250 would read as one number.
        return _TABS_BETWEEN_NUMBERS.sub(r" \\| ", text).replace(TAB, " ")

    def _inline(self, inlines: Sequence[anydoc.Inline]) -> str:
        """Bold and italics are dropped: their marks could cut a number in two."""
        text = ""
        for is_struck, group in groupby(inlines, lambda it: bool(it.style and it.style.strike)):
            words = "".join(map(self._piece, group))
            if is_struck and words.strip():
                words = words.replace(words.strip(), f"~~{words.strip()}~~")
            text += words
        return text

    def _piece(self, it: anydoc.Inline) -> str:
        match it.kind:
            case "line_break":
                return "\n"
            case "checkbox":
                return "☒" if it.checked else "☐"
            case "note_ref":
                return self.note_mark(it.note_id)
            case "image":
                return markup.line(f"[image: {it.alt or 'not imported'}]")
            case "link":
                words = self._inline(it.content or ())
                target = markup.escape(it.target.value) if it.target else ""
                is_shown = target.startswith(("https://", "http://")) and target != words
                return f"{words} ({target})" if is_shown else words
        return markup.escape(it.text or "")


def _labelled(listing: anydoc.List) -> Iterator[tuple[str, anydoc.ListItem]]:
    """Each item with the number that Word shows before it."""
    for number, item in enumerate(listing.items, listing.start):
        label = str(number)
        if listing.marker.endswith("alpha"):
            label = column_letters(max(number - 1, 0)).lower()
        elif listing.marker.endswith("roman") and 0 < number < 4000:
            label = ""
            for value, letters in _ROMAN:
                times, number = divmod(number, value)
                label += letters * times
        label = label.upper() if listing.marker.startswith("upper") else label
        default = "•" if listing.marker == "bullet" else f"{label}."
        yield markup.escape(item.marker_label or default), item
