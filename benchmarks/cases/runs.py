"""Runs against a loopback server that answers at once, so all of the time is bundlegate's own.
Tokens are counted from the requests that were sent, at three bytes each."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import BUNDLEGATE, Bench, Table
from benchmarks.synthetic import CODE
from tests.models.server import APPROVE, LED, ModelServer, call
from tests.support import EXAMPLES

OWN = {"objective": "Save"}  # a mandate for one proposal


def tables(bench: Bench) -> Iterator[Table]:
    large = bench.synthetic(5556)  # nine in ten files are concepts
    subprocess.run(
        [BUNDLEGATE, "build", large, "--no-site"], cwd=bench.scratch, capture_output=True
    )
    frozen = bench.scratch / "build" / "artefacts" / f"{large.name}.zip"
    searching = [call("search", query="veglys drift"), call("read_file", path="c1.md"), "DONE"]
    proposal = _proposal(CODE, "c1.md", 300_000, "cost-baseline.json")
    rows = [
        _row(bench, "`bygg-energi-mikro`, read whole", EXAMPLES / "bygg-energi-mikro", [LED]),
        _row(bench, "5,000 concepts, a folder", large, [*searching, proposal]),
        _row(bench, "5,000 concepts, an artefact", frozen, [*searching, proposal]),
    ]
    header = ["Bundle", "Seconds", "CPU seconds", "Calls", "Tokens"]
    yield Table("One accepted proposal", header, rows)

    cricket, page = bench.corpus("cricket"), "metrics/death-overs-economy.md"
    subprocess.run([BUNDLEGATE, "lint", "--fix", cricket], cwd=bench.scratch, capture_output=True)
    searching = [call("search", query="death overs economy"), call("read_file", path=page), "DONE"]
    replies = [*searching, _proposal("RUNS", page, 20, page)]
    row = _row(bench, "`cricket`, after `lint --fix`", cricket, replies, "--allow-unanchored")
    yield Table("One accepted proposal, after a search and a read", header, [row])


def _proposal(code: str, citation: str, figure: int, source: str) -> dict[str, object]:
    return {
        "measure": "A tenth less",
        "citations": [citation],
        "affected_items": [{"code": code, "quantity": 300_000, "unit_cost": 1}],
        "calculation": {
            "expression": "figure / 10",
            "inputs": [{"name": "figure", "value": figure, "source": source}],
        },
        "claimed_saving_nok": figure / 10,
    }


def _row(bench: Bench, name: str, bundle: Path, replies: list[object], *flags: str) -> list[object]:
    mandate = bench.scratch / "own.json"
    mandate.write_text(json.dumps(OWN))
    with ModelServer() as server:

        def rewind() -> None:
            server.replies, server.requests, server.billed = [*replies, APPROVE], [], 0

        command = BUNDLEGATE, "run", "--bundle-dir", bundle, "--mandate", mandate, *flags
        command += ("--max-rounds", "1")  # a doubt would otherwise go back to the proposer
        bench.time(*command, "--base-url", server.url, before=rewind, runs=1)  # compiles bytecode
        timing = bench.time(*command, "--base-url", server.url, before=rewind)
    if "Validated: 1 of 1" not in (bench.scratch / "output.log").read_text():
        raise RuntimeError(f"the proposal for {name} was not accepted")
    return [name, timing.seconds, timing.cpu_seconds, len(server.requests), server.billed]
