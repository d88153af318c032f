"""One request is paid for once, however many workflows, jobs and tries hear of it.

A claim is a record, and of two records with one name the ledger keeps the first.
"""

from secrets import token_hex

from bundlegate.cli.ci.step import Step, variable
from bundlegate.formats.json_file import read_json
from bundlegate.formats.request import Claim
from bundlegate.formats.writing import write_text


def lost_claim(step: Step, request_id: str) -> Claim | None:
    """Claims this job's share of a request. Returns the claim that was there first, if any.

    The request belongs to one workflow run for good, and each shard to one job in each try of that
    run. GitHub starts another try only when the last has ended, so no claim has to be given back.
    """
    stage, shard = step.inputs.stage, step.inputs.shard or 1
    if stage == "merge":
        return None
    wanted = {request_id: "one job" if stage == "all" else "shards"}
    if stage != "plan":
        wanted[f"{request_id}-shard{shard}-try{variable('GITHUB_RUN_ATTEMPT')}"] = token_hex(8)
    for name, holder in wanted.items():
        path = step.ledger.claim(name)
        ours = Claim(workflow_run=variable("GITHUB_RUN_ID"), holder=holder)
        if not path.exists():
            write_text(path, ours.to_json())
            step.ledger.push(f"Claim {name}")
        if (standing := read_json(path, Claim).value) != ours:
            return standing
    return None
