"""The rules for a project's number files."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from bundlegate.base.phrases import first_suggestions, format_amount, format_number, phrase
from bundlegate.formats.bundle import BASELINE, CANDIDATE, INDEX, Bundle
from bundlegate.formats.findings import Fault

if TYPE_CHECKING:
    from bundlegate.base.json_file import JsonFile
    from bundlegate.formats.costs import Baseline, Candidate

_MISSING = {
    CANDIDATE: (
        "missing-validator-input",
        "The project has no validator-input.json, which names one measure and its cost lines.",
        "Start from the one that `bundlegate explain missing-validator-input` prints. If `init`"
        " made the folder, `bundlegate init FOLDER --measure …` writes it.",
    ),
    BASELINE: (
        "missing-cost-baseline",
        "The project has no cost-baseline.json, which lists its real cost lines.",
        "Add it. Without the real cost lines, a proposal could invent its own.",
    ),
}
MISSING_FILE_RULES = frozenset(rule for rule, _, _ in _MISSING.values())


def missing_file(name: str, reported_at: str) -> Fault:
    rule, message, hint = _MISSING[name]
    return Fault(rule, reported_at, 1, 1, message, hint)


def check_numbers(bundle: Bundle) -> Iterator[Fault]:
    if bundle.kind != "project":
        return
    for name in _MISSING:
        if name not in bundle.files and name not in bundle.refused:
            # An annotation needs a file that exists.
            yield missing_file(name, INDEX if INDEX in bundle.files else name)
    if bundle.baseline and bundle.candidate:
        yield from check_candidate(bundle.candidate, bundle.baseline.value)


def check_candidate(file: "JsonFile[Candidate]", baseline: "Baseline") -> Iterator[Fault]:
    # Imported here, as they load pydantic, which a bundle without number files never needs.
    from bundlegate.validator.baseline import mismatches, unknown_code
    from bundlegate.validator.ceiling import ceiling

    candidate = file.value
    if candidate.project_id != baseline.project_id:
        message = phrase(
            "The project id is '{here}' here, but '{there}' in cost-baseline.json.",
            here=candidate.project_id,
            there=baseline.project_id,
        )
        hint = "Use one id in both, after checking that they describe the same project."
        yield Fault("project-id-mismatch", CANDIDATE, *file.position("project_id"), message, hint)
        return
    suggest = first_suggestions()
    off_baseline: list[tuple[tuple[str | int, ...], str]] = [
        (("affected_items", place, field), phrase("{reason}", reason=reason))
        for place, item in enumerate(candidate.affected_items)
        for field, reason in mismatches(item, baseline, suggest)
    ]
    for code in sorted(candidate.assumptions.keys() - set(candidate.codes)):
        low, high = candidate.assumptions[code]
        if code not in baseline.items:
            unknown = unknown_code(code, baseline, suggest)
            off_baseline.append((("assumptions", code), phrase("{reason}", reason=unknown)))
        elif not low <= (price := baseline.items[code].unit_cost) <= high:
            reason = phrase(
                "{code}: the band does not hold the baseline's unit cost {price}",
                code=code,
                price=format_number(price),
            )
            off_baseline.append((("assumptions", code), reason))
    for location, reason in off_baseline:
        hint = "Take the code, quantity and unit cost from cost-baseline.json."
        yield Fault("candidate-off-baseline", CANDIDATE, *file.position(*location), reason, hint)
    if off_baseline:
        return
    most = ceiling((baseline.items[code] for code in candidate.codes), baseline)
    if candidate.claimed_saving_nok > most:
        message = phrase(
            "The claim of {claim} exceeds the ceiling of {most} on its cost lines.",
            claim=format_amount(candidate.claimed_saving_nok),
            most=format_amount(most),
        )
        hint = (
            "Lower it, or check that the baseline holds the whole cost line. If it is right,"
            " raise max_saving_share on the cost line or for the whole baseline."
        )
        at = file.position("claimed_saving_nok")
        yield Fault("candidate-infeasible", CANDIDATE, *at, message, hint)
