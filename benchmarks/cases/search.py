"""How well `search` ranks, on model-labelled queries, and what it takes at size."""

import time
from collections.abc import Iterator
from statistics import mean, median

from benchmarks import relevance
from benchmarks.bench import Bench, Table
from bundlegate.reading.search import SearchIndex


def tables(bench: Bench) -> Iterator[Table]:
    folders = {
        "norwegian": [relevance.write_norwegian(bench.scratch / "krav")],
        "english": list(map(bench.corpus, relevance.ENGLISH_CORPORA)),
    }
    rows = []
    for collection, bundles in folders.items():
        shelves = relevance.shelves_of(bundles)
        concepts = sum(len(shelf.concepts) for shelf in shelves)
        for name in ("held-out", "held-out-2", "tuning"):
            results = relevance.results(shelves, relevance.queries(name, collection))
            recalls = (f"{mean(r.recall(at) for r in results):.2f}" for at in (1, 3, 10))
            rows.append([f"{collection.title()}, {name}", concepts, len(results), *recalls])
    header = ["Queries", "Concepts searched", "Count", "Recall at 1", "At 3", "At 10"]
    yield Table("Search, recall", header, rows)
    header = ["Concepts", "Index, CPU seconds", "A query, CPU milliseconds"]
    yield Table("Search, time", header, [_timed(bench, files) for files in (556, 5_556)])


def _timed(bench: Bench, files: int) -> list[object]:
    shelves = relevance.shelves_of([bench.synthetic(files)])
    index, seconds = SearchIndex(shelves), []
    for query in ("", "veglys drift", "Krav 10.4.3—2", "vedlikehold av tunnelbelysningen"):
        start = time.process_time()
        index.search(query, 10)
        seconds.append(time.process_time() - start)
    return [len(shelves[0].concepts), seconds[0], 1000 * median(seconds[1:])]
