"""Why a proposal was validated, rejected, doubted or not evaluated: a kind with named values.

`WORDING` is the one place that words them. A translation replaces a template by its English text.
"""

from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from functools import partial
from typing import Annotated, Any, Self, Union

from pydantic import PlainSerializer

from bundlegate.base.numerals import as_json_number
from bundlegate.base.phrases import Suggest, did_you_mean, format_grouped, format_number
from bundlegate.base.record import Record

WORDING = {
    # Words that have no kind: those of a format 1 record, a service or a file reader.
    "text": "{text}",
    "suggestion": " Did you mean '{name}'?",
    # A proposal is validated
    "within-ceiling": "claimed {claim} is within the ceiling of {feasible}; {basis}",
    "no-calculation": "no calculation was given",
    "doubted": "the calculation is open to doubt",
    "traced": "every figure is traced to the bundle",
    # Doubts
    "assumed": "{input} is assumed: no cited source holds it{hint}",
    "other-unit": ". {path} has '{words}'",
    "no-conversion": ", and it is no conversion that the units call for",
    "not-current": "{input} comes from {path}, which {why}",
    "draft": "is a draft",
    "deprecated": "is deprecated",
    "status": "has the status '{status}'",
    "superseded": "is superseded by {successor}",
    "stale": "is past its stale_after",
    "undated": "has a stale_after, and no date was given to hold it against",
    "two-readings": "'{words}' in {path} can be read as two different numbers",
    "unit-not-stated": "{path} does not say what unit '{words}' has",
    "two-amounts": "{input} may be {one} or {other}, and the amount depends on which. {way_out}",
    "own-number": "an assumed {number}",
    "a-conversion": "a conversion",
    "per-kwh": "a figure per kWh",
    "write-its-unit": "Write its unit, or what it counts, after it",
    "give-a-quote": "Give the input a quote that picks its place",
    "ambiguous-figure": "{input} may be any of these: {places}. Write its unit or noun after it",
    "place": "'{words}' ({path}, line {line})",
    "many-places": "{input} stands in too many rows of {path} for all of them to be read",
    "unread-rows": "the column '{column}' in {path} has no single figure for {rows}",
    "year-or-label": (
        "{input} is assumed: {path} seems to have that number only as a year or a label"
    ),
    "no-count": "'{words}' in {path} is used as a plain number, though it has a unit",
    "may-be-total": (
        "in the column '{column}' in {path}, {rows} may be the total of the rows above"
    ),
    "not-per-month": (
        "{formula} multiplies by months, but no source says that the amount is per month"
    ),
    "seasonal": (
        "{input} is counted for a whole year, but its source gives it for some months only"
    ),
    "has-minus": "{path} gives '{words}' as a saving with a minus, so it may be a loss",
    "in-html-table": "'{words}' in {path} stands in an HTML table, whose headings are not read",
    "no-line-unit": "{code} has no unit, so units were not checked and the sum is taken as written",
    "other-period": "{formula} is money per {period}, and the cost lines are {wanted}",
    "mixed-periods": "{formula} joins periods that cannot be converted into each other",
    "many-years": "{input} is a length of time that does not fit in one year's saving",
    "for-a-year": "for a year",
    "for-the-whole": "totals",
    "not-tied": "the saving on {code} uses none of that line's quantity, unit cost or total",
    "other-price": (
        "{input} is another price than that of {code}, which is {price}."
        " Use that price, or the difference from it"
    ),
    "assumed-price": "the saving on {code} is valued at an assumed price, and not at the line's",
    "more-than-line": "it takes a share of {input}, but {code} has only {real}",
    "other-thing": (
        "{path} has '{words}', but the calculation needs the number of '{wanted}'."
        " If that is the same thing, write the source's word after the number"
    ),
    "counts-people": (
        "{path} has '{words}', and nothing that it multiplies is said to be per person."
        " If they are meant, write that word in the calculation too"
    ),
    "other-substance": "{path} gives '{words}' of '{found}', but it is used for {wanted}",
    "repeated-term": (
        "the term {formula} is counted more than once. If that is meant, multiply it by a count"
    ),
    "repeated-factor": "the factor {formula} is used more than once, but is given only once",
    "ambiguous-line": "{formula} may be saved on any of {codes}, and is held against {code}",
    # A proposal is rejected
    "not-positive": "the claimed saving must be above zero, not {claim}",
    "no-saving": "the calculation gives no saving: {formula} = {result}",
    "no-amount": "the proposal gives neither claimed_saving_nok nor a calculation",
    "no-line": "the proposal names no cost line",
    "no-item-figures": (
        "{code} needs its quantity and unit_cost, unless there is a calculation and a baseline"
    ),
    "no-expression": "the calculation has no expression",
    "no-item-saving": "{code} has no saving of its own, as the other items have",
    "several-lines": (
        "a saving on several cost lines needs a calculation, or a mandate that names the lines"
    ),
    "two-bands": "cost code '{code}' has two bands",
    "stray-band": "cost code '{code}' has a band but is not an affected item",
    "long-expression": "the expression is past the limit of {limit} characters",
    "many-numbers": "the expression is past the limit of {limit} numbers and names",
    "deep-expression": "the expression is past the limit of {limit} levels",
    "unfinished-expression": "the expression ends where a number or a name should follow",
    "open-bracket": "the expression opens a bracket that it never closes",
    "ends-in-result": (
        "the expression ends in '{ending}'. Leave that out, since the result is worked out;"
        " a saving to be checked against it goes in claimed_saving_nok"
    ),
    "unexpected": (
        "the expression has '{token}' where it cannot stand;"
        " use only + - * /, brackets, input names and numbers such as 1000, 0,5 or 44 W"
    ),
    "unit-after-bracket": (
        "'{unit}' follows a bracket that is no sum of plain numbers."
        " Leave it out, or write each number's unit after the number"
    ),
    "repeated-input": "the input '{name}' is given twice",
    "unknown-names": "the expression uses names that are no inputs: {names}",
    "outside-range": "{input} is not between its low, {low}, and its high, {high}",
    "division-by-zero": "the expression divides by zero",
    "too-large": "the expression gives a number that is too large to be money",
    "unknown-code": "unknown cost code '{code}': the baseline has no such line.{suggestion}",
    "off-baseline": "{code}: {field} {stated} is more than 5% off the baseline's {real}",
    "outside-approach": "cost code '{code}' is not among the approach's codes: {codes}",
    "off-dimension": "cost code '{code}' is off the run's dimension, {dimension}",
    "unknown-citation": "the citation '{path}' is not a concept that this run reads.{suggestion}",
    "unknown-source": (
        "the source of {input}, '{path}', is not a file that this run reads.{suggestion}"
    ),
    "name-a-source": " Name one, or write 'assumption'.",
    "not-in-source": "{path} does not hold the figure {input}{hint}",
    "other-scale": "; it holds '{words}'. If that is the one, give it as written",
    "not-at-quote": " at the words '{quote}'",
    "no-column": "no table in {path} has figures in a column called '{column}'.{suggestion}",
    "other-aggregate": "the {aggregate} of '{column}' in {path} is {real}, and not {input}",
    "unlike-units": "{formula} adds unlike units: {left} and {right}",
    "mixed-currencies": "{formula} mixes currencies: {currencies}",
    "no-reading": "the units of the expression cannot be made to fit",
    "not-money": "{formula} gives {unit}, and not {currency}",
    "wrong-sum": "the calculation does not add up: {formula} = {result}, not {claim}",
    "wrong-conversion": (
        "the claim of {claim} rests on a wrong or missing conversion. The units call for"
        " {conversion}: {formula} = {result}"
    ),
    "none-called-for": "none",
    "items-disagree": "the items' savings add up to {total}, but the calculation gives {result}",
    "above-cost": "the saving of {saving} is more than {code} costs, which is {cost}",
    "above-p90": "claimed {claim} exceeds the ceiling's P90 of {p90}{where}. {ways_out}",
    "above-ceiling": "claimed {claim} exceeds the ceiling of {feasible}{where}. {ways_out}",
    "on-line": " on {code}",
    "ways-out": "To count, it needs an expert's approval or a higher max_saving_share",
    "ways-out-uncalculated": (
        "To count, it needs a calculation that an expert approves, or a higher max_saving_share"
    ),
    "model-without-calculation": "it gives no calculation, which a model's proposal must",
    "vetoed": "the checker rejected it: {objection}",
    "negative-amount": "{formula} = {result}, which is below zero",
    "grant-above-investment": "the grant of {grant} is more than the investment of {investment}",
    # A doubt or a rejection that is not about the saving
    "in-investment": "in the investment, {why}",
    "in-grant": "in the grant, {why}",
    "in-added_cost": "in the added cost, {why}",
    # A measure is outdated
    "bundle-gone": "its bundle {bundle} is gone",
    "bundle-not-found": "its bundle {bundle} is gone, or lies outside the configured roots",
    "approach-gone": "the mandate no longer has the approach {approach}",
    "approach-not-found": (
        "the mandate does not have the approach {approach}, and its run is too old to say which"
        " mandate it had. If the approach still applies, run it again"
    ),
    "proposal-gone": "neither the mandate nor the outbox holds its proposal",
    "line-gone": "the cost line {code} is gone",
    "quantity-changed": "the quantity of {code} was {old} and is now {new}",
    "price-changed": "the unit cost of {code} was {old} and is now {new}",
    "currency-changed": "the currency was {old} and is now {new}",
    "lines-changed": "its cost lines have changed",
    "source-gone": "its source {path} is gone",
    "source-withdrawn": "its source {path} {why}",
    "figure-gone": "{path} no longer holds the figure {old}",
    "figure-changed": "a figure in {path} was {old} and is now {new}",
    "traced-no-longer": "it was traced when it was approved, but now {why}",
    "other-doubts": "its doubts are not those that it was approved with: {why}",
    "term-changed": "the mandate's {key} has changed",
    # A measure is not funded
    "unfunded-done": "it has been carried out, and needs no funds",
    "unfunded-rejected": "an expert has rejected it",
    "unfunded-disputed": "one expert approves it and another rejects it",
    "unfunded-failed": "its proposal did not pass the checks",
    "unfunded-outdated": "it is outdated: {changes}",
    "unfunded-above-ceiling": "its claim is above the ceiling, and no expert has approved it",
    "unfunded-off-line": (
        "its calculation does not use the cost line's present figures,"
        " and no expert has approved it"
    ),
    "unfunded-unreviewed": "it waits for an expert's verdict",
    "unfunded-other-currency": "it is in another currency, {names}",
    "unfunded-no-investment": "it is not priced: its investment is not stated",
    "unfunded-no-lifetime-years": "it is not priced: its lifetime is not stated",
    "unfunded-loses-money": "it loses money",
    "unfunded-excluded": "it cannot be combined with {others}",
    "unfunded-alternative": "it is an alternative to {others}, on the cost line {names}",
    "unfunded-requires": "it requires {others}, which is not funded",
    "unfunded-above-line-cost": (
        "with the others it would save {amount} on {names}, which costs only {limit}"
    ),
    "unfunded-no-gain": "it gains nothing",
    "unfunded-over-budget": "it needs {amount}, and {limit} is left of the budget",
    "unfunded-over-budget-with-others": (
        "together with {others} it needs {amount}, and {limit} is left of the budget"
    ),
    "unfunded-out-of-time": "the search ran out of time before it was added",
    "unfunded-removed": "it is no longer in the mandate",
    # What to know about a funding plan, and about a result
    "plan-not-proven": "the search ran out of time, so this set is valid but not proven to be best",
    "plan-unsettled": "measures may be missing, since these mandates have errors: {names}",
    "plan-other-currencies": "currencies are never mixed, so measures in {names} are left out",
    "plan-unanchored": "these were not held against a cost baseline: {names}",
    "result-provisional": "provisional",
    "result-within-noise": "cannot be told from noise",
    "result-partial": "covers only the metered cost lines",
    "result-no-weather": "not corrected for the weather",
    # An answer does not count as it says
    "verdict-void": "the verdict in {path} gives no rate, as it {why}",
    "verdict-changed": "was replaced by a later answer",
    "measure-rejected": "is on a measure that an expert has since rejected",
    "verdict-in-future": "the answer by {by} on {id} is dated in the future, {date}",
    "shared-project-id": (
        "the bundles {bundles} have the same project id, so their approaches with the same id"
        " count as one measure"
    ),
    "overrule-void": "{by} may not judge {id}, so that answer overrules no rejection",
    # A run over several bundles leaves out a bundle or an approach
    "bundle-not-run": "its bundle was not run",
    "bundle-has-errors": "the bundle had errors, which `bundlegate lint` lists",
    "same-bundle-id": "another bundle in this run has the same id",
    "no-approach-for-bundle": "no approach is for this bundle",
    "not-a-project": "it is a reference bundle, not a project",
    "baseline-lacks-lines": "this baseline has no line {codes}",
    "not-evaluated-in": "it could not be evaluated in {bundle}",
    "no-such-bundle": "no bundle in this run has the id '{bundle}'.{hint}",
    "no-bundle-has-lines": "no bundle that was run has its cost lines",
    "names-no-bundle": (
        "it names no bundle_id; give it one, or pass --portfolio to try it in every project"
    ),
    # An approach is not evaluated
    "needs-model": "the system's own proposal needs a model, and none was used",
    "not-stated": "the mandate states no {key} for it, and no model was used",
    "nothing-stated": (
        "the mandate states no affected_codes and no claimed_saving_nok for it,"
        " and no model was used"
    ),
    "no-prices": "no number file gives a quantity and price for {codes}",
    "no-line-on-dimension": (
        "none of its cost lines is on the run's dimension, so no model was asked"
    ),
    "killed": "the run ended before this approach was evaluated",
    "interrupted": "interrupted before this approach was evaluated",
    "unanswered": "{failure}{so_far}",
    "unsupported": "the proposer found no support for a figure{reading}: {why}{so_far}",
    "partly-read": ", having read {read} of {concepts} concepts",
    "rushed": "budget exhausted before the lookups were done; until then, {finding}",
    "unreviewed-round": "; the figures of round {round} held, but no checker has reviewed them",
    "doubted-round": "; round {round} was open to doubt: {doubts}",
    "rejected-round": "; round {round} was rejected: {why}",
}

# Fills a template with its values. The site's translator is one.
Translate = Callable[..., str]
Value = Union[Decimal, str, "Reason", tuple["Reason", ...]]


def _as_json(value: Value) -> Any:
    return as_json_number(value) if isinstance(value, Decimal) else value


class Reason(Record):
    kind: str
    text: str  # in English, as it was worded when the record was made
    values: Mapping[str, Annotated[Value, PlainSerializer(_as_json, when_used="json")]] = {}

    @classmethod
    def of(cls, kind: str, /, **values: Value | int) -> Self:
        exact = {name: Decimal(v) if isinstance(v, int) else v for name, v in values.items()}
        return cls(kind=kind, values=exact, text=_fill(WORDING[kind], exact, _in_english))

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls.of("text", text=text)

    def say(self, translate: Translate) -> str:
        """In another language. A reason that this version words otherwise stays as stored."""
        try:
            return _fill(WORDING[self.kind], self.values, translate)
        except KeyError:
            return self.text

    @property
    def in_words(self) -> str:
        """Its text as people are shown it, with the numbers grouped."""
        return self.say(partial(_in_english, write=format_grouped))

    @property
    def inner(self) -> "Reason":
        """A doubt about the investment, grant or added cost, without its introduction."""
        why = self.values.get("why")
        return why if self.kind.startswith("in-") and isinstance(why, Reason) else self

    def __str__(self) -> str:
        return self.text


class Explained(Record):
    """A record with a reason. `reason` is its English text, which is all that format 1 holds."""

    reason: str
    cause: Reason | None = None

    @property
    def why(self) -> Reason:
        return self.cause or Reason.from_text(self.reason)


def suggestion(word: str, known: Iterable[str], suggest: Suggest = did_you_mean) -> Reason | str:
    """The closest known name as a reason's value, or nothing if none is close."""
    name = suggest(word, known).partition("'")[2].rpartition("'")[0]
    return name and Reason.of("suggestion", name=name)


def because(cause: Reason) -> dict[str, Any]:
    """The two fields of an `Explained` record."""
    return {"reason": cause.text, "cause": cause}


def _fill(template: str, values: Mapping[str, Value], translate: Translate) -> str:
    def said(value: Value) -> Decimal | str:
        if isinstance(value, tuple):
            return "; ".join(each.say(translate) for each in value)
        return value.say(translate) if isinstance(value, Reason) else value

    return translate(template, **{name: said(value) for name, value in values.items()})


def _in_english(
    template: str, /, write: Callable[[Decimal], str] = format_number, **values: Decimal | str
) -> str:
    return template.format_map(
        {name: write(v) if isinstance(v, Decimal) else v for name, v in values.items()}
    )
