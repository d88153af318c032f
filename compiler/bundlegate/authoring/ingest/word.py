"""DOCX. Mammoth reads it into a small, well-formed subset of HTML, which is written as markdown
here because general converters shift merged cells and turn 10³ into 103."""

import re
from collections.abc import Iterator, Mapping
from io import BytesIO
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

import mammoth

from bundlegate.authoring.ingest.conversion import Conversion
from bundlegate.authoring.source_file import open_office_file
from bundlegate.base import limits
from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import join_names, pluralise
from bundlegate.compiler import markup

_STYLES = "p[style-name='Title'] => h1:fresh"
_HEADING = re.compile(r"h[1-6]")
_IGNORED = re.compile(r"An unrecognised element was ignored: (?:\{.*\})?(.*)")
_NOTE = re.compile(r"(?:foot|end)note-")
_DOUBLE_STRIKE = re.compile(rb'(?:<w:strike [^>]*>)?<w:dstrike(?: w:val="(?:1|true)")?/>')
_HIDDEN = re.compile(rb'<w:vanish(?: w:val="(?:1|true)")?/>')
_RAISED = {"2": "²", "3": "³"}
_MARKS = {"s": ("~~", "~~"), "sup": ("^", "^")}
_BLOCKS = ("p", "li", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6")


def from_word(name: str, content: bytes) -> Conversion:
    try:
        xml = _xml_parts(name, content)
        result = mammoth.convert_to_html(
            _for_mammoth(xml),
            style_map=_STYLES,
            include_embedded_style_map=False,
            convert_image=mammoth.images.img_element(lambda _: {}),
        )
        body = fromstring(f"<body>{markup.clean(result.value)}</body>")
    except (MemoryError, Refusal):
        raise
    except Exception as error:  # mammoth has no exception of its own for a damaged file
        raise Refusal(f"{name} cannot be read as a Word document ({error})") from None
    notes = []
    if images := len(body.findall(".//img")):
        notes.append(f"{pluralise(images, 'image')} left out")
    if any(not item.get("id") for item in body.iterfind(".//ol/li")):
        notes.append("Word's automatic numbers are shown as bullets")
    if ignored := {m[1] for message in result.messages if (m := _IGNORED.match(message.message))}:
        notes.append(
            f"left out, as the converter does not know them: {join_names(sorted(ignored))}"
        )
    if any(re.match(r"word/(header|footer|comments)\d*\.xml", member) for member in xml):
        notes.append("page headers, footers and comments left out")
    if _HIDDEN.search(xml.get("word/document.xml", b"")):
        notes.append("hidden text was kept")
    has_text = any(words.strip() for words in body.itertext())
    return Conversion("\n\n".join(filter(None, _blocks(body))) if has_text else "", notes)


def _xml_parts(name: str, content: bytes) -> dict[str, bytes]:
    archive = open_office_file(name, content)
    parts = [it for it in archive.infolist() if it.filename.endswith((".xml", ".rels"))]
    if sum(part.file_size for part in parts) > limits.WORD_XML_BYTES:
        limit = limits.WORD_XML_BYTES // limits.MEGABYTE
        raise Refusal(f"{name} is past the limit of {limit} MB of text and markup; split it")
    xml = {part.filename: archive.read(part) for part in parts}
    if sum(it.count(b"<") - it.count(b"</") for it in xml.values()) > limits.WORD_ELEMENTS:
        raise Refusal(f"{name} is past the limit of {limits.WORD_ELEMENTS} XML elements; split it")
    return xml


def _for_mammoth(xml: Mapping[str, bytes]) -> BytesIO:
    """It knows only the single line through a text, and would show `100 120` for a new price."""
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        for name, content in xml.items():
            archive.writestr(name, _DOUBLE_STRIKE.sub(b"<w:strike/>", content))
    return file


def _blocks(parent: Element) -> Iterator[str]:
    for element in parent:
        if _HEADING.fullmatch(element.tag):
            if words := " ".join(_inline(element).split()):
                yield f"{'#' * int(element.tag[1])} {words}"
        elif element.tag in ("ul", "ol"):
            yield "\n".join(_items(element, ""))
        elif element.tag == "table":
            yield markup.table(rows) if any(rows := _grid(element)) else ""
        else:
            yield markup.as_block(_inline(element))
        yield markup.paragraphs(element.tail or "")


def _items(listing: Element, indent: str) -> Iterator[str]:
    for number, item in enumerate(listing, 1):
        # Mammoth drops Word's numbering, and counting anew would give a clause the wrong number.
        bullet = f"{number}. " if _NOTE.match(item.get("id", "")) else "- "
        words = " ".join(_inline(item, without=("ul", "ol")).split())
        yield indent + bullet + markup.as_block(words)
        for child in item:
            if child.tag in ("ul", "ol"):
                yield from _items(child, indent + " " * len(bullet))


def _grid(table: Element) -> list[list[str]]:
    """A merged cell keeps its text in its first place, and its other places stay empty."""
    grid = []
    covered: set[tuple[int, int]] = set()
    rows = (row for part in table for row in ([part] if part.tag == "tr" else part))
    for number, row in enumerate(rows):
        cells: list[str] = []
        for cell in row:
            while (number, len(cells)) in covered:
                cells.append("")
            height, width = (min(int(cell.get(span, 1)), 1000) for span in ("rowspan", "colspan"))
            covered |= {(number + a, len(cells) + b) for a in range(height) for b in range(width)}
            cells.append(re.sub(r"\s*\n\s*", "<br>", _inline(cell).strip()))
        grid.append(cells)
    return grid


def _inline(element: Element, without: tuple[str, ...] = ()) -> str:
    """Bold and italics are dropped: their marks could cut a number in two."""
    words = markup.escape(element.text or "")
    for child in element:
        if child.tag not in without:
            words += _marked(child)
        words += markup.escape(child.tail or "")
    return words


def _marked(element: Element) -> str:
    words, target = _inline(element), element.get("href", "")
    if element.tag == "br" or element.tag in _BLOCKS:
        return words + "\n"
    if element.tag == "img":
        return markup.escape(f"[image: {element.get('alt') or 'not imported'}]")
    if target.startswith(("https://", "http://")) and markup.escape(target) != words:
        return f"{words} ({markup.escape(target)})"
    if re.match(r"#(foot|end)note-ref", target):
        return ""  # the arrow back from a note
    if element.tag == "sup" and words in _RAISED:
        return _RAISED[words]
    before, after = _MARKS.get(element.tag, ("", ""))
    return words.replace(words.strip(), before + words.strip() + after) if words.strip() else words
