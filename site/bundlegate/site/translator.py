"""The site's own words and numbers, in the reader's language."""

import re
import tomllib
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

from bundlegate.formats.findings import Finding
from bundlegate.site.labels import CALENDAR, UNIT_WORDS

if TYPE_CHECKING:
    from bundlegate.formats.reasons import Reason

_TRANSLATIONS = Path(__file__).parent / "translations"
_NO_BREAK = "\u00a0"
_NORWEGIAN_MARKS = str.maketrans(",.", _NO_BREAK + ",")
_NORWEGIAN_QUOTES = str.maketrans("“”", "«»")
_UNIT_WORD = re.compile(rf"\b(?:{UNIT_WORDS['all'].replace(',', '|')})\b")
_ONLY_IN_ENGLISH = {"text", "unanswered"}  # kinds of reason that hold a finished sentence
_DECLINED_IN_FORMAT_1 = "the proposer found no support for a figure: "
# The values of a reason that the validator has worded itself. Others are a bundle's own words.
_WITH_UNITS = {"formula", "unit", "left", "right", "period", "price", "aggregate", "field"}


class Translator:
    """Translates English phrases through `translations/`, and writes numbers in the language."""

    def __init__(self, language: str) -> None:
        self.language = language
        self._phrases: dict[str, str] = {}
        for file in _TRANSLATIONS.glob(f"{language}*.toml"):
            self._phrases |= tomllib.loads(file.read_text("utf-8"))

    def __call__(self, english: str, /, **values: object) -> str:
        phrase = self._phrases.get(english, english)
        if not values:
            return phrase
        return phrase.format_map(
            {k: self.number(v) if isinstance(v, int | Decimal) else v for k, v in values.items()}
        )

    def count(self, count: int | Decimal, forms: str) -> str:
        """Write a count with its noun. `forms` is the singular and the plural: 'file|files'."""
        return f"{self.number(count)} {self(forms).split('|')[count != 1]}"

    def number(self, number: int | Decimal) -> str:
        return self._local(f"{number:,}" if isinstance(number, int) else f"{number.normalize():,f}")

    def amount(self, amount: Decimal) -> str:
        return self._local(f"{amount:z,.2f}".removesuffix(".00"))

    def price(self, price: Decimal) -> str:
        """Write a price with two decimals, or more if it has more."""
        return (
            self._local(f"{price:,.2f}") if price * 100 == int(price * 100) else self.number(price)
        )

    def money(self, amount: Decimal, currency: str) -> str:
        return f"{self.amount(amount)}{_NO_BREAK}{currency}"

    def percent(self, share: Decimal | float) -> str:
        return self._with_percent_sign(self._local(f"{share * 100:,.1f}".removesuffix(".0")))

    def rate(self, rate: Decimal) -> str:
        """Write a rate in per cent, with every decimal that it has."""
        return self._with_percent_sign(self.number(rate * 100))

    def fixed(self, number: Decimal, decimals: int) -> str:
        return self._local(f"{number:z,.{decimals}f}")

    def _with_percent_sign(self, number: str) -> str:
        return f"{number}%" if self.language == "en" else f"{number}{_NO_BREAK}%"

    def day(self, day: date) -> str:
        month = self(CALENDAR["months"]).split()[day.month - 1]
        return self(CALENDAR["day"], day=day.day, month=month, year=str(day.year))

    def finding(self, finding: Finding) -> str:
        """A finding's message and hint."""
        return f"{self.say(finding.message)} {self.say(finding.hint)}"

    def say(self, text: "str | Reason") -> str:
        """Word a message of lint's or a reason of a run's."""
        if self.language == "en":
            return text if isinstance(text, str) else text.say(self)
        return text.say(self._with_units) if hasattr(text, "say") else self(text)

    def recorded(self, reason: "Reason") -> str:
        """Word a run's reason. Empty if its record holds it only in another language."""
        if self.language == "en":
            return reason.text if reason.kind == "bundle-has-errors" else self.say(reason)
        if reason.kind not in _ONLY_IN_ENGLISH:
            return self.say(reason)
        _, is_declined, why = reason.text.partition(_DECLINED_IN_FORMAT_1)
        if is_declined:  # the rest is the model's own words
            return self.say(reason.of("unsupported", reading="", why=why, so_far=""))
        return self._phrases.get(reason.text.partition("\n")[0], "")  # lint may have its words

    def units(self, text: str) -> str:
        """Translate the names of units in a text of the validator's."""
        english = UNIT_WORDS["all"]
        words = dict(zip(english.split(","), self(english).split(","), strict=True))
        return _UNIT_WORD.sub(lambda word: words[word[0]], text)

    def _with_units(self, english: str, /, **values: object) -> str:
        for name in _WITH_UNITS & values.keys():
            if isinstance(value := values[name], str):
                values[name] = self.decimals(self.units(value))
        if isinstance(figure := values.get("input"), str):
            values["input"] = self._input(figure)
        if isinstance(labels := values.get("others"), str):
            values["others"] = labels.translate(_NORWEGIAN_QUOTES)
        return self(english, **values)

    def _input(self, figure: str) -> str:
        """Translate an input's value. One with no name may be in its source's own spelling."""
        name, equals, value = figure.rpartition(" = ")
        if equals or value.startswith("0."):
            value = self.decimals(value)
        return name + equals + self.units(value)

    def decimals(self, formula: str) -> str:
        """A formula with the reader's decimal mark."""
        return formula if self.language == "en" else formula.replace(".", ",")

    def _local(self, number: str) -> str:
        return number if self.language == "en" else number.translate(_NORWEGIAN_MARKS)
