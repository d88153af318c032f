"""`bundlegate portfolio`: shows where every measure stands and what to fund, with no model."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bundlegate.base.phrases import join_names
from bundlegate.cli import options
from bundlegate.cli.session import open_workspace
from bundlegate.cli.terminal import show, show_json, warn
from bundlegate.report.json import versioned
from bundlegate.report.standing import measure_count, states_summary
from bundlegate.report.terminal.funding import (
    funding_text,
    portfolio_json,
    unfunded_notes,
    unfunded_text,
)
from bundlegate.report.terminal.measure_table import measure_table
from bundlegate.report.terminal.measures import (
    goals_text,
    measures_text,
    totals_text,
)


def configure(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    add = parser.add_argument
    add("--budget", metavar="AMOUNT", help="the most to invest, such as 9000000 or '9 mill'")
    add("--currency", metavar="LABEL", help="which to choose in, if the projects have several")
    add("--include-unreviewed", action="store_true", help="also choose among waiting measures")
    add("--out", type=Path, metavar="FILE.xlsx", help="also write the table as a workbook")
    add("--goals", type=Path, metavar="FILE", help="report progress to a target")
    options.add_ledger(parser)
    options.add_no_cache(parser)
    options.add_verbose(parser, "add ids, the experts' words and the figures of what is not funded")
    options.add_format(parser)


def execute(args: Namespace) -> int:
    report = open_workspace(args).portfolio(
        *args.paths,
        goals=args.goals,
        budget=args.budget,
        currency=args.currency,
        include_unreviewed=args.include_unreviewed,
        out=args.out,
    )
    standings, plan, total, with_waiting, _ = report
    if args.format == "json":
        more = {
            "goals": [goal.model_dump(mode="json") for goal in report.goals],
            "refused": [{"name": each.name, "why": each.not_run} for each in report.refused],
        }
        show_json(versioned(portfolio_json(standings, plan, total, with_waiting), more))
    elif standings.measures:
        totals = [*totals_text(total, with_waiting), *goals_text(report.goals, args.verbose), ""]
        if args.verbose:
            summary = f"{measure_count(standings)}: {states_summary(standings)}"
            above = [*measures_text(standings), summary, "", *totals, *unfunded_text(plan)]
        else:
            above = [*measure_table(standings, notes=unfunded_notes(plan)), "", *totals]
        show([*above, *funding_text(plan)])  # the answer last, where the screen stops
    else:
        none = "No measures: no mandate states a saving, and no run has proposed one."
        if report.refused:
            names = join_names(mandate.name for mandate in report.refused)
            none = f"No measures can be shown until {names} can be settled. Run `bundlegate lint`."
        show([none, *measures_text(standings), *goals_text(report.goals)])
    if args.out:
        warn(f"Wrote {args.out}")
    for mandate in report.refused:
        warn(f"The mandate of {mandate.name} was not settled: {mandate.not_run}")
    return int(bool(report.refused))
