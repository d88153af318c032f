"""A measure as a person types it, in options, at the prompt or in a row of a sheet."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from bundlegate.authoring.prices.cell_numbers import (
    Ambiguous,
    NumberReader,
    Unreadable,
    is_failed_calculation,
    parse_number,
)
from bundlegate.authoring.prices.currencies import currencies_in, fit_one_currency
from bundlegate.authoring.prices.sheet_options import quoted
from bundlegate.authoring.tables.table import StoredNumber
from bundlegate.base.amounts import is_scaled, parse_amount
from bundlegate.base.errors import Refusal, refusing_as
from bundlegate.base.phrases import join_names
from bundlegate.formats.claim import COST_KEYS
from bundlegate.formats.costs import Baseline
from bundlegate.validator.baseline import unknown_code

SAVING = "claimed_saving_nok"
MONEY_KEYS = (SAVING, *COST_KEYS)

_NOT_STATED = re.compile(r"[-–—?]*|n/?a|unknown|ukjent|tbd", re.IGNORECASE)
_NONE = re.compile(r"none|no|ingen|nei", re.IGNORECASE)
_OPERATOR = re.compile(r"\w.*(?:[*×·÷+/]| [-−–x] ).*\w")
_A_YEAR = re.compile(r"\s*(?:/|per |pr\.? |a |i )\s*(?:year|yr|år|året)$", re.IGNORECASE)
_YEARS = re.compile(r"\s*(?:years?|yrs?|år)$", re.IGNORECASE)
_RECURS = {"årlig": "yearly", "annual": "yearly", "engangs": "once", "one-off": "once"}


class TypedMeasure(NamedTuple):
    label: str
    # By the mandate's keys. A key that is absent is left as it is, and an empty text clears it.
    texts: Mapping[str, str]
    place: str = ""  # the sheet and row, for messages
    number: str = ""  # the row's own number, by which other rows may name it
    numbers: NumberReader | None = None  # knows the sheet's decimal mark


def split_list(words: str) -> tuple[str, ...]:
    return tuple(filter(None, (part.strip() for part in re.split("[,;\n]", words))))


def is_stated(text: str) -> bool:
    return not _NOT_STATED.fullmatch(text.strip())


def is_calculation(text: str) -> bool:
    if parse_number(text) or is_failed_calculation(text.removeprefix("=")):  # `1E+05`, `#DIV/0!`
        return False
    return bool(_OPERATOR.search(_A_YEAR.sub("", text)))


def read_values(measure: TypedMeasure, baseline: Baseline) -> dict[str, Any]:
    """Turn the texts into a mandate's values. Citations and links stay as they were typed."""
    texts = dict(measure.texts)
    if is_calculation(texts.get(SAVING, "")) and not is_stated(texts.get("calculation", "")):
        texts["calculation"], texts[SAVING] = texts[SAVING], ""
    if "calculation" in texts:  # people end a calculation with its result
        texts["calculation"], _, result = texts["calculation"].lstrip("= ").partition("=")
        if result and not is_stated(texts.get(SAVING, "")):
            texts[SAVING] = result.strip()
    numbers = measure.numbers or NumberReader((), None)
    return {
        key: _value(key, text, numbers, baseline) if is_stated(text) else None
        for key, text in texts.items()
    }


def read_share(text: str) -> Decimal:
    """Read a ceiling, written as `0.5`, `0,5` or `50%`."""
    match = re.fullmatch(r"(\d{0,3}[.,]?\d{1,6})\s*(%?)", text.strip())
    share = match and Decimal(match[1].replace(",", ".")) / (100 if match[2] else 1)
    if not share or share > 1:
        raise Refusal(f"the ceiling is a share of the cost, such as 0.5 or 50%, not {quoted(text)}")
    return share


def _value(key: str, text: str, numbers: NumberReader, baseline: Baseline) -> object:
    if key != "investment" and _NONE.fullmatch(text):  # no investment is written 0
        return None
    if key == "affected_codes":
        return _codes(text, baseline)
    if key == "lifetime_years":
        return _number("lifetime", _without(_YEARS, text), numbers)
    if key == "recurs":
        return _RECURS.get(text.casefold(), text.casefold())
    if key == "calculation" and not re.search(r"[^\d\s.,]", text):
        raise Refusal(
            f"the calculation {quoted(text)} is only a number. Write the formula as text, with no"
            " '=' before it, or give the number as the saving"
        )
    if key not in MONEY_KEYS or (key != SAVING and is_calculation(text)):
        return text.strip()
    name = "saving" if key == SAVING else key.replace("_", " ")
    is_yearly = key == "added_cost" or (key == SAVING and baseline.period == "year")
    amount, currencies = _money(name, _without(_A_YEAR, text) if is_yearly else text, numbers)
    if not fit_one_currency(currencies, baseline.currency):
        raise Refusal(
            f"the {name} {quoted(text)} must be in the baseline's currency, {baseline.currency}"
        )
    return amount


def _without(ending: re.Pattern[str], text: str) -> str:
    return ending.sub("", text) if type(text) is str else text  # a stored number keeps its type


def _money(name: str, text: str, numbers: NumberReader) -> tuple[Decimal, set[str]]:
    """Read an amount, and the currencies that it names."""
    if is_scaled(text):
        with refusing_as(f"the {name}"):
            amount, named = parse_amount(text)
        return amount, currencies_in(text) or set(filter(None, [named]))
    numbers.currencies.clear()
    return _number(name, text, numbers), numbers.currencies


def _number(name: str, text: str, numbers: NumberReader) -> Decimal:
    try:
        number = numbers.read(text)
    except Ambiguous as why:
        raise Refusal(f"the {name} {why}; write it without separators, as in 445500") from None
    except Unreadable as why:
        raise Refusal(f"the {name} {why}") from None
    if number is None:
        raise Refusal(f"the {name} {quoted(text)} is not a number")
    return number


def _codes(text: str, baseline: Baseline) -> tuple[str, ...]:
    codes = (text,) if text in baseline.items else split_list(text)
    return tuple(dict.fromkeys(_code(code, baseline, type(text) is StoredNumber) for code in codes))


def _code(typed: str, baseline: Baseline, is_number: bool) -> str:
    def fits(code: str) -> bool:
        # A workbook stores the code 76.30 as the number 76.3.
        as_stored = code.rstrip("0").rstrip(".") if is_number and "." in code else code
        return as_stored.casefold() == typed.casefold()

    is_exact = typed in baseline.items and not is_number
    codes = [typed] if is_exact else list(filter(fits, baseline.items))
    if len(codes) > 1:
        raise Refusal(f"the cost code '{typed}' may be {' or '.join(codes)}; write it as text")
    if not codes:
        why = unknown_code(typed, baseline)
        raise Refusal(why.text if why.values["suggestion"] else f"{why} {_known_codes(baseline)}")
    if not baseline.items[codes[0]].total:
        raise Refusal(f"the cost line '{codes[0]}' is zero, so nothing can be saved on it")
    return codes[0]


def _known_codes(baseline: Baseline) -> str:
    known = f"It has {join_names(baseline.items)}"
    if all(re.fullmatch(r"R\d+", code) for code in baseline.items):
        return (
            f"{known}, which are row numbers; name the price sheet's codes with --column code=NAME"
        )
    return known
