"""The labelled queries in `search/`, the collections that they search, and their recall."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bundlegate.api import Workspace
from bundlegate.app.artefacts import open_bundle
from bundlegate.reading.readable_bundle import ReadableBundle
from bundlegate.reading.search import SearchIndex

DATA = Path(__file__).with_name("search")
ENGLISH_CORPORA = ("pydantic-ai", "stackoverflow", "ga4", "crypto_bitcoin")


class Query(NamedTuple):
    kind: str
    text: str
    wanted: list[str]


class Result(NamedTuple):
    query: Query
    ranks: list[int | None]  # of each wanted concept, from 1

    def recall(self, at: int) -> float:
        return sum(rank is not None and rank <= at for rank in self.ranks) / len(self.ranks)


def queries(name: str, collection: str) -> list[Query]:
    rows = (row for row in _rows(name) if row[0] == collection)
    return [Query(kind, text, wanted.split("; ")) for _, kind, text, wanted in rows]


def write_norwegian(root: Path) -> Path:
    root.mkdir(parents=True, exist_ok=True)
    links = []
    for number, (ref, title, body) in enumerate(_rows("norwegian"), 1):
        keys = json.dumps({"type": "requirement", "title": title, "ref": ref})
        (root / f"k{number}.md").write_text(f"---\n{keys}\n---\n{body}\n", encoding="utf-8")
        links.append(f"- [{title}](k{number}.md)\n")
    (root / "index.md").write_text("# Krav\n\n" + "".join(links), encoding="utf-8")
    return root


def readable_bundles(folders: Sequence[Path]) -> list[ReadableBundle]:
    return [ReadableBundle(open_bundle(Workspace.open(), folder)) for folder in folders]


def results(bundles: Sequence[ReadableBundle], asked: Sequence[Query]) -> list[Result]:
    index = SearchIndex(bundles)

    def rank(query: Query, wanted: str) -> int | None:
        target = wanted_concept(bundles, wanted)
        found = [(hit.bundle.bundle_id, hit.path) for hit in index.search(query.text, 100).hits]
        return found.index(target) + 1 if target in found else None

    return [Result(query, [rank(query, wanted) for wanted in query.wanted]) for query in asked]


def wanted_concept(bundles: Sequence[ReadableBundle], label: str) -> tuple[str, str]:
    """The bundle id and path of the one concept with this label. A mistyped label fails here."""
    [concept] = [
        (bundle.bundle_id, path)
        for bundle in bundles
        for path, entry in bundle.concepts.items()
        if entry.ref == label or f"/{path}".endswith(f"/{label}")
    ]
    return concept


def _rows(name: str) -> list[list[str]]:
    lines = (DATA / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line.split(" | ") for line in lines if not line.startswith("#")]
