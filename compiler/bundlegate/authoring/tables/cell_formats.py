"""Formatting that changes what a workbook's cell says: zeros added as in the code `12.10`, a
currency, a line struck through it."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring

from bundlegate.authoring.tables.table import STRUCK, NumberFormat, StoredNumber

_BUILT_IN_FORMATS = {"2": "0.00", "4": "#,##0.00", "9": "0%", "10": "0.00%"}
_ZEROS = re.compile(r"[#,]*(0+)(?:\.(0+))?")
_MASK = re.compile(r'0+(?:(?:\\[-./]|"[-./]"|-)0+)+')  # shows 80704654 as 807-04654
# Quoted text, `[$€-407]`, an escaped letter or a bare sign. `_€` only leaves room for one.
_FORMAT_TEXT = re.compile(
    r'[_*].|"([^"]*)"|\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|\\(.)|([$€£%])|([0#?])'
)


class CellFormat(NamedTuple):
    whole_digits: int = 0  # the least that are shown
    decimals: int = 0
    is_for_amounts: bool = False  # it only shows thousands and decimals, as `#,##0.00` does
    mask: str = ""
    number: NumberFormat | None = None
    is_struck: bool = False

    def shown(self, cell: str) -> str:
        if self.is_struck and cell:
            return f"{STRUCK}{cell}{STRUCK}"
        if type(cell) is not StoredNumber:
            return cell
        if self.mask and cell.isdigit():
            return _masked(cell, self.mask)
        before, _, after = cell.partition(".")
        if len(before) >= self.whole_digits and len(after) >= self.decimals:
            return cell
        padded = f"{before.zfill(self.whole_digits)}.{after.ljust(self.decimals, '0')}"
        return StoredNumber(padded.removesuffix("."))


def _masked(digits: str, mask: str) -> str:
    """The zeros are filled from the right, and digits that are left over stand in front."""
    places = mask.count("0")
    digits = digits.zfill(places)
    return digits[:-places] + mask.replace("0", "{}").format(*digits[-places:])


def looks_by_style(styles_xml: bytes) -> dict[bytes, CellFormat]:
    if not styles_xml:
        return {}
    styles = fromstring(styles_xml)
    formats = _BUILT_IN_FORMATS | {
        custom.attrib["numFmtId"]: custom.attrib["formatCode"]
        for custom in styles.findall("{*}numFmts/{*}numFmt")
    }
    fonts = enumerate(styles.findall("{*}fonts/{*}font"))
    struck_fonts = {str(index) for index, font in fonts if _is_struck(font)}
    looks = {}
    for index, style in enumerate(styles.findall("{*}cellXfs/{*}xf")):
        if style.get("fontId") in struck_fonts:
            looks[b"%d" % index] = CellFormat(is_struck=True)
        elif any(look := _look(formats.get(style.get("numFmtId", ""), ""))):
            looks[b"%d" % index] = look
    return looks


def marked_texts(shared_strings_xml: bytes) -> dict[bytes, str]:
    """The texts of which a part is struck or raised, by their index.

    Without the marks, a struck 100 beside 120 is `100 120`, and 120 with the footnote 1 is `1201`.
    """
    if not re.search(rb"strike\b|superscript", shared_strings_xml):
        return {}
    texts = enumerate(fromstring(shared_strings_xml).findall("{*}si"))
    marked = {b"%d" % index: "".join(_runs(text)).strip() for index, text in texts}
    return {index: text for index, text in marked.items() if STRUCK in text or "^" in text}


def _look(code: str) -> CellFormat:
    if zeros := _ZEROS.fullmatch(code):
        whole, decimals = zeros.groups("")
        return CellFormat(len(whole), len(decimals), is_for_amounts="," in code)
    if _MASK.fullmatch(code):
        return CellFormat(mask=re.sub(r'[\\"]', "", code))
    return CellFormat(number=_number_format(code.partition(";")[0]))


def _number_format(code: str) -> NumberFormat | None:
    before, after, power, has_digits = "", "", 0, False
    for part in _FORMAT_TEXT.finditer(code):
        text = "".join(part.groups("")[:4])
        power += 2 * (part[4] == "%")
        if part[5]:
            has_digits, after = True, ""
        elif has_digits:
            after += text
        else:
            before += text
    if scale := re.search(r"[0#](,+)(?![,0#?])", re.sub(r'"[^"]*"', "", code)):
        power -= 3 * len(scale[1])
    shown = NumberFormat(before.strip(" -,("), after.strip(" -,)"), power)
    return shown if any(shown) else None


def _runs(text: Element) -> Iterator[str]:
    words = ""
    for run in text.findall("{*}r"):
        follows_a_digit, words = words[-1:].isdigit(), run.findtext("{*}t", "")
        if any(map(_is_struck, run.findall("{*}rPr"))):
            yield f"{STRUCK}{words}{STRUCK}"
        elif follows_a_digit and run.findall("{*}rPr/{*}vertAlign[@val='superscript']"):
            yield f"^{words}^"
        else:
            yield words


def _is_struck(font: Element) -> bool:
    return any(it.get("val", "1") in ("1", "true") for it in font.findall("{*}strike"))
