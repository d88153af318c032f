"""Reads the frontmatter keys that bundlegate gives a meaning to, also those of a verdict."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import get_args
from unicodedata import normalize

from yaml import MappingNode, Node, ScalarNode

from bundlegate.base.limits import HIGHEST_RATE
from bundlegate.base.phrases import join_with_and, phrase
from bundlegate.compiler.load.yaml_nodes import FieldReader, compose, position
from bundlegate.formats.bundle import (
    INDEX,
    REVIEWED_TEXT,
    Adjudication,
    CitedSource,
    Decision,
    Frontmatter,
    Trust,
    VerdictFields,
    is_reserved,
    text_hash,
)
from bundlegate.formats.findings import Fault

STATUSES = ("draft", "stable", "deprecated")
_LOCATED_KEYS = ("type", "title", "stale_after", "bundle_id", "derived_from")
_BUNDLE_ID = re.compile(r"[^\W_](?:[\w.-]{0,78}\w)?")
# A source may also be a URL or a description, such as "all invoices of 2026".
_LOOKS_LIKE_A_PATH = re.compile(
    r"(?!www\.|[a-z][a-z0-9+.-]+:|//)"
    r"(?:\.{0,2}/.*|.*\.md(?:#\S*)?|\S*\.(?:csv|docx?|json|ods|pdf|py|sql|txt|xlsx?|ya?ml))",
    re.IGNORECASE,
)
_ONE_WORD = re.compile(r"(?!//)[^\s:]+")

DECISIONS: dict[str, Decision] = {decision: decision for decision in get_args(Decision)}
KEY = ("affected_codes", "measure_type", "claimed_saving_nok")
_TOLERANCE = Decimal("0.01")


def read_fields(path: str, block: bytes, body: bytes) -> tuple[Frontmatter, list[Fault]]:
    pairs = compose(block)
    nodes = {name: value for name, (_, value) in pairs.items()}
    values = FieldReader(path, "invalid-field")
    type_node = nodes.get("type")  # if it is no text, missing-type says so
    concept_type = values.line(type_node, "type") if type(type_node) is ScalarNode else ""
    verdict, verdict_faults = None, list[Fault]()
    if concept_type.casefold() == "verdict" and not is_reserved(path):
        verdict, verdict_faults = read_verdict(path, nodes)
    stale_after = values.text(nodes.get("stale_after"), "stale_after")
    trust, lapsed = _trust(values, nodes.get("generated"), nodes.get("verified"), body)
    adjudication = _adjudication(values.text(nodes.get("adjudication"), "adjudication"))
    if lapsed and trust != "human-reviewed":
        adjudication = "proposed"
        message = "The text has changed since it was reviewed, so the review no longer counts."
        hint = "Read it again and run `bundlegate review`, or remove this verification."
        values.faults.append(Fault("lapsed-review", path, *position(lapsed), message, hint))
    frontmatter = Frontmatter(
        type=concept_type,
        title=values.line(nodes.get("title"), "title"),
        description=values.text(nodes.get("description"), "description"),
        tags=values.texts(nodes.get("tags"), "tags"),
        sources=_sources(values, nodes.get("sources")),
        origins=tuple(
            values.line(node, key)
            for key in ("resource", "source")
            if type(node := nodes.get(key)) is ScalarNode
        ),
        status=_status(values, nodes.get("status")),
        superseded_by=values.text(nodes.get("superseded_by"), "superseded_by"),
        stale_after=stale_after,
        stale_at=values.moment(nodes["stale_after"], "stale_after") if stale_after else None,
        trust=trust,
        adjudication=adjudication,
        dimension=values.line(nodes.get("dimension"), "dimension"),
        ref=values.line(nodes.get("ref"), "ref"),
        bundle_id=_bundle_id(values, nodes.get("bundle_id")) if path == INDEX else "",
        derived_from=_template(values, nodes.get("derived_from")),
        verdict=verdict,
        paths=tuple(_paths(values, nodes)),
        references=tuple(_references(values, nodes.get("references"))) if path == INDEX else (),
        lines={key: position(pairs[key][0])[0] for key in _LOCATED_KEYS if key in pairs},
    )
    return frontmatter, values.faults + verdict_faults


def _sources(values: FieldReader, node: Node | None) -> tuple[CitedSource, ...]:
    sources = []
    for keys in values.mappings(node, "sources", ("resource",)):
        values.actor(keys.get("author"), "sources.author")
        values.moment(keys.get("last_modified"), "sources.last_modified")
        sources.append(
            CitedSource(*(values.line(keys.get(key), key) for key in CitedSource._fields))
        )
    return tuple(sources)


def _paths(values: FieldReader, nodes: Mapping[str, Node]) -> Iterator[tuple[str, str, int, int]]:
    """Each value that names a file, with its key and its position."""
    named = [(key, nodes[key]) for key in ("superseded_by", "computation") if key in nodes]
    for key in ("sources", "executor", "attester"):
        for item in values.items(nodes[key]) if key in nodes else ():
            pairs = item.value if type(item) is MappingNode else ()
            named += [(f"{key}.resource", node) for name, node in pairs if name.value == "resource"]
    for key, node in named:
        written = values.line(node, key) if type(node) is ScalarNode else ""
        is_concept_id = key == "superseded_by" and _ONE_WORD.fullmatch(written)
        if is_concept_id or _LOOKS_LIKE_A_PATH.fullmatch(written):
            yield key, written, *position(node)


def _references(values: FieldReader, node: Node | None) -> Iterator[tuple[str, int, int]]:
    """Each item with its position. One that is not text gets an empty name."""
    for item in values.items(node):
        name = values.line(item, "references") if type(item) is ScalarNode else ""
        yield normalize("NFC", name), *position(item)


def _status(values: FieldReader, node: Node | None) -> str:
    status = values.line(node, "status")
    if node and status and status not in STATUSES:
        hint = "Use draft, stable or deprecated; other tools read any other value as not current."
        values.report(
            node, phrase("'status' has an unknown value: '{status}'.", status=status), hint
        )
    return status


def _trust(
    values: FieldReader, generated: Node | None, verified: Node | None, body: bytes
) -> tuple[Trust, Node | None]:
    """Work out the trust tier from the verifications made since the text was written. Also return
    the hash of one that was made of another text, if there is one."""
    written_at = float("-inf")
    for keys in values.mappings(generated, "generated", ("by",)):
        values.actor(keys.get("by"), "generated.by")
        if "at" in keys:
            # If the date cannot be read, no verification can be shown to be later.
            moment = values.moment(keys["at"], "generated.at")
            written_at = float("inf") if moment is None else moment
    made, lapsed, lapsed_at = [], None, float("-inf")
    for keys in values.mappings(verified, "verified", ("by", "at")):
        actor = values.actor(keys.get("by"), "verified.by")
        moment = values.moment(keys.get("at"), "verified.at")
        reviewed = values.text(keys.get(REVIEWED_TEXT), f"verified.{REVIEWED_TEXT}")
        if not actor or moment is None:
            continue
        if reviewed and reviewed != text_hash(body):
            lapsed, lapsed_at = keys[REVIEWED_TEXT], max(lapsed_at, moment)
        elif moment >= written_at:
            made.append((actor, moment, reviewed))
    # The text changed after a lapsed review, and so after any earlier one that has no hash.
    current = [actor for actor, moment, reviewed in made if reviewed or moment > lapsed_at]
    if any(actor.startswith("human:") for actor in current):
        return "human-reviewed", lapsed
    return "machine-confirmed" if current else "unverified", lapsed


def _adjudication(text: str) -> Adjudication:
    known: dict[str, Adjudication] = {"proposed": "proposed", "adjudicated": "adjudicated"}
    return known.get(text.casefold(), "unknown")


def _bundle_id(values: FieldReader, node: Node | None) -> str:
    bundle_id = values.text(node, "bundle_id")
    if node and bundle_id and not _BUNDLE_ID.fullmatch(bundle_id):
        message = phrase(
            "'{bundle_id}' is not safe as a file name, so the folder's name is the id.",
            bundle_id=bundle_id,
        )
        values.report(node, message, "Use letters and digits, with '-', '_' or '.' between them.")
        return ""
    return bundle_id


def _template(values: FieldReader, node: Node | None) -> tuple[str, str] | None:
    # Other producers use `derived_from` for plain text and lists, which are not ours to judge.
    if type(node) is not MappingNode:
        return None
    keys = next(values.mappings(node, "derived_from", ("path", "sha256")))
    path, sha256 = (values.text(keys.get(key), key) for key in ("path", "sha256"))
    return (path, sha256) if path and sha256 else None


def read_verdict(path: str, nodes: Mapping[str, Node]) -> tuple[VerdictFields | None, list[Fault]]:
    values = FieldReader(path, "invalid-verdict")
    head = nodes["type"]
    written = values.text(nodes.get("decision"), "decision")
    decision = DECISIONS.get(written.casefold())
    if decision is None:
        message = (
            phrase("'{written}' is not a decision.", written=written)
            if written
            else "The verdict has no 'decision'."
        )
        values.report(
            nodes.get("decision", head),
            message,
            phrase("Use {decisions}.", decisions=", ".join(DECISIONS)),
        )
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
        message = phrase("A rate of {rate} expects {rate} times the modelled saving.", rate=rate)
        hint = phrase(
            "Write a share of at most {highest_rate}: 0.81 for 81%.", highest_rate=HIGHEST_RATE
        )
        values.report(nodes["realization_rate"], message, hint)
    elif rate and modelled and expected:
        product = Decimal(rate) * Decimal(modelled)
        if abs(product - Decimal(expected)) > product * _TOLERANCE:
            message = phrase(
                "{rate} × {modelled} is {product}, not {expected}.",
                rate=rate,
                modelled=modelled,
                product=product.normalize(),
                expected=expected,
            )
            values.report(nodes["expected_actual_saving_nok"], message, "Correct one of the three.")

    missing = [name for name in KEY if not values.items(nodes.get(name))]
    if 0 < len(missing) < len(KEY):
        hint = phrase(
            "Give all of {key}, or none to use the projected candidate's.", key=", ".join(KEY)
        )
        values.report(
            head, phrase("The verdict's key lacks {missing}.", missing=join_with_and(missing)), hint
        )
    codes = values.texts(nodes.get("affected_codes"), "affected_codes")
    measure_type = values.line(nodes.get("measure_type"), "measure_type")
    provenance = _provenance(values, nodes.get("provenance"))
    verdict_id = values.line(nodes.get("verdict_id"), "verdict_id")
    if decision is None or values.faults:
        return None, values.faults
    return VerdictFields(
        decision, rate, modelled, expected, codes, measure_type, claimed, provenance, verdict_id
    ), []


def _number(values: FieldReader, node: Node | None, name: str) -> str:
    text = values.text(node, name)
    if node and text and not re.fullmatch(r"[0-9]{1,18}(\.[0-9]{1,18})?", text):
        hint = "Write digits with a decimal point, and no spaces or unit: 0.81 or 445500."
        values.report(
            node,
            phrase("'{name}' is not a number of zero or more: '{text}'.", name=name, text=text),
            hint,
        )
        return ""
    return text


def _provenance(values: FieldReader, node: Node | None) -> str:
    """Flatten a verdict's provenance, which may have any form, into one line."""
    if type(node) is MappingNode:
        pairs = ((key.value, value.value) for key, value in node.value)
        return "; ".join(f"{key}: {text}" for key, text in pairs if type(key) is type(text) is str)
    return "; ".join(item.value.strip() for item in values.items(node) if type(item.value) is str)
