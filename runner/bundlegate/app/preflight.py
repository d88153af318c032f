"""Checks that a model profile works, one step at a time and the cheapest first."""

from collections.abc import Iterator
from functools import partial

from bundlegate.app.models import key_of, live_models, open_mcp_tools
from bundlegate.app.profiles import ModelChoice, profile_of
from bundlegate.app.workspace import Workspace
from bundlegate.base.blocking import run_blocking
from bundlegate.base.errors import Refusal
from bundlegate.formats.profile import RUN_ROLES
from bundlegate.llm.budget import Budget
from bundlegate.runner.preflight import (
    Step,
    check_endpoint,
    check_mcp,
    check_schema,
    check_tools,
    check_window,
)

MOST_TOKENS = 20_000
OWN_STEPS = ("profile", "credential")  # if one of these fails, no service is at fault
_STEPS = (*OWN_STEPS, "endpoint", "window", "schema", "tools")


def preflight(workspace: Workspace, choice: ModelChoice, free: bool) -> Iterator[Step]:
    """Yield each step as it ends. With `free`, stop before those that use tokens."""
    seen, why = set(), "it uses tokens"
    for step in _steps(workspace, choice, free):
        seen.add(step.name)
        yield step
        if step.status == "failed":
            why = f"the {step.name} step failed"
            break
    yield from (Step(name, "skipped", why) for name in _STEPS if name not in seen)


def _steps(workspace: Workspace, choice: ModelChoice, free: bool) -> Iterator[Step]:
    name = "profile"
    try:
        profile = profile_of(workspace, choice)
        yield Step(name, "ok", f"{profile.name}: {'; '.join(profile.contacts())}")
        name = "credential"
        key_of(workspace, profile)
        mcp_tools = open_mcp_tools(workspace, choice)
    except Refusal as refusal:
        yield Step(name, "failed", str(refusal))
        return
    how = {"none": "none is needed", "key": f"{profile.api_key_env} is set", "entra": "from Entra"}
    yield Step(name, "ok", how[profile.auth])
    models = run_blocking(live_models(workspace, profile, Budget(MOST_TOKENS)))
    yield models.run(lambda: check_endpoint(models, profile.model_names()))
    yield check_window(models)
    if mcp_tools:
        yield models.run(lambda: check_mcp(mcp_tools))
    if free:
        return
    for role in {profile.model_of(role): role for role in RUN_ROLES}.values():
        yield models.run(partial(check_schema, models, role))
    yield models.run(lambda: check_tools(models))
