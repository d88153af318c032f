"""Measures whether a search for the mandate's words finds the answer key's concepts."""

from unicodedata import normalize

from bundlegate.formats.answer_key import AnswerKey
from bundlegate.formats.mandate import OWN_PROPOSAL
from bundlegate.formats.score import Retrieval, RetrievedConcept
from bundlegate.runner.job import Job

DEPTH = 10


def retrieval_of(job: Job, key: AnswerKey) -> Retrieval:
    queries = {a.id: f"{a.label} {a.description}" for a in job.mandate.approaches}
    queries[OWN_PROPOSAL] = job.mandate.objective
    concepts = []
    for entry in key.must_cite:
        hits = job.search_index.search(queries.get(entry.approach_id, ""), DEPTH).hits
        ranks = {hit.path: rank for rank, hit in enumerate(hits, 1)}
        concepts += [
            RetrievedConcept(
                **concept.model_dump(),
                approach_id=entry.approach_id,
                rank=ranks.get(normalize("NFC", concept.path)),
            )
            for concept in entry.concepts
        ]
    return Retrieval(
        project_id=job.project_id,
        artefact_digest=job.artefact.manifest.digest,
        concepts_searched=len(job.readable_bundle.concepts),
        depth=DEPTH,
        found=sum(concept.rank is not None for concept in concepts),
        required=len(concepts),
        concepts=tuple(concepts),
    )
