"""`bundlegate init`: writes a new bundle and its mandate, or adds to one."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import get_args

from bundlegate.app.init import InitRequest, init
from bundlegate.authoring.prices.sheet_options import SheetOptions
from bundlegate.authoring.scaffold import questions
from bundlegate.authoring.scaffold.language import Language
from bundlegate.authoring.scaffold.questions import PAGE_OF
from bundlegate.authoring.scaffold.typed_measure import SAVING, TypedMeasure
from bundlegate.base.errors import UsageError, refusing_as
from bundlegate.cli import interview, options
from bundlegate.cli.session import open_workspace
from bundlegate.cli.sheet_options import add_sheet_options, sheet_request, text
from bundlegate.cli.terminal import show, show_json
from bundlegate.formats.ingestion import has_conflicts
from bundlegate.github.repository_setup import ActionOrigin, draft_setup
from bundlegate.report.terminal.scaffold import init_json, init_text

# Each option with the mandate's key that it sets, its metavar and its help.
_MEASURE_OPTIONS = {
    "--codes": ("affected_codes", "CODE,…", "the cost lines that it affects"),
    "--calculation": ("calculation", "FORMULA", "such as '200 * 60 W * 2500 h * 1.10 kr/kWh'"),
    "--saving": (
        SAVING,
        "AMOUNT",
        "what it is claimed to save (default: the calculation's result)",
    ),
    "--citations": (
        "citations",
        "FILE,…",
        "where its figures stand (default: they are looked for)",
    ),
    "--investment": ("investment", "AMOUNT", "an amount or a calculation"),
    "--grant": ("grant", "AMOUNT", "the part of the investment that others pay"),
    "--added-cost": ("added_cost", "AMOUNT", "what it costs to run, a year"),
    "--lifetime": ("lifetime_years", "YEARS", "how long it goes on saving"),
    "--recurs": ("recurs", "yearly|once", "how often the saving comes"),
    "--measure-type": ("measure_type", "TYPE", "its kind, such as led-retrofit"),
    "--requires": ("requires", "MEASURE,…", "the measures that must be done first"),
    "--excludes": ("excludes", "MEASURE,…", "its alternatives"),
    "--combines-with": ("combines_with", "MEASURE,…", "measures on its lines that add up with it"),
}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a new folder, or one that init has started")
    add("--project-id", type=text, metavar="ID")
    add("--prices", type=Path, metavar="SHEET", help="a CSV, XLSX or markdown file")
    add("--docs", type=Path, action="append", default=[], metavar="FOLDER", help="to ingest")
    add("--template", type=Path, metavar="FOLDER", help="a discipline's concepts, to copy in")
    add("--github", action="store_true", help="add the workflow and the pre-commit hook")
    add(
        "--github-source",
        type=_action_origin,
        metavar="OWNER/NAME@COMMIT",
        help="where they take bundlegate from (default: where it was installed from)",
    )
    add("--no-input", action="store_true", help="ask nothing, even on a terminal")
    options.add_format(parser)
    add = parser.add_argument_group("measures").add_argument
    add("--measures", type=Path, metavar="SHEET", help="a CSV or XLSX file with one to a row")
    add("--measure", type=text, metavar="NAME", help="a measure to add, or to change")
    for flag, (key, metavar, about) in _MEASURE_OPTIONS.items():
        add(flag, dest=key, metavar=metavar, help=about)
    add("--ceiling", metavar="SHARE", help="the most of a cost line that may be saved, such as 0.5")
    add = parser.add_argument_group("answers").add_argument
    add("--objective", type=text, metavar="TEXT", help="what runs should achieve")
    add("--language", choices=get_args(Language), help="of what init writes (default: yours)")
    add("--approach", action="append", default=[], metavar="'WHAT: WHY'", help="may be repeated")
    add("--dimension", type=text, metavar="all|NAME=PREFIX,…", help=questions.DIMENSION.text)
    for question in PAGE_OF:
        add(f"--{question.flag}", dest=question.flag, type=text, metavar="TEXT", help=question.text)
    add_sheet_options(parser)


def execute(args: Namespace) -> int:
    asks = interview.is_possible() and not args.no_input
    request = _request(args)
    price_options = request.sheet_options
    if args.measures:  # which has a decimal mark too
        price_options = price_options._replace(decimal_mark=None)
    if price_options != SheetOptions() and not (args.prices or asks):
        raise UsageError("the options for reading a price sheet need --prices")
    if args.github_source and not args.github:
        raise UsageError("--github-source needs --github")
    with refusing_as("init stopped, and nothing was written"):
        drafts, notes = [], list[str]()
        if args.github:
            repository, notes = draft_setup(Path(), args.folder, args.github_source)
            drafts.append(repository)
        interviewer = interview.TerminalInterviewer() if asks else None
        report = init(open_workspace(args), request, interviewer, drafts)
    report.notes += notes
    if args.format == "json":
        show_json(init_json(report))
    else:
        show(init_text(report))
    return 1 if has_conflicts(report.ingested) else 0


def _request(args: Namespace) -> InitRequest:
    given = {key: getattr(args, key) for key, _, _ in _MEASURE_OPTIONS.values()}
    texts = {key: value.strip() for key, value in given.items() if value is not None}
    if texts and not args.measure:
        flag = next(flag for flag, (key, _, _) in _MEASURE_OPTIONS.items() if key in texts)
        raise UsageError(f"{flag} and --measure go together")
    return InitRequest(
        folder=args.folder,
        project_id=args.project_id,
        language=args.language,
        objective=args.objective,
        template=args.template,
        prices=args.prices,
        sheet_options=sheet_request(args),
        ceiling=args.ceiling,
        documents=args.docs,
        answers={it: words for it in PAGE_OF if (words := getattr(args, it.flag))},
        measure=TypedMeasure(args.measure, texts) if args.measure else None,
        measure_sheet=args.measures,
        approaches=args.approach,
        dimension=args.dimension,
    )


def _action_origin(typed: str) -> ActionOrigin:
    if not (match := re.fullmatch(r"([\w.-]+/[\w.-]+)@([\w./-]+)", typed)):
        raise ArgumentTypeError(f"'{typed}' is not OWNER/NAME@COMMIT")
    return ActionOrigin(*match.groups())
