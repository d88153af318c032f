"""`lint` beside the OKF linters on PyPI. They exit 1 on findings, which is no failure here."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import BUNDLEGATE, Bench, Table

RUST_PEER = ("okf-parser==0.48.2", "okf-parser", "check")
PYTHON_PEERS = (
    ("okf-ingest==0.13.1", "okf", "validate"),
    ("okf-cli==0.7.0", "okf", "validate"),
    ("oknoll==0.3.5", "oknoll", "lint"),
)


def tables(bench: Bench) -> Iterator[Table]:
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
    cold = bench.time(BUNDLEGATE, "lint", bundle, runs=3 * bench.runs).seconds
    python = {spec[0]: peer(*spec) for spec in PYTHON_PEERS}
    rust = peer(*RUST_PEER)
    return {
        "bundlegate, cold": cold,
        **python,
        f"{RUST_PEER[0]} (Rust)": rust,
        "**Fastest Python peer ÷ cold**": min(python.values()) / cold,
        "**Cold ÷ Rust peer**": cold / rust,
    }
