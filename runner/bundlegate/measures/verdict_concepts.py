"""Reads a bundle's verdict concepts as answers."""

import re
from datetime import UTC, datetime

from bundlegate.formats.manifest import ManifestFile, SeedVerdict
from bundlegate.formats.standing import UNDATED, Answer
from bundlegate.formats.verdict import answer_name, measure_id, realised
from bundlegate.measures.history import Project

_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def concept_answer(project: Project, path: str, entry: ManifestFile) -> Answer:
    """Make an answer of a concept. One with no key is about the projected candidate."""
    seed = entry.verdict
    assert seed
    stated = _provenance(seed)
    codes, measure_type, claimed = seed.affected_codes, seed.measure_type, seed.claimed_saving_nok
    if not codes and (candidate := project.candidate):
        codes, measure_type = candidate.codes, measure_type or candidate.measure_type
        claimed = claimed or candidate.claimed_saving_nok
    rate, expected = seed.realization_rate, seed.expected_actual_saving_nok
    if expected is None and rate is not None and seed.modelled_saving_nok:
        expected = realised(seed.modelled_saving_nok, rate)
    given_at, approach_id = _date(stated.get("given_at"), seed.provenance), stated.get("approach")
    is_promoted = bool(seed.verdict_id and approach_id)
    return Answer(
        name=answer_name(seed.verdict_id, given_at) if seed.verdict_id else path,
        decision=seed.decision,
        rate=rate,
        reason=entry.description,
        by=stated.get("by", ""),
        given_at=given_at,
        project_id=stated.get("project", project.project_id) if is_promoted else project.project_id,
        label=entry.title,
        measure_type=measure_type,
        codes=codes,
        claimed=seed.modelled_saving_nok or claimed,
        expected=expected,
        measure_id=measure_id(approach_id or "", measure_type, codes) if is_promoted else "",
        verdict_id=seed.verdict_id or "",
        sum_id=stated.get("sum", ""),
        replaces=tuple(stated.get("replaces", "").split()),
        path=path,
    )


def _provenance(seed: SeedVerdict) -> dict[str, str]:
    """Split the mapping that `promote` writes, which the loader keeps as one line."""
    return dict(reversed(re.findall(r"(?:^|; )(\w+): ([^;]*)", seed.provenance)))


def _date(given_at: str | None, provenance: str) -> datetime:
    """Read `given_at`, or else the first date that the provenance names."""
    for written in filter(None, (given_at, *_DATE.findall(provenance))):
        try:
            moment = datetime.fromisoformat(written)
        except ValueError:
            continue
        return moment.replace(tzinfo=moment.tzinfo or UTC)
    return UNDATED
