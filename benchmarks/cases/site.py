"""A cold `build` beside MkDocs and Zensical, both tuned: pruned navigation, only the extensions
that the pages need, and no link checks. `build` also lints and freezes the bundle."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import BUNDLEGATE, Bench, Table

ZENSICAL = "zensical==0.1.6"


def tables(bench: Bench) -> Iterator[Table]:
    inputs = {
        "400 large pages": bench.synthetic(400, "flat", paragraphs=60),
        "550 pages": bench.synthetic(550),
    }
    columns = [_column(bench, bundle) for bundle in inputs.values()]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    yield Table("Cold site build, seconds", ["", *inputs], rows)

    cricket = bench.time(
        BUNDLEGATE, "build", bench.corpus("cricket"), before=bench.remover("build")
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
    cold = bench.remover("build", "peer-site", ".cache")
    bench.time(BUNDLEGATE, "build", bundle, runs=1)  # compiles the bytecode, as installing does
    ours = bench.time(BUNDLEGATE, "build", bundle, before=cold).seconds
    programs = {
        "MkDocs with Material": Path(sys.executable).with_name("mkdocs"),
        ZENSICAL: bench.peer(ZENSICAL, "zensical"),
    }
    config = peer_config(bench, bundle)
    peers = {
        name: bench.time(program, "build", "--config-file", config, before=cold, runs=1).seconds
        for name, program in programs.items()
    }
    return {"bundlegate": ours, **peers, "**Faster peer ÷ bundlegate**": min(peers.values()) / ours}
