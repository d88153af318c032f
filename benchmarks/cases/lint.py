"""`lint` beside the OKF linters on PyPI. They exit 1 on findings, which is no failure here."""

import json
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.bench import BUNDLEGATE, Bench, Table

RUST_PEER = ("okf-parser==0.48.2", "okf-parser", "check")
PYTHON_PEERS = (
    ("okf-ingest==0.13.1", "okf", "validate"),
    ("okf-cli==0.7.0", "okf", "validate"),
    ("oknoll==0.3.5", "oknoll", "lint"),
)
CACHE = "lint-cache"
ANCHORS = ["enhetspris", "kroner", "årsforbruk", "kilowatt", "anbudssum"]


def tables(bench: Bench) -> Iterator[Table]:
    os.environ["BUNDLEGATE_CACHE_DIR"] = str(bench.scratch / CACHE)
    inputs = {
        "`stackoverflow`, 32 files": bench.corpus("stackoverflow"),
        "`cricket`, 3,509 files": bench.corpus("cricket"),
        "Synthetic project, 5,500 files": bench.synthetic(5_500),
    }
    columns = [_column(bench, bundle) for bundle in inputs.values()]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    yield Table("Lint, seconds", ["", *inputs], rows)


def _column(bench: Bench, bundle: Path) -> dict[str, float]:
    def peer(requirement: str, program: str, verb: str) -> float:
        return bench.time(bench.peer(requirement, program), verb, bundle, exit_codes=(0, 1)).seconds

    bench.time(BUNDLEGATE, "lint", bundle, runs=1)  # compiles the bytecode, as installing does
    cold = _lint(bench, bundle, bench.remover(CACHE))
    edited = _lint(bench, bundle, partial(_edit, bundle / "index.md"))
    context_set = partial(_set_with, bundle=bundle, folder=bench.scratch / "set")
    unscanned = _lint(bench, bundle, bench.remover(CACHE), context_set([]))
    scanned = _lint(bench, bundle, bench.remover(CACHE), context_set(ANCHORS))
    python = {spec[0]: peer(*spec) for spec in PYTHON_PEERS}
    rust = peer(*RUST_PEER)
    return {
        "bundlegate, cold": cold,
        "bundlegate, after one edit": edited,
        **python,
        f"{RUST_PEER[0]} (Rust)": rust,
        "**Fastest Python peer ÷ cold**": min(python.values()) / cold,
        "**Cold ÷ Rust peer**": cold / rust,
        "**Rust peer ÷ after one edit**": rust / edited,
        "**Cold with Regel U ÷ without**": scanned / unscanned,
    }


def _lint(bench: Bench, bundle: Path, before: Callable[[], object], *more: Path) -> float:
    command = BUNDLEGATE, "lint", bundle, *more
    return bench.time(*command, before=before, runs=3 * bench.runs).seconds


def _edit(page: Path) -> None:
    with page.open("a") as file:
        file.write("\n")


def _set_with(anchors: list[str], bundle: Path, folder: Path) -> Path:
    questions = [{"question": "?", "anchors": [anchor]} for anchor in anchors]
    folder.mkdir(exist_ok=True)
    (folder / "bundle.txt").write_text(f"name: {bundle.name}\nbundle_id: {bundle.name}\n")
    (folder / "mandate.json").write_text(json.dumps({"objective": "Time Regel U"}))
    (folder / "fasit.json").write_text(json.dumps({"unanswerable": questions}))
    return folder
