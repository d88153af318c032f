"""`bundlegate preflight`: checks that a model profile works."""

from argparse import ArgumentParser, Namespace

from bundlegate.app.preflight import OWN_STEPS, preflight
from bundlegate.base.errors import Refusal, ServiceFailure
from bundlegate.cli import options
from bundlegate.cli.session import model_choice, open_workspace
from bundlegate.cli.terminal import show, show_json
from bundlegate.report.json import versioned
from bundlegate.report.terminal.text import Style, printable, styled

_STYLES: dict[str, Style] = {"ok": "green", "warning": "yellow", "failed": "red", "skipped": "dim"}


def configure(parser: ArgumentParser) -> None:
    options.add_model(parser)
    options.add_mcp(parser)
    parser.add_argument("--free", action="store_true", help="stop before the steps that use tokens")
    options.add_format(parser)


def execute(args: Namespace) -> int:
    steps = []
    for step in preflight(open_workspace(args), model_choice(args), args.free):
        steps.append(step)
        if args.format == "text":
            status = styled(f"{step.status:<7}", _STYLES[step.status])
            show([f"{step.name:<10}  {status}  {printable(step.detail)}"])
    failed = [step.name for step in steps if step.status == "failed"]
    if args.format == "json":
        show_json(versioned({"passed": not failed, "steps": [s._asdict() for s in steps]}))
    if not failed:
        return 0
    return Refusal.exit_code if failed[0] in OWN_STEPS else ServiceFailure.exit_code
