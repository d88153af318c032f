"""The rules that hold a mandate against the bundle it is to run on."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from bundlegate.base.phrases import first_suggestions, phrase
from bundlegate.formats.bundle import MANDATE
from bundlegate.formats.findings import Fault

if TYPE_CHECKING:
    from bundlegate.base.json_file import JsonFile
    from bundlegate.formats.costs import Baseline
    from bundlegate.formats.mandate import Mandate


def check_mandate(
    file: "JsonFile[Mandate]", bundle_id: str, baseline: "Baseline | None"
) -> Iterator[Fault]:
    yield from check_routing(file, [bundle_id])
    if baseline:
        yield from check_codes(file, [bundle_id], baseline)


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
