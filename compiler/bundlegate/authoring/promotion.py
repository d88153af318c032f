"""Writes an approved verdict into its bundle, as a concept that the root index links to."""

from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import yaml

from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import format_number
from bundlegate.compiler import markup
from bundlegate.compiler.edits import Edit, apply
from bundlegate.compiler.fix.editable import is_editable, read_as_saved
from bundlegate.compiler.index_entries import with_links
from bundlegate.compiler.load.document import parse_document
from bundlegate.formats.bundle import INDEX, Bundle
from bundlegate.formats.verdict import NO_TYPE, Verdict


class Promotion(NamedTuple):
    verdict: Verdict
    concept: Path
    written: tuple[Path, ...]  # empty if the verdict stood in the bundle already


def promote(verdict: Verdict, bundle: Bundle) -> Promotion:
    """Write the concept and its link. An earlier promotion on the same proposal is kept."""
    if bundle.project_id not in (None, verdict.proposal.project_id):
        raise Refusal(
            f"the verdict is on {verdict.proposal.project_id}, but {bundle.root} is the bundle of"
            f" {bundle.project_id}. Other projects learn from it through the inbox"
        )
    path = _promoted_as(verdict, bundle) or _free_path(verdict, bundle)
    edits = list(_edits(verdict, bundle, path))
    apply(bundle.root, edits)
    return Promotion(verdict, bundle.root / path, tuple(edit.on_disk for edit in edits))


def _promoted_as(verdict: Verdict, bundle: Bundle) -> str | None:
    for path, document in bundle.documents.items():
        fields = document.frontmatter.verdict
        if fields and verdict.file_name in fields.provenance:
            return path
    return None


def _free_path(verdict: Verdict, bundle: Bundle) -> str:
    names = (f"{it}.md" for it in markup.numbered(f"verdict-{verdict.verdict_id}"))
    return next(name for name in names if not (bundle.root / name).exists())


def _edits(verdict: Verdict, bundle: Bundle, path: str) -> Iterator[Edit]:
    name = path.removeprefix("verdict-").removesuffix(".md")
    if path not in bundle.documents:
        content = _concept(verdict, name).encode()
        if faults := parse_document(path, content).faults:
            raise Refusal(f"the verdict would not be a valid concept: {faults[0].message}")
        yield Edit(bundle.root / path, None, content)
    if path not in bundle.reading_order:
        if INDEX not in bundle.documents or not is_editable(bundle, INDEX):
            raise Refusal(f"{bundle.root / INDEX} is missing or cannot be edited")
        saved = read_as_saved(bundle, INDEX)
        # The index is context, so the link says nothing of what was decided.
        linked = with_links(saved, {path: f"Verdict {name}"})
        yield Edit(Path(bundle.files[INDEX]), saved, linked)


def _concept(verdict: Verdict, name: str) -> str:
    on, expected = verdict.proposal, verdict.expected_saving
    provenance = {
        "given_at": verdict.given_at.isoformat(),
        "by": verdict.by,
        "record": verdict.file_name,
        "origin": verdict.origin,
        "drafted_by": verdict.drafted_by,
        "project": on.project_id,
        "run": on.run_id,
        "approach": on.approach_id,
        "outcome": on.status,
        "sum": on.sum_id,
        "replaces": " ".join(verdict.replaces),
    }
    fields = {
        "type": "verdict",
        "title": f"{' '.join(on.measure.split())} (verdict {name})",
        "description": verdict.reason or f"{verdict.summary.capitalize()}.",
        "decision": verdict.decision,
        "realization_rate": _number(verdict.realization_rate),
        "modelled_saving_nok": _number(on.claimed_saving_nok),
        "expected_actual_saving_nok": _number(expected),
        "affected_codes": list(on.affected_codes),
        "measure_type": on.measure_type or NO_TYPE,
        "claimed_saving_nok": _number(on.claimed_saving_nok),
        "verdict_id": verdict.verdict_id,
        "provenance": {key: value for key, value in provenance.items() if value},
    }
    given = {key: value for key, value in fields.items() if value is not None}
    frontmatter = yaml.safe_dump(given, allow_unicode=True, sort_keys=False, width=100)
    decision = f"{verdict.summary.capitalize()}."
    decision += f" Modelled saving: {format_number(on.claimed_saving_nok)} {on.currency}."
    if expected is not None:
        decision += f" Expected: {format_number(expected)} {on.currency}."
    body = f"# Decision\n\n{markup.line(decision)}\n"
    for heading, words in (("Reason", verdict.reason), ("As written", verdict.source_text)):
        if words:  # as a code block, in which nothing is a link or markup
            lines = "".join(f"    {line}".rstrip() + "\n" for line in words.strip().splitlines())
            body += f"\n# {heading}\n\n{lines}"
    return f"---\n{frontmatter}---\n\n{body}"


def _number(number: Decimal | None) -> int | float | None:
    if number is None:
        return None
    return int(number) if number == int(number) else float(number)
