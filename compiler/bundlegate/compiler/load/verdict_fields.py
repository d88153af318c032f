"""The frontmatter of a verdict concept."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import get_args

from yaml import MappingNode, Node

from bundlegate.base.limits import HIGHEST_RATE
from bundlegate.compiler.load.values import Values
from bundlegate.formats.bundle import Decision, VerdictFields
from bundlegate.formats.findings import Fault

DECISIONS: dict[str, Decision] = {decision: decision for decision in get_args(Decision)}
KEY = ("affected_codes", "measure_type", "claimed_saving_nok")
_TOLERANCE = Decimal("0.01")


def read_verdict(path: str, nodes: Mapping[str, Node]) -> tuple[VerdictFields | None, list[Fault]]:
    values = Values(path, "invalid-verdict")
    head = nodes["type"]
    written = values.text(nodes.get("decision"), "decision")
    decision = DECISIONS.get(written.casefold())
    if decision is None:
        message = f"'{written}' is not a decision." if written else "The verdict has no 'decision'."
        values.report(nodes.get("decision", head), message, f"Use {', '.join(DECISIONS)}.")
    if not values.text(nodes.get("description"), "description"):
        hint = "Say in a sentence what was decided and why; later runs are shown this text."
        values.report(head, "The verdict has no 'description'.", hint)
    if "ingested_at" in nodes or "source_sha256" in nodes:
        hint = "Change its type. Only a person's own file or a promotion may be a verdict."
        values.report(head, "This verdict was written by ingest.", hint)

    rate, modelled, expected, claimed = (
        _number(values, nodes.get(name), name)
        for name in (
            "realization_rate",
            "modelled_saving_nok",
            "expected_actual_saving_nok",
            KEY[2],
        )
    )
    if rate and Decimal(rate) > HIGHEST_RATE:
        message = f"A rate of {rate} expects {rate} times the modelled saving."
        hint = f"Write a share of at most {HIGHEST_RATE}: 0.81 for 81%."
        values.report(nodes["realization_rate"], message, hint)
    elif rate and modelled and expected:
        product = Decimal(rate) * Decimal(modelled)
        if abs(product - Decimal(expected)) > product * _TOLERANCE:
            message = f"{rate} × {modelled} is {product.normalize():f}, not {expected}."
            values.report(nodes["expected_actual_saving_nok"], message, "Correct one of the three.")

    missing = [name for name in KEY if not values.items(nodes.get(name))]
    if 0 < len(missing) < len(KEY):
        hint = f"Give all of {', '.join(KEY)}, or none to use the projected candidate's."
        values.report(head, f"The verdict's key lacks {' and '.join(missing)}.", hint)
    codes = values.texts(nodes.get("affected_codes"), "affected_codes")
    measure_type = values.line(nodes.get("measure_type"), "measure_type")
    provenance = _provenance(values, nodes.get("provenance"))
    verdict_id = values.line(nodes.get("verdict_id"), "verdict_id")
    if decision is None or values.faults:
        return None, values.faults
    return VerdictFields(
        decision, rate, modelled, expected, codes, measure_type, claimed, provenance, verdict_id
    ), []


def _number(values: Values, node: Node | None, name: str) -> str:
    text = values.text(node, name)
    if node and text and not re.fullmatch(r"[0-9]{1,18}(\.[0-9]{1,18})?", text):
        hint = "Write digits with a decimal point, and no spaces or unit: 0.81 or 445500."
        values.report(node, f"'{name}' is not a number of zero or more: '{text}'.", hint)
        return ""
    return text


def _provenance(values: Values, node: Node | None) -> str:
    """Free in form, so its plain values are kept as one line."""
    if type(node) is MappingNode:
        pairs = ((key.value, value.value) for key, value in node.value)
        return "; ".join(f"{key}: {text}" for key, text in pairs if type(key) is type(text) is str)
    return "; ".join(item.value.strip() for item in values.items(node) if type(item.value) is str)
