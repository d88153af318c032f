"""The words by which a sheet says what a row is, in English and Norwegian."""

import re
from functools import partial

from bundlegate.authoring.prices.currencies import CURRENCY

_words = partial(re.compile, flags=re.IGNORECASE)

_SUM = (
    r"(?:(?:del|total|tilbuds|kontrakts|slutt|side)?sum(?:ma|me)?|(?:sub|grand)?[ -]?totalt?s?"
    r"|gesamt\w*|totaal|i alt|akkumulert|overført|overføres"
    r"|transport til|(?:carried|brought) forward)"
)
_TAX = (
    r"(?:m\.?v\.?a|merverdiavgift|meirverdiavgift|moms|vat|i\.?v\.?a|mwst|tva|btw"
    r"|[csi]?gst|hst|(?:sales )?tax(?:es)?)\b"
)
_MONEY = r"(?:kr|kroner|nok|sek|dkk|usd|eur|gbp|[$€£])"
_THOUSAND = r"1[ .,\u00a0]?000"
_YEAR = r"\b(?:19|20)\d\d"
# Not `Tusenfryd`, `Mill Creek`, `mill and overlay` or `million gallons`.
_AFTER_MILL = rf"$|{_MONEY}|{_YEAR}|eks|ex|in[kc]l|norsk|us\b|dollar|pound"
_SCALE = (
    rf"{_THOUSAND}(?:[ -]?{_MONEY}|\)|s?\W*$)|øre\b|cents\b"
    r"|tusen(?:\b|er|tal|kr|lapp|vis)|thousands|million(?:s|er|ar)"
    rf"|(?:mill|million|thousand)(?:[.),]|\W*(?:{_AFTER_MILL}))"
)
_SCALE_SIGN = r"\b[tkm](?:nok|kr|usd|eur)\b"

# A short word such as `stk`, `m2` or `kWh/år`, but no scale such as `mill` or `k`.
UNIT = r"(?!(?i:k|mill?\w*|mrd|tusen|thousands?|bn)\b)(?:[^\W\d_]|[²³]){1,7}[23.]?(?:/\w{1,7})?"
PRICE_PER = _words(rf"(?:{_MONEY}|øre|cents?)\s*(?:/|\bpe?r\b\.?)\s*")  # the start of `øre/kWh`
LUMP_SUM = _words(r"[rl]\.? ?s\.?|rund\s?sum|lump\s?sum|lsum")
ENDS_IN_LUMP_SUM = _words(r"\b(?:rund|lump)\s?sum\W*$")
# `Total station` is a line if it has a code and a quantity. `Sum kapittel 7` never is.
MAY_BE_A_SUM = _words(rf"{_SUM}(?:[:.]?$|:?\s|\()|.*(?<!rund)(?<!lump)\s(?:totalt?|sum):?$")
MENTIONS_A_SUM = _words(r"\b(?:sub)?totalt?s?\b|(?<!lump )(?<!rund )(?<!provisional )\bsum\b")
BARE_SUM = _words(rf"{_SUM}(?: (?:cost|price|amount|pris|kostnad))?(?:\W|{_MONEY})*$")
SUBTOTAL = _words("sub|del|side|akkum|overf|transport|carried|brought")
STARTS_AS_A_SUM = _words(rf"{_SUM}\b")
MARK_UP = _words(r"%|contingenc|uforutset|overhead|profit|mark-?up|påslag|discount|rabatt")
INCOME = _words(
    r"^(?:sum |total )?(?:income|revenues?|\w*inntekt(?:er|ar)?|einnahmen|ingresos|recettes)\b"
)
# The headings of a budget's or an account's two halves, and the row that follows both.
COSTS = _words(r"[\W\d]*(?:\w*(?:utgift|kostnad)\w*|expen\w+|costs|ausgaben|gastos|dépenses)\W*")
RESULT = _words(
    r"(?:\w*resultat|\w+erskudd|differanse|balance|profit|surplus|net (?:income|result))\W*"
)
YEAR = re.compile(rf"{_YEAR}\b")
WORD = re.compile(r"[^\W\d_]{3}")

# What a column's name says, where it is none of the known ones.
NAMES_A_TOTAL = _words(
    r"total|gesamt|betrag|montant|importe|am+ount|\bamt\b|\bsum|sum\b|beløp"
    r"|\bext(?:\b|en[sd])|budget|budsjett|salary|lønn"
)
NAMES_A_PRICE = _words(
    r"pri[cz]e|\btarif|unitari|preis|prijs|prix|precio|preço|prezzo|\bcena|harga|custo\b"
    rf"|cost|\brates?\b|^each$|pris|kost|\bsats|\bfees?\b|wage|utgift|expense|{CURRENCY}"
)
NAMES_A_UNIT_PRICE = _words(
    r"unit(?!s)|einzel|stück|hourly|\brates?\b|\bsats|\bea(?:ch)?\b|enh|eining"
    r"|stk|stykk|piece|\bpcs?\b"
)
NAMES_A_RATE = _words(rf"{NAMES_A_UNIT_PRICE.pattern}|\bpe?r\b|/|timepris")
NAMES_A_QUANTITY = _words(
    r"q(?:ua)?n?t[yée]|\bqt\b|quan|\bcant\b|anzahl|menge|aantal|cantidad|mengd"
    r"|\bant(?:all?)?\b|\bcount|hours|\bhrs|\btimer\b|\bunits\b|\bpcs\b"
    r"|pieces|\borders\b|(?:#|number|no\.?) of\b|^(?:am+ount|nombre|number|num"
    r"|needed|required|stk)\W*$"
)
NOT_MONEY = _words(
    r"^(?!.*(?:price|cost|pris|kost|amount|beløp)).*(?:mass|weight|gewicht|length"
    r"|width|height|area|volume|lengde|bredde|vekt|\bkg\b|hours|days|stunden|horas|heures|timer|qty|quantity|%)|^%"
)
PRICE = _words(rf"(?:price|pris)(?:\W|i |{_MONEY}|e[kx]\w*\W+{_TAX})*")
SHIPPING = _words(
    r"^(?!.*(?:total|incl|inkl|with|time|days)).*(?:shipping|freight|postage|frakt|versand)"
)
NAMES_TAX = _words(rf"[\W\d]*+(?:total |sum )?{_TAX}(?!.*(?:incl|inkl|excl|eks))")
NAMES_A_CONTRACT = _words(
    r"(?:contract|project|kontrakts?|prosjekt|job)[ _]?(?:id|no|nr|num\w*|#)?\W*$"
)
NAMES_A_VERSION = _words(r"bidder|contractor|tilbyder|entreprenør|\b(?:year|år)\b")
SURELY_A_SUM = _words(
    rf"{_SUM}\W+(?:kap|kapittel|chapter|(?:hoved)?prosess|(?:denne )?side|sted|ekskl|eks|excl)\b"
    r"|(?:del|total|tilbuds|kontrakts|slutt)sum\W*$|(?:sub|grand)[ -]?total\W*$"
)
_ALTERNATE = (
    r"(?:alternates?|alternatives?|alternativer|alternativ|alt\.?|options?|opsjon(?:er|ar)?)"
)
# `Add Alternate 1`, `Opsjon: LED` and `Total option B`, but not `Option board` or `Alternator`.
ALTERNATE = _words(
    rf"[\W\d]*+(?:(?:{_SUM}|amount|of|for|add|additive|bid|deduct|deductive|schedule \w)\W+)*"
    rf"(?:{_ALTERNATE}(?: bid)?(?:\W*$|\s*[:(–#-]|\s*(?:no\W*|nr\W*)?\d|\s+(?:[A-Z]\d*|items?)\b"
    rf"|\s+{_SUM}\b)|optional(?: bid)?(?: items| work| parts| extras)?\W*$"
    r"|alternatives (?:if|for|to)\b)"
)
MENTIONS_ALTERNATE = _words(rf"\b{_ALTERNATE}\b")
_BASE_BID = r"\bbase (?:bid|price|contract)\b|\b(?:grunn|basis|hoved)tilbud"
BASE_BID = _words(_BASE_BID)
WHOLE_BID = _words(
    rf"^(?!.*(?:\+|\b(?:plus|with|and|incl|inkl|med|og)))(?:.*(?:{_BASE_BID})"
    r"|(?:tilbudssum|kontraktssum|grand total|bid total|total bid)(?:\W*$|\W+(?:eks|excl)))"
)
TAX_ROW = _words(
    rf"[\W\d]*+(?:sum |total |herav )?{_TAX}(?:[\W\d]*$|[\W\d]* (?:av|på|on|of) )"
    rf"|(?!in[ck]l|e[kx]|with|med|uten)\w+ {_TAX}\W*[\d.,]+ ?%\W*$"  # `State tax (6%)`
)
WITH_TAX = _words(rf"\b(?:inkl\w*|incl\w*|med|with)\b\W*(?:\d+\W*)?{_TAX}")
IN_HUNDREDTHS = _words(r"%|prosent|percent|(?:øre|cents?)\b")
DISCOUNT = _words(r"(?:rabatt|discount)(?![ -]?(?:gruppe|group|kode|code))")
FACTOR = _words(r"(?:faktor|factor|multiplier|pris ?enhet|price unit|per)\W*$")
SCALED = _words(
    rf"(?:\(|\bi |\bin )(?:hele )?(?:{_MONEY} ?)?(?:{_SCALE})"  # `i 1000 kr`, `(thousands)`
    r"|(?:\bi(?: hele)?|(?:prices|amounts|figures|costs)(?: are)? in) mill(?:ion)?\b"
    rf"|(?:(?<!\d)(?<!\d )|{_YEAR} ){_SCALE_SIGN}"  # `TNOK`, but not the amount `12 MNOK`
    rf"|{_YEAR}[ ,:–-]+(?:{_MONEY} ?{_THOUSAND}|{_THOUSAND} ?{_MONEY})\W*$"  # `2026, NOK 1000`
    r"|(?<!\d)[$€£'’] ?000s?\b|\(000s?\)|(?:\(|\bin )[$€£][km]\b"  # `$000s`, `in £k`
)
# A scale in a row of its own, or after `Priser:`. Elsewhere it is an amount.
THOUSAND_ALONE = _words(rf"{_MONEY} ?{_THOUSAND}|{_THOUSAND} ?{_MONEY}")
ABOUT_PRICES = _words(
    r"(?!.*(?:kurs|exchange))\W*(?:alle? )?(?:priser|prisene|beløp|tall|prices|amounts|valuta"
    r"|currency|the sheet shows)\b"
)
EXCHANGE = _words(r"kurs|exchange|conver|=")
ALSO_A_TRADE = _words(r"cad|php")
# What may stand beside a currency that is the sheet's own: `Unit: EURO`, `Total in USD`.
CURRENCY_LABEL = _words(
    rf"(?:[\W\d]|(?:{_SUM}|units?|enhet|einheit|währung|currency|valuta|alle?|are|in?|en"
    r"|amounts?|prices?|preise?|costs?|kosten|budget|values?|figures)\b){0,40}+"
)
DRAWINGS = _words(r"(?<!\bin )(?<!\bi )\bcad(?=[- ][a-z])")  # not Canada's dollar
# What Excel writes to a CSV file once it has taken the code 12.10 for a date.
DATE = _words(
    r"\d\d?[-. ](?:{0})\.?(?:[-. ]\d+)?|(?:{0})\.\d\d|\d\d?([./])\d\d?\1(?:19|20)\d\d".format(
        "jan|feb|mar|apr|ma[iy]|jun|jul|aug|sep|o[kc]t|nov|de[sc]"
    )
)


def names_money(name: str) -> bool:
    return bool(NAMES_A_PRICE.search(name) or NAMES_A_TOTAL.search(name)) and not NOT_MONEY.search(
        name
    )
