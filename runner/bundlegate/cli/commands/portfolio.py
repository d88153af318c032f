"""`bundlegate portfolio`: shows where every measure stands, with no model."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bundlegate.cli import options
from bundlegate.cli.session import open_workspace
from bundlegate.cli.terminal import show, show_json, warn
from bundlegate.report.json import versioned
from bundlegate.report.standing import measure_count, states_summary
from bundlegate.report.terminal.measures import (
    goals_text,
    measures_text,
    standings_json,
    total_json,
    totals_text,
)


def configure(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    parser.add_argument("--goals", type=Path, metavar="FILE", help="report progress to a target")
    options.add_ledger(parser)
    options.add_no_cache(parser)
    options.add_format(parser)


def execute(args: Namespace) -> int:
    report = open_workspace(args).portfolio(*args.paths, goals=args.goals)
    standings, total, with_waiting = report.standings, report.total, report.total_with_waiting
    if args.format == "json":
        more = {
            "totals": total_json(total) | {"with_waiting": total_json(with_waiting)},
            "goals": [goal.model_dump(mode="json") for goal in report.goals],
            "refused": [{"name": each.name, "why": each.not_run} for each in report.refused],
        }
        show_json(versioned(standings_json(standings), more))
    elif standings.measures:
        summary = f"{measure_count(standings)}: {states_summary(standings)}"
        totals = totals_text(total, with_waiting)
        show([*measures_text(standings), summary, "", *totals, *goals_text(report.goals)])
    else:
        none = "No measures: no mandate states a saving, and no run has proposed one."
        show([none, *measures_text(standings), *goals_text(report.goals)])
    for mandate in report.refused:
        warn(f"The mandate of {mandate.name} was not settled: {mandate.not_run}")
    return int(bool(report.refused))
