"""The codes, signs and names by which a sheet shows a currency."""

import re
from collections.abc import Set

# ISO 4217, without the codes that are also common words, such as ALL, CUP, PEN, TOP and TRY.
_CODES = (
    "AED ARS AUD BDT BGN BHD BRL BWP CAD CHF CLP CNY CZK DKK DZD EGP ETB EUR GBP GHS HKD HUF IDR"
    " ILS INR IQD ISK JOD JPY KES KRW KWD KZT LKR MWK MXN MYR NGN NOK NPR NZD OMR PHP PKR PLN QAR"
    " RSD RWF SEK SGD THB TND TWD TZS UAH UGX USD VND XAF XOF ZAR ZMW"
)
_SPELLINGS = {
    "AUD": "a$ au$",
    "BDT": "৳",
    "BRL": "r$",
    "CAD": "ca$",
    "CNY": "rmb 元",
    "CRC": "₡",
    "CZK": "kč",
    "EUR": "€ euro euros",
    "GBP": "£",
    "GEL": "₾",
    "GHS": "₵ gh₵",
    "HKD": "hk$",
    "IDR": "rp",
    "ILS": "₪",
    "INR": "₹",
    "JPY": "円",
    "KES": "ksh",
    "KRW": "₩",
    "KZT": "₸",
    "NGN": "₦",
    "NZD": "nz$",
    "PHP": "₱",
    "PLN": "zł",
    "RUB": "₽ руб",
    "THB": "฿ บาท",
    "TRY": "₺",
    "UAH": "₴ грн",
    "USD": "us$",
    "VND": "₫ vnđ",
    # Several countries share these signs.
    "$": "$",
    "kr": "kr kroner",
    "Rs": "rs ₨",
    "¥": "¥ ￥",
}
# `Rs` and `Rp` count only before a figure or in a heading, since `RS` is a Norwegian lump sum.
_RUPEES = r"r[sp]\.?(?= ?\d)|(?-i:(?:(?<=[a-z›] )|(?<=\())R[sp]\.?|Rp\.?$)"
# What a shared sign may mean, starting with what it is taken as when nothing else says.
_SHARED = {
    "$": ("USD", "ARS", "BRL", "CLP", "COP", "MXN"),
    "kr": ("NOK", "SEK", "DKK", "ISK"),
    "Rs": ("INR", "PKR", "LKR", "NPR"),
    "¥": ("JPY", "CNY"),
}

_NAMES = {code.lower(): code for code in _CODES.split()} | {
    spelling: name for name, text in _SPELLINGS.items() for spelling in text.split()
}
SIGNS = "".join(it for it in _NAMES if len(it) == 1 and not it.isalpha())
_WORDS = "|".join(re.escape(it) for it in _NAMES if it not in (*SIGNS, "rs", "rp"))
_LETTER = r"[^\W\d_]"
CURRENCY = rf"(?<!{_LETTER})(?:(?:kr|руб|грн)\.|{_WORDS}|{_RUPEES})(?!{_LETTER})|[{SIGNS}]"
_CURRENCY = re.compile(CURRENCY, re.IGNORECASE)


def currencies_in(text: str) -> set[str]:
    """Find the currencies in a text. A sign that several countries share stays a sign."""
    return {_NAMES.get(it.lower().rstrip("."), it) for it in _CURRENCY.findall(text)}


def without_currencies(text: str, replacement: str = " ") -> str:
    return _CURRENCY.sub(replacement, text)


def likeliest_currency(signs: Set[str]) -> str:
    """A currency that is named outright, or else what a shared sign usually means."""
    return min(signs - _SHARED.keys(), default="") or _SHARED[min(signs)][0]


def fit_one_currency(signs: Set[str], currency: str) -> bool:
    """Whether all signs can mean the currency. `kr` is any crown, and `$` any dollar."""
    return all(
        sign.upper() == currency.upper()
        or currency in _SHARED.get(sign, ())
        or (sign == "$" and currency.endswith("D"))
        for sign in signs
    )
