"""What a live run would contact and spend, worked out without contacting anything."""

from collections.abc import Sequence

from bundlegate.formats.announcement import UNANCHORED, DryRun
from bundlegate.formats.mandate import Approach
from bundlegate.formats.mcp_config import McpServer
from bundlegate.formats.profile import Profile
from bundlegate.llm.tokens import likely_tokens, window_of
from bundlegate.runner.job import Job
from bundlegate.runner.prompt_builder import PromptBuilder

REPLY_TOKENS = 400  # a proposal; reasoning, where a model does any, comes on top
# A model that explores is expected to search, read twice, and say that it is done.
TOOL_CALLS, RESULT_TOKENS = 4, 1_000


def dry_run(job: Job, profile: Profile, servers: Sequence[McpServer] = ()) -> DryRun:
    window, caps = window_of(profile), job.caps
    if profile.ask_for_window and not profile.context_window:
        window = window._replace(source="assumed until the server is asked")
    prompts = PromptBuilder.of(job, profile, window)
    status = (
        f"{job.project_id}: LIVE-DRY-RUN OK (profile={profile.name},"
        f" models={'+'.join(profile.model_names())},"
        f" max_rounds={caps.max_rounds}, max_tokens={caps.max_tokens}, top_k={caps.top_k})"
    )
    return DryRun(
        announcement=prompts.announce(servers),
        status=status if job.anchored else f"{status} {UNANCHORED}",
        expected_tokens=sum(_one_round(prompts, a, bool(servers)) for a in job.mandate.agenda),
    )


def _one_round(prompts: PromptBuilder, approach: Approach, has_mcp_tools: bool) -> int:
    call = likely_tokens(prompts.first_request(approach))
    explores = has_mcp_tools or not prompts.whole or prompts.needs_more_lines(approach)
    if not explores:
        return 2 * call + REPLY_TOKENS
    return (TOOL_CALLS + 2) * (call + RESULT_TOKENS) + REPLY_TOKENS
