"""`build` beside MkDocs and Zensical, both tuned: pruned navigation, only the extensions that the
pages need, no highlighting and no link checks. `build` also lints and freezes the bundle."""

import json
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from shutil import copytree, ignore_patterns, rmtree

from benchmarks.bench import BUNDLEGATE, Bench, Table

ZENSICAL = "zensical==0.1.6"
CACHE, TEMPLATES = "site-cache", "site-templates"
COLD = (
    "Cold is with no output folder and no cache of parses or pages. Every builder keeps Python's"
    " compiled modules and the system's file cache; bundlegate also keeps its compiled Jinja"
    " templates and the theme's empty frame, except in its first build."
)


def tables(bench: Bench) -> Iterator[Table]:
    if own := bench.copies_of_own_bundles():
        yield _table(bench, f"Site build, seconds\n\n{COLD}", own)
        return
    synthetic = {
        "400 large pages": bench.synthetic(400, "flat", paragraphs=60),
        "550 small pages": bench.synthetic(550),
    }
    yield _table(bench, f"Site build, seconds\n\n{COLD}", synthetic)

    # The peers take minutes over the whole corpus.
    part = bench.scratch / "cricket-part"
    copytree(bench.corpus("cricket"), part, ignore=ignore_patterns("dossier"))
    small = copytree(part, bench.scratch / "cricket-small")
    rmtree(small / "scorebook" / "players")
    real = {"`cricket` without `dossier`": part, "And without `scorebook/players`": small}
    yield _table(bench, "Site build of real pages, seconds", real)

    cricket = bench.time(
        *_build(bench, bench.corpus("cricket")), before=bench.remover("build", CACHE)
    )
    rows = [[cricket.seconds, cricket.megabytes]]
    yield Table("Cold build of `cricket`", ["Seconds", "MB in the largest process"], rows)


def _table(bench: Bench, title: str, inputs: dict[str, Path]) -> Table:
    columns = [_column(bench, bundle) for bundle in inputs.values()]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    return Table(title, ["", *inputs], rows)


def _build(bench: Bench, bundle: Path) -> tuple[str | Path, ...]:
    places = f"BUNDLEGATE_CACHE_DIR={bench.scratch / CACHE}", f"TMPDIR={bench.scratch / TEMPLATES}"
    return "env", *places, BUNDLEGATE, "build", bundle


def _peer_config(bench: Bench, bundle: Path) -> Path:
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
    ours = _build(bench, bundle)
    config = "build", "--config-file", _peer_config(bench, bundle)
    mkdocs = Path(sys.executable).with_name("mkdocs"), *config
    zensical = bench.peer(ZENSICAL, "zensical"), *config
    pages, edits = sorted(bundle.rglob("*.md")), count()
    cold = bench.remover("build", CACHE, "peer-site", ".cache")

    def first_ever() -> None:
        cold()
        bench.remover(TEMPLATES)()
        (bench.scratch / TEMPLATES).mkdir()

    def edit() -> None:
        with pages[len(pages) // 2].open("a") as page:
            page.write(f"\nEdit number {next(edits)}.\n")

    # Running each once compiles its modules, as installing does.
    bench.time(*ours, before=first_ever, runs=1)
    bench.time(mkdocs[0], "build", "--help", runs=1)
    first = bench.time(*ours, before=first_ever).seconds
    built = bench.time(*ours, before=cold).seconds
    rebuilt = bench.time(*ours, before=edit).seconds
    by_mkdocs = bench.time(*mkdocs, before=cold, runs=1).seconds
    by_zensical = bench.time(*zensical, before=cold, runs=1).seconds
    again_by_zensical = bench.time(*zensical, before=edit).seconds
    return {
        "Markdown files": len(pages),
        "bundlegate, its first build": first,
        "bundlegate, cold": built,
        "MkDocs with Material, cold": by_mkdocs,
        f"{ZENSICAL}, cold": by_zensical,
        "**Faster peer ÷ bundlegate, cold**": min(by_mkdocs, by_zensical) / built,
        "bundlegate, after one edit": rebuilt,
        f"{ZENSICAL}, after one edit": again_by_zensical,
        "**Zensical ÷ bundlegate, after one edit**": again_by_zensical / rebuilt,
    }
