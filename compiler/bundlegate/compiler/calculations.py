"""Judges a mandate's stated figures against a loaded bundle, for lint and the diff.

Only the cited files are read, so the bundle may be large, and may have lint errors elsewhere.
"""

from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from bundlegate.base.phrases import closest
from bundlegate.compiler.freeze import freeze
from bundlegate.formats.artefact import Artefact
from bundlegate.formats.bundle import BASELINE, CANDIDATE, INDEX, Bundle, cited_as
from bundlegate.formats.claim import ASSUMPTION
from bundlegate.formats.mandate import Approach
from bundlegate.formats.proposal import Judgement
from bundlegate.formats.reasons import Reason
from bundlegate.validator.context import CitedFile, ValidationContext, as_path
from bundlegate.validator.stated import judge_stated


class Judgements(NamedTuple):
    by_approach: Mapping[str, Judgement | Reason]  # a reason says why it was not evaluated
    files: Mapping[str, CitedFile]  # those that the approaches cite


def judge_approaches(bundle: Bundle, approaches: Sequence[Approach], now: float) -> Judgements:
    """`now` is in POSIX time, and decides which concepts are current."""
    sources = [source for approach in approaches for source in approach.sources]
    context = context_for(bundle, sources, now)
    answers = {approach.id: judge_stated(approach, context) for approach in approaches}
    return Judgements(
        {
            key: each if isinstance(each, Reason) else each.judgement
            for key, each in answers.items()
        },
        context.files,
    )


def context_for(bundle: Bundle, sources: Collection[str] | None, now: float) -> ValidationContext:
    """Prepare the validator to read these sources, or with None every concept."""
    known = {INDEX, BASELINE, CANDIDATE, ASSUMPTION, *bundle.reading_order}
    for name, reference in bundle.references.items():
        known.update(cited_as(name, path) for path in reference.reading_order)
    cited = set(known if sources is None else map(as_path, sources))
    # What a mistyped path may mean is frozen too, so that the validator can suggest it.
    cited.update([closest(path, known) for path in cited - known])
    references = {name: _frozen(each, cited, name) for name, each in bundle.references.items()}
    artefact = _frozen(bundle, cited).with_references(references)
    return ValidationContext.of(artefact, None, datetime.fromtimestamp(now, UTC))


def _frozen(bundle: Bundle, cited: Collection[str], name: str = "") -> Artefact:
    """Freeze the number files that load, and the cited files. `name` is a reference bundle's."""
    concepts = tuple(p for p in bundle.reading_order if (cited_as(name, p) if name else p) in cited)
    others = {BASELINE: bundle.baseline, CANDIDATE: bundle.candidate, INDEX: INDEX in cited}
    paths = (*concepts, *(path for path, is_used in others.items() if is_used))
    part = bundle._replace(
        files={path: bundle.files[path] for path in paths if path in bundle.files},
        documents={path: bundle.documents[path] for path in paths if path in bundle.documents},
        reading_order=concepts,
        artefact_hashes={},
    )
    return freeze(part, run_ready=False)
