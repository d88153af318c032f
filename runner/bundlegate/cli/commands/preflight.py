from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial

from bundlegate.base.errors import Refusal, ServiceFailure
from bundlegate.cli import options
from bundlegate.cli.runs.connecting import key_of, live_models, model_choice, outside_tools
from bundlegate.cli.runs.profiles import ModelChoice, profile_of
from bundlegate.cli.terminal import show, show_json
from bundlegate.cli.workspace import read_settings
from bundlegate.formats.profile import RUN_ROLES
from bundlegate.llm.budget import Budget
from bundlegate.report.terminal.text import Style, printable, styled
from bundlegate.runner.preflight import (
    Step,
    check_endpoint,
    check_outside,
    check_schema,
    check_tools,
    check_window,
)

MOST_TOKENS = 20_000
_OWN_STEPS = ("profile", "credential")  # if one of these fails, no service is at fault
_STEPS = (*_OWN_STEPS, "endpoint", "window", "schema", "tools")
_STYLES: dict[str, Style] = {"ok": "green", "warning": "yellow", "failed": "red", "skipped": "dim"}


def configure(parser: ArgumentParser) -> None:
    options.add_model(parser)
    options.add_mcp(parser)
    parser.add_argument("--free", action="store_true", help="stop before the steps that use tokens")
    options.add_format(parser)


def execute(args: Namespace) -> int:
    steps = []
    for step in _until_failure(_steps(model_choice(args), args.free)):
        steps.append(step)
        if args.format == "text":
            status = styled(f"{step.status:<7}", _STYLES[step.status])
            show([f"{step.name:<10}  {status}  {printable(step.detail)}"])
    failed = [step.name for step in steps if step.status == "failed"]
    if args.format == "json":
        show_json({"format": 1, "passed": not failed, "steps": [s._asdict() for s in steps]})
    if not failed:
        return 0
    return Refusal.exit_code if failed[0] in _OWN_STEPS else ServiceFailure.exit_code


def _until_failure(steps: Iterator[Step]) -> Iterator[Step]:
    seen, why = set(), "it uses tokens"
    for step in steps:
        seen.add(step.name)
        yield step
        if step.status == "failed":
            why = f"the {step.name} step failed"
            break
    yield from (Step(name, "skipped", why) for name in _STEPS if name not in seen)


def _steps(choice: ModelChoice, free: bool) -> Iterator[Step]:
    name = "profile"
    try:
        profile = profile_of(choice, read_settings())
        yield Step(name, "ok", f"{profile.name}: {'; '.join(profile.contacts())}")
        name = "credential"
        key_of(profile)
        outside = outside_tools(choice.mcp_config)
    except Refusal as refusal:
        yield Step(name, "failed", str(refusal))
        return
    how = {"none": "none is needed", "key": f"{profile.api_key_env} is set", "entra": "from Entra"}
    yield Step(name, "ok", how[profile.auth])
    models = live_models(profile, Budget(MOST_TOKENS))
    yield models.run(lambda: check_endpoint(models, profile.model_names()))
    yield check_window(models)
    if outside:
        yield models.run(lambda: check_outside(outside))
    if free:
        return
    for role in {profile.model_of(role): role for role in RUN_ROLES}.values():
        yield models.run(partial(check_schema, models, role))
    yield models.run(lambda: check_tools(models))
