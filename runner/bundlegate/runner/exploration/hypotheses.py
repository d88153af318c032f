"""Turns a model's ideas into approaches that a run accepts, and lists each correction."""

from collections.abc import Collection, Iterable, Sequence
from itertools import count
from unicodedata import normalize

from bundlegate.base.phrases import join_names
from bundlegate.base.slugs import in_ascii
from bundlegate.formats.bundle import split_citation
from bundlegate.formats.exploration import Falsification, Hypothesis
from bundlegate.formats.mandate import OWN_PROPOSAL, Mandate
from bundlegate.reading.readable_bundle import ReadableBundle
from bundlegate.reading.reading_tools import ReadingTools
from bundlegate.runner.exploration.roles import Idea

ID_CHARACTERS = 40
UNTESTED = Falsification(outcome="undecided", reason="the exploration ended before it was tested")


def hypotheses_of(
    ideas: Sequence[Idea], reader: ReadingTools, files_read: Collection[str], most: int
) -> tuple[tuple[Hypothesis, ...], tuple[str, ...]]:
    """Drop unread citations and unknown codes. Returns the hypotheses and the corrections."""
    kept: list[Hypothesis] = []
    corrections = []
    for idea in ideas:
        cited = dict.fromkeys(normalize("NFC", path.strip()) for path in idea.citations)
        citations = tuple(path for path in cited if path in files_read)
        if not citations or len(kept) == most:
            why = f"only {most} are asked for" if citations else "it cites nothing that was read"
            corrections.append(f"'{idea.label}' is left out: {why}")
            continue
        if unread := [path for path in cited if path not in citations]:
            corrections.append(
                f"'{idea.label}' cannot cite {join_names(unread)}, which was not read"
            )
        wanted = dict.fromkeys(filter(None, map(str.strip, idea.affected_codes)))
        bundle = _bundle_of_costs(reader, citations, wanted)
        if unknown := [code for code in wanted if code not in bundle.cost_lines]:
            corrections.append(
                f"'{idea.label}' cannot affect {join_names(unknown)}:"
                f" {bundle.bundle_id} has no such cost line"
            )
        sources = (
            own_path
            if cited_bundle is bundle or _is_shared_reference(own_path, bundle)
            else f"{own_path} in the bundle {cited_bundle.bundle_id}"
            for cited_bundle, own_path in map(reader.files.__getitem__, citations)
        )
        kept.append(
            Hypothesis(
                id=_free_id(idea.label, {OWN_PROPOSAL, *(earlier.id for earlier in kept)}),
                label=idea.label,
                description=f"{idea.description.strip()}\nSources: {', '.join(sources)}".strip(),
                affected_codes=tuple(code for code in wanted if code in bundle.cost_lines),
                measure_type=idea.measure_type.strip() or None,
                bundle_id=bundle.bundle_id,
                citations=citations,
                falsification=UNTESTED,
            )
        )
    return tuple(kept), tuple(corrections)


def mandate_of(question: str, hypotheses: Iterable[Hypothesis]) -> Mandate:
    """Make a mandate of the hypotheses that were not refuted. A run works out the amounts."""
    standing = (h.approach for h in hypotheses if h.falsification.outcome != "refuted")
    return Mandate(objective=question, approaches=tuple(standing))


def _bundle_of_costs(
    reader: ReadingTools, citations: Sequence[str], codes: Collection[str]
) -> ReadableBundle:
    """Choose an idea's bundle: one with its codes, else with cost lines, else a cited one."""
    cited = [reader.files[path][0] for path in citations]
    return max(
        [*cited, *reader.bundles.values()],
        key=lambda bundle: (
            sum(code in bundle.cost_lines for code in codes),
            bool(bundle.cost_lines),
        ),
    )


def _is_shared_reference(path: str, bundle: ReadableBundle) -> bool:
    """Whether the path is in a reference bundle that this bundle names too."""
    return bool(split_citation(path, bundle.artefact.references)[0])


def _free_id(label: str, taken: Collection[str]) -> str:
    slug = in_ascii(label).strip("-")
    if len(slug) > ID_CHARACTERS:
        slug = slug[: ID_CHARACTERS + 1].rpartition("-")[0] or slug[:ID_CHARACTERS]
    slug = slug or "approach"
    return next(name for n in count(1) if (name := f"{slug}-{n}" if n > 1 else slug) not in taken)
