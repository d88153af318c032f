"""The formatting that changes what a workbook's cell says: added zeros, a percent sign, a currency,
a line through the text."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from bundlegate.authoring.tables.table import STRUCK, NumberFormat, StoredNumber

_ZEROS = re.compile(r"[#,]*(0+)(?:\.(0+))?")
_MASK = re.compile(r'0+(?:(?:\\[-./]|"[-./]"|-)0+)+')  # shows 80704654 as 807-04654
# Quoted text, `[$€-407]`, an escaped letter or a bare sign. `_€` only leaves room for one.
_FORMAT_TEXT = re.compile(
    r'[_*].|"([^"]*)"|\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|\\(.)|([$£¥\u20a0-\u20c0%])|([0#?])'
)


class CellFormat(NamedTuple):
    whole_digits: int = 0  # the least that are shown
    decimals: int = 0
    is_for_amounts: bool = False  # it only shows thousands and decimals, as `#,##0.00` does
    mask: str = ""
    number: NumberFormat | None = None
    is_struck: bool = False

    def apply(self, cell: str) -> str:
        """The cell with its zeros, mask and strike. A percent sign or currency is not added."""
        if self.is_struck and cell:
            return f"{STRUCK}{cell}{STRUCK}"
        if type(cell) is not StoredNumber:
            return cell
        if self.mask and cell.isdigit():
            return _masked(cell, self.mask)
        before, _, after = cell.partition(".")
        if self.is_for_amounts and len(after) != 1:  # only a 12.1 may be the code 12.10
            return cell
        if len(before) >= self.whole_digits and len(after) >= self.decimals:
            return cell
        padded = f"{before.zfill(self.whole_digits)}.{after.ljust(self.decimals, '0')}"
        return StoredNumber(padded.removesuffix("."))


def _masked(digits: str, mask: str) -> str:
    """Put the digits in the mask's zeros, from the right. Those left over stand in front."""
    places = mask.count("0")
    digits = digits.zfill(places)
    return digits[:-places] + mask.replace("0", "{}").format(*digits[-places:])


class TextRun(NamedTuple):
    """A part of a cell's text that has one font."""

    text: str
    is_struck: bool = False
    is_raised: bool = False


def marked_text(runs: Iterable[TextRun]) -> str:
    """The text with its struck and raised parts marked, or nothing if it has none.

    Without the marks, a struck 100 beside 120 is `100 120`, and 120 with the footnote 1 is `1201`.
    """
    plain = marked = ""
    for text, is_struck, is_raised in runs:
        mark = STRUCK if is_struck else "^" if is_raised and plain[-1:].isdigit() else ""
        plain, marked = plain + text, f"{marked}{mark}{text}{mark}"
    return marked.strip() if marked != plain else ""


def parse_format(code: str, is_struck: bool = False) -> CellFormat | None:
    """Read one of Excel's format codes. Gives None if it leaves a cell's text as it is."""
    if is_struck:
        return CellFormat(is_struck=True)
    if zeros := _ZEROS.fullmatch(code):
        whole, decimals = zeros.groups("")
        return CellFormat(len(whole), len(decimals), is_for_amounts="," in code)
    if _MASK.fullmatch(code):
        return CellFormat(mask=re.sub(r'[\\"]', "", code))
    number = _number_format(code.partition(";")[0])
    return CellFormat(number=number) if number else None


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
