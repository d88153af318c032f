"""`build` beside MkDocs and Zensical, both tuned: pruned navigation, only the extensions that the
pages need, no highlighting and no link checks. `build` also lints and freezes the bundle.

Cold means no output and an empty cache. Python's modules and Jinja's templates stay compiled.
"""

import json
import os
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from benchmarks.bench import BUNDLEGATE, Bench, Table

ZENSICAL = "zensical==0.1.6"
CACHE = "site-cache"


def tables(bench: Bench) -> Iterator[Table]:
    os.environ["BUNDLEGATE_CACHE_DIR"] = str(bench.scratch / CACHE)
    inputs = {
        "400 large pages": bench.synthetic(400, "flat", paragraphs=60),
        "550 pages": bench.synthetic(550),
    }
    columns = [_column(bench, bundle) for bundle in inputs.values()]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    yield Table("Site build, seconds", ["", *inputs], rows)

    cricket = bench.time(
        BUNDLEGATE, "build", bench.corpus("cricket"), before=bench.remover("build", CACHE)
    )
    rows = [[cricket.seconds, cricket.megabytes]]
    yield Table("Cold build of `cricket`", ["Seconds", "MB in the largest process"], rows)


def peer_config(bench: Bench, bundle: Path) -> Path:
    config = {
        "site_name": "Peer",
        "docs_dir": bundle.name,
        "site_dir": "peer-site",
        "theme": {"name": "material", "font": False, "features": ["navigation.prune"]},
        "markdown_extensions": ["tables", "footnotes", "fenced_code", "toc"],
        "validation": {"links": {"not_found": "ignore", "anchors": "ignore"}},
    }
    path = bench.scratch / "mkdocs.yml"
    path.write_text(json.dumps(config))  # JSON is YAML
    return path


def _column(bench: Bench, bundle: Path) -> dict[str, float]:
    cold = bench.remover("build", CACHE, "peer-site", ".cache")
    bench.time(BUNDLEGATE, "build", bundle, runs=1)  # compiles the bytecode, as installing does
    ours = BUNDLEGATE, "build", bundle
    config = "build", "--config-file", peer_config(bench, bundle)
    mkdocs = Path(sys.executable).with_name("mkdocs"), *config
    zensical = bench.peer(ZENSICAL, "zensical"), *config
    edits = count()

    def edit() -> None:
        with (bundle / "c5.md").open("a") as page:
            page.write(f"\nEdit number {next(edits)}.\n")

    built = bench.time(*ours, before=cold).seconds
    rebuilt = bench.time(*ours, before=edit).seconds
    by_mkdocs = bench.time(*mkdocs, before=cold, runs=1).seconds
    by_zensical = bench.time(*zensical, before=cold, runs=1).seconds
    again_by_zensical = bench.time(*zensical, before=edit).seconds
    return {
        "bundlegate, cold": built,
        "MkDocs with Material, cold": by_mkdocs,
        f"{ZENSICAL}, cold": by_zensical,
        "**Faster peer ÷ bundlegate, cold**": min(by_mkdocs, by_zensical) / built,
        "bundlegate, after one edit": rebuilt,
        f"{ZENSICAL}, after one edit": again_by_zensical,
        "**Zensical ÷ bundlegate, after one edit**": again_by_zensical / rebuilt,
    }
