"""Runs approaches with known savings against a model, so that a model can be chosen by its score.

Flags that are not listed here go to `bundlegate run`, such as --profile, --base-url and --model.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from benchmarks.bench import BUNDLEGATE, Table
from benchmarks.large_bundle import write_among_others

APPROACHES = Path(__file__).with_name("approaches")
PARTS = ("tuning", "held-out")
TOLERANCE = 0.01
RESULTS = (
    "right and traced",
    "wrong and traced",
    "assumed",
    "rejected",
    "rightly declined",
    "wrongly declined",
    "unanswered",
)


class Score(NamedTuple):
    approach: str
    result: str  # one of RESULTS
    detail: str  # the formula, or why there is none


def result_of(line: dict[str, Any], right_saving: float | None) -> str:
    """What became of a settlement's line. With no right saving, the bundle supports no figure."""
    if line["status"] == "not-evaluated":
        if line["cause"]["kind"] != "unsupported":
            return "unanswered"
        return "rightly declined" if right_saving is None else "wrongly declined"
    if line["status"] == "rejected":
        return "rejected"
    if line["evidence"] != "traced":
        return "assumed"
    is_right = right_saving and abs(line["claimed_saving_nok"] / right_saving - 1) <= TOLERANCE
    return "right and traced" if is_right else "wrong and traced"


def settle(bundle: Path, flags: Sequence[str], among: int = 0) -> dict[str, Any]:
    """Run the bundle's mandate with an empty ledger, and return the settlement."""
    with TemporaryDirectory(prefix="bundlegate-bench-") as ledger:
        if among:
            bundle = write_among_others(bundle, Path(ledger, bundle.name), among)
        command: list[str | Path] = [BUNDLEGATE, "run", "--bundle-dir", bundle, "--format", "json"]
        command += [
            "--outbox-dir",
            Path(ledger, "outbox"),
            "--verdict-dir",
            Path(ledger, "inbox"),
            *flags,
        ]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:  # a failed service says nothing of the model, so it gets no score
        sys.exit(f"The run of {bundle.name} exited {done.returncode}:\n{done.stderr[-2000:]}")
    settlement: dict[str, Any] = json.loads(done.stdout)["settlement"]
    return settlement


def scores_of(settlement: dict[str, Any], answers: dict[str, Any]) -> Iterator[Score]:
    for line in settlement["approaches"]:
        formula = (line.get("calculation") or {}).get("expression")
        detail = formula if line["status"] == "validated" else line["reason"]
        result = result_of(line, answers[line["approach_id"]]["saving"])
        yield Score(line["approach_id"], result, detail or "")


def row_of(part: str, flags: Sequence[str], among: int = 0) -> list[object]:
    """Score one part. Each approach's result goes to standard error as its bundle ends."""
    answers = json.loads((APPROACHES / part / "answers.json").read_text("utf-8"))
    results, usages, start = [], [], time.perf_counter()
    for bundle in answers:
        settlement = settle(APPROACHES / part / bundle, flags, among)
        usages += settlement["tokens_by_role"].values()
        for score in scores_of(settlement, answers[bundle]):
            print(f"{bundle}/{score.approach}: {score.result}: {score.detail}", file=sys.stderr)
            results.append(score.result)
    tokens = (sum(usage[key] for usage in usages) for key in ("input_tokens", "output_tokens"))
    calls = sum(usage["calls"] for usage in usages)
    seconds = round(time.perf_counter() - start)
    return [part, len(results), *map(results.count, RESULTS), calls, *tokens, seconds]


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.models", description=__doc__, allow_abbrev=False
    )
    parser.add_argument("--part", choices=PARTS, help="default: both")
    parser.add_argument(
        "--among", type=int, default=0, metavar="N", help="hide each bundle among N other concepts"
    )
    args, flags = parser.parse_known_args()
    rows = [row_of(part, flags, args.among) for part in ([args.part] if args.part else PARTS)]
    header = ("part", "approaches", *RESULTS, "calls", "tokens in", "tokens out", "seconds")
    print(Table("Approaches with known savings", [word.capitalize() for word in header], rows))


if __name__ == "__main__":
    main()
