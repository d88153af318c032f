"""Makes sure that a request is paid for once, however many workflows and jobs receive it.

The request belongs to one workflow run for good, and each shard to one job in each try of that run.
GitHub starts another try only when the last has ended, so no claim has to be given back.
"""

from secrets import token_hex

from bundlegate.base.json_file import read_json
from bundlegate.base.writing import write_text
from bundlegate.formats.request import RequestClaim
from bundlegate.git.ledger_branch import LedgerBranch
from bundlegate.github.flow.step import Step


def lost_claim(step: Step, request_id: str) -> RequestClaim | None:
    """Claim this job's share of a request. Return the claim that was there first, if any.

    A call by hand may name no workflow run or no try. It then goes on with what is unfinished.
    """
    stage, shard = step.inputs.stage, step.inputs.shard or 1
    environment = step.checkout.environment
    run, attempt = environment.get("GITHUB_RUN_ID"), environment.get("GITHUB_RUN_ATTEMPT")
    if stage == "merge" or not run:
        return None
    on_request = RequestClaim(workflow_run=run, holder="one job" if stage == "all" else "shards")
    if rival := _rival(step.ledger, request_id, on_request):
        return rival
    if stage == "plan" or not attempt:
        return None
    on_shard = RequestClaim(workflow_run=run, holder=token_hex(8))
    return _rival(step.ledger, f"{request_id}-shard{shard}-try{attempt}", on_shard)


def _rival(ledger: LedgerBranch, name: str, ours: RequestClaim) -> RequestClaim | None:
    """Record our claim, and return another job's if that reached the ledger first."""
    path = ledger.claim(name)
    if not path.exists():
        write_text(path, ours.to_json())
        ledger.push(f"Claim {name}")
    recorded = read_json(path, RequestClaim).value
    return None if recorded == ours else recorded
