"""The rules that hold a mandate against the bundle it is to run on."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from bundlegate.base.phrases import first_suggestions, join_names, phrase
from bundlegate.formats.bundle import BASELINE, MANDATE, Bundle
from bundlegate.formats.findings import Fault

if TYPE_CHECKING:
    from bundlegate.base.json_file import JsonFile
    from bundlegate.formats.costs import Baseline
    from bundlegate.formats.mandate import Approach, Mandate
    from bundlegate.formats.proposal import Judgement

MOST_LINES_WITHOUT_UNIT = 10


def check_mandate(
    file: "JsonFile[Mandate]", bundle_id: str, baseline: "Baseline | None"
) -> Iterator[Fault]:
    yield from check_routing(file, [bundle_id])
    yield from check_approach_links(file)
    if baseline:
        yield from check_codes(file, [bundle_id], baseline)


def check_approach_links(file: "JsonFile[Mandate]") -> Iterator[Fault]:
    """Report unknown ids, cycles and contradictions in `requires`, `excludes`, `combines_with`."""
    from bundlegate.validator.approach_links import Links, check_links  # only a mandate needs it

    approaches = file.value.approaches
    places = {approach.id: place for place, approach in enumerate(approaches)}
    for problem in check_links({approach.id: Links.of(approach) for approach in approaches}):
        at = file.position("approaches", places[problem.approach_id], problem.key)
        hint = "Name other approaches' ids, in a way that lets each be carried out."
        yield Fault("approach-links", MANDATE, *at, problem.message, hint)


def check_routing(file: "JsonFile[Mandate]", bundle_ids: Sequence[str]) -> Iterator[Fault]:
    """Report each approach that names a bundle other than these."""
    for place, approach in enumerate(file.value.approaches):
        if approach.bundle_id not in (None, *bundle_ids):
            message = phrase(
                "Approach '{id}' is routed to '{named}', but the bundle is '{actual}'.",
                id=approach.id,
                named=approach.bundle_id,
                actual=bundle_ids[0],
            )
            at = file.position("approaches", place, "bundle_id")
            yield Fault("bundle-id-mismatch", MANDATE, *at, message, "Correct or remove the id.")


def check_codes(
    file: "JsonFile[Mandate]", bundle_ids: Sequence[str], baseline: "Baseline"
) -> Iterator[Fault]:
    from bundlegate.validator.baseline import unknown_code  # loads pydantic

    suggest = first_suggestions()
    for place, approach in enumerate(file.value.approaches):
        if approach.bundle_id not in (None, *bundle_ids):
            continue  # its codes are another bundle's
        for code_place, code in enumerate(approach.affected_codes):
            if code not in baseline.items:
                unknown = unknown_code(code, baseline, suggest)
                message = phrase(
                    "Approach '{id}' names an {unknown}", id=approach.id, unknown=unknown
                )
                at = file.position("approaches", place, "affected_codes", code_place)
                hint = "Use a code from cost-baseline.json, or add the line there."
                yield Fault("mandate-unknown-code", MANDATE, *at, message, hint)


def check_units(file: "JsonFile[Mandate]", baseline: "JsonFile[Baseline]") -> Iterator[Fault]:
    """Report the cost lines with no unit that an approach names. The others may do without."""
    users: dict[str, list[str]] = {}
    for approach in file.value.approaches:
        for code in approach.codes:
            if (line := baseline.value.items.get(code)) and not line.unit:
                users.setdefault(code, []).append(f"'{approach.id}'")
    shown = list(users)[:MOST_LINES_WITHOUT_UNIT]
    for code in shown:
        message = phrase(
            "'{code}' has no unit, so no saving for {names} can be traced.",
            code=code,
            names=join_names(users[code]),
        )
        if code == shown[-1] and (more := len(users) - len(shown)):
            message = phrase("{message} Further lines like it: {more}.", message=message, more=more)
        hint = 'Add what its quantity counts, as in "unit": "kWh".'
        yield Fault("missing-unit", BASELINE, *baseline.position("items", code), message, hint)


def check_calculations(file: "JsonFile[Mandate]", bundle: Bundle, now: float) -> Iterator[Fault]:
    """Report each calculation that is rejected, or that uses a figure which no source holds."""
    # Where the baseline, a code or a reference bundle is missing, another rule says so.
    if not bundle.baseline or bundle.named_references.keys() - bundle.references.keys():
        return
    lines = bundle.baseline.value.items
    calculated = {
        place: approach
        for place, approach in enumerate(file.value.approaches)
        if (approach.calculation or (approach.claimed_saving_nok and approach.cost_calculations))
        and all(code in lines for code in approach.codes)
    }
    if not calculated:
        return
    from bundlegate.compiler.calculations import judge_approaches  # loads the whole validator
    from bundlegate.formats.reasons import Reason

    answers = judge_approaches(bundle, list(calculated.values()), now).by_approach
    for place, approach in calculated.items():
        answer = answers[approach.id]
        hint = "Correct the calculation, or the source if that is what is wrong."
        if isinstance(answer, Reason):
            message = phrase(
                "The calculation of '{id}' is never checked: {why}.", id=approach.id, why=answer
            )
            hint = "Name its cost lines."
        elif answer.is_surely_wrong:
            message = phrase(
                "The calculation of '{id}' is rejected: {why}{stop}",
                id=approach.id,
                why=answer.why,
                stop="" if answer.reason.endswith((".", "?")) else ".",
            )
        elif unsourced := _unsourced(approach, answer):
            message = phrase(
                "The calculation of '{id}' uses {figures}, which no cited source holds.",
                id=approach.id,
                figures=join_names(unsourced),
            )
            hint = "Cite its source, correct it, or make it an input with the source 'assumption'."
        else:
            continue
        at = file.position("approaches", place, "calculation")
        yield Fault("broken-calculation", MANDATE, *at, message, hint)


def _unsourced(approach: "Approach", judgement: "Judgement") -> list[str]:
    """The figures that had to be taken as assumptions, though the approach declares none such."""
    calculations = filter(None, (approach.calculation, *approach.cost_calculations.values()))
    declared = {given.name for calculation in calculations for given in calculation.inputs}
    inputs = judgement.traced_inputs
    return [each.name for each in inputs if not each.places and each.name not in declared]
