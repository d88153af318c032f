"""How well `search` ranks, on model-labelled queries, and what it takes at size."""

import shutil
import subprocess
import time
from collections.abc import Iterator
from statistics import mean, median

from playwright.sync_api import sync_playwright

from benchmarks import relevance
from benchmarks.bench import BUNDLEGATE, Bench, Table
from benchmarks.search_box import box_results
from bundlegate.reading.search import SearchIndex


def tables(bench: Bench) -> Iterator[Table]:
    folders = {
        "norwegian": [relevance.write_norwegian(bench.scratch / "krav")],
        "english": list(map(bench.corpus, relevance.ENGLISH_CORPORA)),
    }
    rows = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for collection, bundles in folders.items():
            readable, site = relevance.readable_bundles(bundles), bench.scratch / "build" / "site"
            subprocess.run([BUNDLEGATE, "build", *bundles], cwd=bench.scratch, capture_output=True)
            concepts = sum(len(bundle.concepts) for bundle in readable)
            for name in ("held-out", "held-out-2", "tuning"):
                asked = relevance.queries(name, collection)
                results = relevance.results(readable, asked)
                recalls = [f"{mean(r.recall(at) for r in results):.2f}" for at in (1, 3, 10)]
                in_box = mean(r.recall(10) for r in box_results(page, site, readable, asked))
                label = f"{collection.title()}, {name}"
                rows.append([label, concepts, len(results), *recalls, f"{in_box:.2f}"])
    header = ["Queries", "Concepts", "Count", "Recall at 1", "At 3", "At 10", "The site's, at 10"]
    yield Table("Search, recall", header, rows)
    header = ["Concepts", "Index, CPU seconds", "A query, CPU milliseconds"]
    yield Table("Search, time", header, [_timed(bench, files) for files in (556, 5_556)])


def _timed(bench: Bench, files: int) -> list[object]:
    readable = relevance.readable_bundles([bench.synthetic(files)])
    index, seconds = SearchIndex(readable), []
    for query in ("", "veglys drift", "Krav 10.4.3—2", "vedlikehold av tunnelbelysningen"):
        start = time.process_time()
        index.search(query, 10)
        seconds.append(time.process_time() - start)
    return [len(readable[0].concepts), seconds[0], 1000 * median(seconds[1:])]
