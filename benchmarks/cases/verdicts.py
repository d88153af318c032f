"""`pending` and a run's retrieval, with an empty ledger and with a large one."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import BUNDLEGATE, Bench, Table
from tests.site.scripted import REPLIES
from tests.support import EXAMPLES

RECORDS = 10_000
MEASURES = 500
RUN = BUNDLEGATE, "run", "--bundle-dir", EXAMPLES / "veglys-fv-soer"


def tables(bench: Bench) -> Iterator[Table]:
    outbox, inbox, empty = _ledger(bench.scratch / "verdicts", MEASURES)
    distinct, _, _ = _ledger(bench.scratch / "distinct-measures", RECORDS)
    stated = *RUN, "--proposals-from-mandate", "--outbox-dir", bench.scratch / "verdict-runs"
    pending = BUNDLEGATE, "pending", "--outbox-dir"
    commands = {
        "`pending`, empty ledger": (*pending, empty, "--verdict-dir", empty / "none"),
        f"`pending`, {RECORDS} outcomes": (*pending, outbox, "--verdict-dir", empty),
        f"`pending`, {RECORDS} outcomes and as many verdicts": (
            (*pending, outbox, "--verdict-dir", inbox)
        ),
        f"`pending`, {RECORDS} outcomes of as many measures": (
            (*pending, distinct, "--verdict-dir", empty)
        ),
        f"`pending`, {RECORDS} measures that are held against their bundle": (
            (*pending, distinct, "--verdict-dir", empty, EXAMPLES / "veglys-fv-soer")
        ),
        "`run`, empty inbox": (*stated, "--verdict-dir", empty),
        f"`run`, {RECORDS} verdicts": (*stated, "--verdict-dir", inbox),
    }
    rows = [[name, *bench.time(*command)] for name, command in commands.items()]
    yield Table("The verdict loop", ["Command", "Seconds", "CPU seconds", "MB"], rows)


def _ledger(root: Path, measures: int) -> tuple[Path, Path, Path]:
    """Copies of a real outcome and verdict. They are spread over so many measures."""
    outbox, inbox, _ = folders = root / "outbox", root / "inbox", root / "empty"
    for folder in folders:
        folder.mkdir(parents=True)
    (root / "script.json").write_text(json.dumps(REPLIES))
    quiet = {"cwd": root, "check": True, "capture_output": True}
    subprocess.run([*RUN, "--scripted-replies", "script.json"], **quiet)
    outcome = json.loads((root / "ledger/outbox/run-001-led-trinn-1-outcome.json").read_text())
    answer = outcome["verdict_id"], "adjust", "--rate", "0.8", "--reason", "Ikke målt. " * 10
    subprocess.run([BUNDLEGATE, "verdict", *answer, "--by", "x"], **quiet)
    verdict = json.loads(next((root / "ledger/inbox").iterdir()).read_text())
    proposal = (root / "ledger/outbox/run-001-led-trinn-1-proposal.json").read_text()
    for number in range(RECORDS):
        identity = {"verdict_id": f"{number:016x}"}
        (outbox / f"run-{number}-led-proposal.json").write_text(proposal)
        codes = {
            "approach_id": f"led-{number % measures}",
            "affected_codes": ["ENERGI-VEGLYS-EL", f"C{number}"],
        }
        subject = outcome["subject"] | identity | codes
        for path, record in (
            (outbox / f"run-{number}-led-outcome.json", outcome | {"subject": subject}),
            (inbox / f"{number}.json", verdict | {"proposal": subject}),
        ):
            path.write_text(json.dumps(record | identity, indent=2))
    return folders
