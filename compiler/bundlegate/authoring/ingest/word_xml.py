"""Prepares a DOCX file for the Word reader, and counts what cannot be carried over.

The reader has no superscripts, symbols or old-style form fields, so each is first rewritten as
ordinary text. Without that, 10³ would become 103 and a minus sign would vanish.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from io import BytesIO
from typing import Any, NamedTuple
from zipfile import ZipFile

from lxml import etree

from bundlegate.authoring.source_file import open_office_file
from bundlegate.base import limits
from bundlegate.base.errors import Refusal

# XML allows these code points, but no text uses them.
RAISE, LOWER, TAB = "\ufdd0", "\ufdd1", "\ufdd2"

_UNKNOWN_SYMBOL = "[symbol]"
_SYMBOLS = {
    "symbol": {code: chr(code) for code in b" !#%&()+,./0123456789:;<=>?[]_{|}"}
    | dict(zip(b"-DSWabdfhlmprs", "−ΔΣΩαβδφηλμπρσ", strict=True))
    | dict(zip(b"\xa3\xae\xb0\xb1\xb3\xb4\xb7\xb8\xb9\xbb\xc6\xd7", "≤→°±≥×•÷≠≈∅·", strict=True)),
    "wingdings": dict(zip(b" oq\xa7\xa8\xe0\xfb\xfc\xfd\xfex", " ☐☐▪☐→✗✓☒☑☒", strict=True)),
    "wingdings 2": dict(zip(b" OPQRST\xa3", " ✗✓☒☑☒☒☐", strict=True)),
}
_ON = ("", "1", "true", "on")
_LEAST_LIFT = 4  # half points
_DEEPEST_STYLE = 20  # a damaged file may base a style on itself
_PARSER = etree.XMLParser(resolve_entities=False)
_TEXT_PARTS = ("document", "footnotes", "endnotes")
_LEFT_OUT = {
    "hdr": "page header",
    "ftr": "page footer",
    "altChunk": "embedded document",
    "OLEObject": "embedded object",
    "blip": "image",
    "imagedata": "image",
    "chart": "chart",
    "relIds": "diagram",
}

_Formatting = dict[str, str]  # the value of each property of text that is set


class PreparedWord(NamedTuple):
    content: bytes  # a DOCX file without its pictures
    letters: Counter[str]  # of the text that Word shows, to hold the reader's output against
    left_out: Counter[str]  # by kind
    has_hidden_text: bool


def prepare_word(name: str, content: bytes) -> PreparedWord:
    parts = _xml_parts(name, content)
    roots = {
        path: etree.fromstring(xml, _PARSER)
        for path, xml in parts.items()
        if re.search(r"(?:document|notes|header|footer|comments|styles)\d*\.xml$", path)
    }
    styles = _styles(roots.values())
    letters, left_out, has_hidden_text = Counter[str](), Counter[str](), False
    for path, root in roots.items():
        left_out.update(_left_out(root))
        if _tag(root) in _TEXT_PARTS:
            _rewrite_form_fields(root)
            for run in root.iter("{*}r"):
                has_hidden_text |= _rewrite_run(run, _formatting(run, styles))
            shown = "".join(it.text or "" for it in root.iter("{*}t") if _is_shown(it))
            letters.update(filter(str.isalnum, shown))
            left_out["symbol"] += shown.count(_UNKNOWN_SYMBOL)
            parts[path] = etree.tostring(root, encoding="utf-8")
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        for path, xml in parts.items():
            archive.writestr(path, xml)
    return PreparedWord(file.getvalue(), letters, +left_out, has_hidden_text)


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


def _left_out(root: Any) -> Iterator[str]:
    if _tag(root) in _LEFT_OUT and any(it.text for it in root.iter("{*}t")):
        yield _LEFT_OUT[_tag(root)]
    yield from ("comment" for _ in root.iterfind("{*}comment"))
    if _tag(root) in _TEXT_PARTS:
        tags = (f"{{*}}{tag}" for tag in _LEFT_OUT)
        yield from (_LEFT_OUT[_tag(it)] for it in root.iter(*tags) if _is_shown(it))
        yield from ("tracked deletion" for it in root.iter("{*}del") if len(it))


def _rewrite_form_fields(root: Any) -> None:
    """Put the state of each old-style tick box and list in a run before the field."""
    for field in list(root.iter("{*}checkBox", "{*}ddList")):
        run = next(field.iterancestors("{*}r"), None)
        states = {_tag(it): _attribute(it, "val") for it in field}
        if _tag(field) == "checkBox":
            is_ticked = states.get("checked", states.get("default")) in _ON
            text = "☒" if is_ticked else "☐"
        else:
            entries = [_attribute(it, "val") for it in field.iterfind("{*}listEntry")]
            chosen = int(states.get("result") or states.get("default") or 0)
            text = "".join(entries[chosen : chosen + 1])
        if run is not None:
            run.addprevious(etree.Element(run.tag))
            _become_text(etree.SubElement(run.getprevious(), run.tag), text)


def _rewrite_run(run: Any, formatting: _Formatting) -> bool:
    """Returns whether the run is hidden."""
    is_raised = formatting.get("vertAlign") == "superscript" or _is_lifted_mark(run)
    is_hidden = formatting.get("vanish") in _ON
    font = formatting.get("rFonts", "").lower()
    for it in run:
        tag = _tag(it)
        if tag == "sym":
            code = int(_attribute(it, "char") or "0", 16)
            _become_text(it, _symbol(_attribute(it, "font").lower(), code))
        elif tag in ("noBreakHyphen", "tab", "ptab"):
            _become_text(it, "-" if tag == "noBreakHyphen" else TAB)
        elif tag == "t" and font in _SYMBOLS:
            it.text = "".join(_symbol(font, ord(letter)) for letter in it.text or "")
        if is_raised and _tag(it) == "t" and it.text:
            it.text = RAISE + it.text + LOWER
        if is_hidden and _tag(it) == "t" and it.text:  # or its digits would join a figure
            _become_text(it, f" (hidden: {it.text}) ")
    return is_hidden


def _is_lifted_mark(run: Any) -> bool:
    """Whether a short run is moved above the one before it. A file that was made from a PDF has
    its superscripts so, but also moves whole lines."""

    def lift(it: Any) -> int:
        position = _own_formatting(it).get("position", "")
        return int(position) if re.fullmatch(r"-?\d+", position) else 0

    if run.find("{*}rPr/{*}position") is None or len(run.findtext("{*}t", "").strip()) > 2:
        return False
    before = next(run.itersiblings("{*}r", preceding=True), None)
    return before is not None and lift(run) - lift(before) >= _LEAST_LIFT and lift(run) > 0


def _symbol(font: str, code: int) -> str:
    """A symbol font numbers its signs from 0, or from 0xF000."""
    if code > 0xFF and code >> 8 != 0xF0:
        return chr(code)
    return _SYMBOLS.get(font, {}).get(code & 0xFF, _UNKNOWN_SYMBOL)


def _become_text(element: Any, text: str) -> None:
    element.clear()
    element.tag, element.text = f"{{{etree.QName(element).namespace}}}t", text
    element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")


def _is_shown(element: Any) -> bool:
    """Word stores a text box twice, and keeps text that was moved or deleted."""
    return next(element.iterancestors("{*}Fallback", "{*}moveFrom", "{*}del"), None) is None


def _styles(roots: Iterable[Any]) -> dict[str, _Formatting]:
    """By id, each style's formatting, with what it has from the styles that it is based on."""
    elements = {_attribute(it, "styleId"): it for root in roots for it in root.iterfind("{*}style")}
    styles = {}
    for name, style in elements.items():
        formatting = _own_formatting(style)
        for _ in range(_DEEPEST_STYLE):
            if (style := elements.get(_value(style, "{*}basedOn"))) is None:
                break
            formatting = _own_formatting(style) | formatting
        styles[name] = formatting
    return styles


def _formatting(run: Any, styles: Mapping[str, _Formatting]) -> _Formatting:
    """A run's own formatting goes before its style's, and that before its paragraph's style's."""
    own, paragraph = _own_formatting(run), next(run.iterancestors("{*}p"), run)
    names = _value(paragraph, "{*}pPr/{*}pStyle"), own.get("rStyle", "")
    return styles.get(names[0], {}) | styles.get(names[1], {}) | own


def _own_formatting(element: Any) -> _Formatting:
    return {
        _tag(it): _attribute(it, "ascii" if _tag(it) == "rFonts" else "val")
        for it in element.iterfind("{*}rPr/*")
    }


def _value(element: Any, path: str) -> str:
    found = element.find(path)
    return "" if found is None else _attribute(found, "val")


def _attribute(element: Any, name: str) -> str:
    attributes: Mapping[str, str] = element.attrib
    return attributes.get(element.tag.rpartition("}")[0] + "}" + name, "")


def _tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]
