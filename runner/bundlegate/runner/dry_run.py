"""What a live run would contact and spend, worked out without contacting anything."""

from bundlegate.formats.announcement import UNANCHORED, DryRun
from bundlegate.runner.job import Job

PROFILE, MODEL, ENDPOINT = "local", "qwen3:4b", "http://127.0.0.1:11434/v1"
# Instructions, schema and reply, beside the context, in one call.
TOKENS_BESIDE_CONTEXT = 1_500
CALLS_PER_ROUND = 2


def dry_run(job: Job) -> DryRun:
    announcement = job.announce(contacts=(f"{MODEL} at {ENDPOINT}",))
    caps = job.caps
    calls = CALLS_PER_ROUND * len(job.mandate.agenda)
    expected = min(calls * (announcement.reads.tokens + TOKENS_BESIDE_CONTEXT), caps.max_tokens)
    status = (
        f"{job.project_id}: LIVE-DRY-RUN OK (profile={PROFILE}, models={MODEL},"
        f" max_rounds={caps.max_rounds}, max_tokens={caps.max_tokens}, top_k={caps.top_k})"
    )
    return DryRun(
        announcement=announcement,
        status=status if job.anchored else f"{status} {UNANCHORED}",
        expected_tokens=expected,
    )
