"""Twenty replies of a real model that is too small to do the sums, on Ollama.

Source `.ci/tools/ollama.sh` first. It takes several minutes on one thread.
"""

import json
import subprocess
from collections.abc import Iterator

from benchmarks.bench import BUNDLEGATE, Bench, Table, Unavailable
from tests.models.ollama import MODEL, installed, ollama
from tests.support import EXAMPLES

REPLIES = 20
RIGHT_SAVING = 30_000
SETTINGS = "[profiles.local]\nmax_output_tokens = 1000\nparameters = {temperature = 0.7}\n"


def tables(bench: Bench) -> Iterator[Table]:
    if not installed():
        raise Unavailable("Ollama is not installed; source .ci/tools/ollama.sh")
    bundle, home = EXAMPLES / "bygg-energi-mikro", bench.scratch / "small-model"
    mandate = json.loads((bundle / "mandate.json").read_text())
    mandate |= {"allow_own_proposals": False, "approaches": mandate["approaches"][:1]}
    home.mkdir()
    (home / "mandate.json").write_text(json.dumps(mandate))
    (home / "bundlegate.toml").write_text(SETTINGS)
    replies: list[str] = []
    with ollama(home, window=4096) as url:
        command = [BUNDLEGATE, "run", "--bundle-dir", bundle, "--mandate", "mandate.json"]
        command += ["--max-rounds", "1", "--base-url", url, "--model", MODEL, "--format", "json"]
        while len(replies) < REPLIES:
            done = subprocess.run(command, cwd=home, capture_output=True, check=True)
            replies += _fates(json.loads(done.stdout))
    kinds = ("unparsable", "declined", "rejected", "assumed", "traced, right", "traced, wrong")
    rows = [[replies[:REPLIES].count(kind) for kind in kinds]]
    yield Table(
        f"{REPLIES} proposer replies of SmolLM2-135M", [k.capitalize() for k in kinds], rows
    )


def _fates(run: dict) -> list[str]:
    """What became of each of the proposer's replies at the validator, before any checker."""
    fates = ["unparsable" for failure in run["parse_failures"] if failure["role"] == "proposer"]
    [line] = run["settlement"]["approaches"]
    attempts = (run["outcomes"][0] if run["outcomes"] else line["work"])["attempts"]
    if not attempts:
        if line["unfinished"] and not fates:
            raise RuntimeError(line["reason"])
        return fates if line["unfinished"] else [*fates, "declined"]
    evidence, proposal = attempts[0]["judgement"]["evidence"], attempts[0]["proposal"]
    if evidence == "traced":
        is_right = abs(proposal["claimed_saving_nok"] - RIGHT_SAVING) <= RIGHT_SAVING / 100
        evidence += ", right" if is_right else ", wrong"
    return [*fates, evidence or "rejected"]
