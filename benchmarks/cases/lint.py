"""`lint` beside the OKF linters on PyPI. They exit 1 on findings, which is no failure here."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.bench import BUNDLEGATE, Bench, Table
from bundlegate.compiler.load.document import read_document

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
    inputs = bench.copies_of_own_bundles() or {
        "`stackoverflow`, 32 files": bench.corpus("stackoverflow"),
        "Synthetic project, 10 files": bench.synthetic(10),
        "`cricket`, 3,509 files": bench.corpus("cricket"),
        "Synthetic project, 5,500 files": bench.synthetic(5_500),
    }
    columns = [_column(bench, bundle) for bundle in inputs.values()]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    yield Table("Lint, seconds", ["", *inputs], rows)


def _column(bench: Bench, bundle: Path) -> dict[str, float]:
    def peer(requirement: str, program: str, verb: str) -> float:
        command = bench.peer(requirement, program), verb, bundle
        return bench.time(*command, runs=1, exit_codes=(0, 1)).seconds

    def lint(before: Callable[[], object], *more: Path) -> float:
        return bench.time(BUNDLEGATE, "lint", bundle, *more, before=before, runs=1).seconds

    page = next(filter(_is_concept, sorted(bundle.rglob("*.md"))))
    forget = bench.remover(CACHE)
    context_set = partial(_set_with, bundle=bundle, folder=bench.scratch / "set")
    quick = {
        "unscanned": lambda: lint(forget, context_set([])),
        "scanned": lambda: lint(forget, context_set(ANCHORS)),
        "cold": lambda: lint(forget),
        "edited": lambda: lint(partial(_add_line, page)),
        "retagged": lambda: lint(partial(_add_key, page)),
        "rust": lambda: peer(*RUST_PEER),
    }
    slow = {spec[0]: partial(peer, *spec) for spec in PYTHON_PEERS}
    lint(forget)  # compiles the bytecode, as installing does
    # A machine's speed drifts, so the commands take turns.
    samples = defaultdict(list)
    for _ in range(bench.runs):
        for name, measure in slow.items():
            samples[name].append(measure())
            for quick_name, quick_measure in quick.items():
                samples[quick_name].append(quick_measure())
    seconds = {name: median(values) for name, values in samples.items()}
    cold, edited, rust = seconds["cold"], seconds["edited"], seconds["rust"]
    python = {name: seconds[name] for name in slow}
    return {
        "bundlegate, cold": cold,
        "bundlegate, after one edit": edited,
        "bundlegate, after one to frontmatter": seconds["retagged"],
        **python,
        f"{RUST_PEER[0]} (Rust)": rust,
        "**Fastest Python peer ÷ cold**": min(python.values()) / cold,
        "**Cold ÷ Rust peer**": cold / rust,
        "**Rust peer ÷ after one edit**": rust / edited,
        "**Rust peer ÷ after one to frontmatter**": rust / seconds["retagged"],
        "**Cold with Regel U ÷ without**": seconds["scanned"] / seconds["unscanned"],
    }


def _is_concept(page: Path) -> bool:
    return read_document(page.name, str(page)).is_concept


def _add_line(page: Path) -> None:
    page.write_bytes(page.read_bytes() + b"\nMore.\n")


def _add_key(page: Path) -> None:
    content = page.read_bytes()
    page.write_bytes(content.replace(b"\n", b"\nkey%d: value\n" % len(content), 1))


def _set_with(anchors: list[str], bundle: Path, folder: Path) -> Path:
    questions = [{"question": "?", "anchors": [anchor]} for anchor in anchors]
    folder.mkdir(exist_ok=True)
    (folder / "bundle.txt").write_text(f"name: {bundle.name}\nbundle_id: {bundle.name}\n")
    (folder / "mandate.json").write_text(json.dumps({"objective": "Time Regel U"}))
    (folder / "fasit.json").write_text(json.dumps({"unanswerable": questions}))
    return folder
