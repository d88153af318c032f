"""`bundlegate init`: writes a new bundle and its mandate."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from bundlegate.authoring.draft import Draft
from bundlegate.authoring.ingest.documents import ingest_documents
from bundlegate.authoring.prices.sheet_options import SheetOptions
from bundlegate.authoring.prices.sources import derive_from_path
from bundlegate.authoring.scaffold import questions
from bundlegate.authoring.scaffold.bundle import Scaffold, project_id_of, split_list
from bundlegate.authoring.scaffold.questions import IN_WORDS
from bundlegate.authoring.scaffold.template import copy_template
from bundlegate.base.errors import Refusal, UsageError, refusing_as
from bundlegate.cli import interview, options
from bundlegate.cli.session import open_workspace
from bundlegate.cli.sheet_options import add_sheet_options, sheet_request, text
from bundlegate.cli.terminal import show, show_json, warn
from bundlegate.compiler.edits import apply
from bundlegate.formats.ingestion import has_conflicts
from bundlegate.github.repository_setup import ActionOrigin, draft_setup
from bundlegate.report.terminal.derivation import account, outcome
from bundlegate.report.terminal.scaffold import Started, started_json, started_text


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
    add = parser.add_argument_group("answers").add_argument
    add("--measure", type=text, metavar="TEXT", help="the one projected measure")
    add("--codes", type=split_list, metavar="CODE,…", help="the cost lines that it affects")
    add("--saving", metavar="AMOUNT", help="what it is claimed to save")
    add("--approach", action="append", default=[], metavar="'WHAT: WHY'", help="may be repeated")
    add("--dimension", type=text, metavar="all|NAME=PREFIX,…", help=questions.DIMENSION.text)
    for question in IN_WORDS:
        add(f"--{question.flag}", dest=question.flag, type=text, metavar="TEXT", help=question.text)
    add_sheet_options(parser)


def execute(args: Namespace) -> int:
    asks = interview.is_possible() and not args.no_input
    if 0 < [args.measure, args.codes, args.saving].count(None) < 3:
        raise UsageError("--measure, --codes and --saving go together")
    if sheet_request(args) != SheetOptions() and not (args.prices or asks):
        raise UsageError("the options for reading a price sheet need --prices")
    if args.github_source and not args.github:
        raise UsageError("--github-source needs --github")
    drafts = [Draft(args.folder)]  # one for each folder that is written to
    notes: list[str] = []
    with refusing_as("init stopped, and nothing was written"):
        if args.github:
            repository, notes = draft_setup(Path(), args.folder, args.github_source)
            drafts.append(repository)
        started = _draft_bundle(drafts[0], args, asks)
        apply(args.folder, [edit for draft in drafts for edit in draft.edits()])
    started.notes += notes
    started.files = [(draft.root / path).as_posix() for draft in drafts for path in draft.changes]
    if args.format == "json":
        show_json(started_json(started))
    else:
        show(started_text(started))
    return 1 if has_conflicts(started.ingested) else 0


def _draft_bundle(draft: Draft, args: Namespace, asks: bool) -> Started:
    workspace = open_workspace(args)
    scaffold = Scaffold(draft, _project_id(draft, args.project_id, asks))
    scaffold.start()
    started = Started(args.folder)

    def read_prices(sheet: Path, request: SheetOptions) -> None:
        with workspace.step(f"Reading {sheet}"):
            derivation = derive_from_path(sheet, scaffold.project_id, request)
        scaffold.set_baseline(derivation.baseline)
        started.derivation = derivation
        if asks:
            warn("\n".join([*account(derivation), outcome(derivation.baseline)]))

    # All that can be refused comes before the questions, so that no typed answer is lost.
    if args.template:
        origin = _from_repository_root(args.template)
        started.notes += copy_template(draft, args.template, origin)
    scaffold.add_placeholders()
    if args.prices:
        read_prices(args.prices, sheet_request(args))
    _take_answers(scaffold, args)
    if args.docs:
        started.ingested = ingest_documents(draft, args.docs, workspace.timestamp(), workspace.step)
    if asks:
        interview.conduct(scaffold, read_prices, sheet_request(args))
    started.open_questions = scaffold.list_open_questions()
    return started


def _project_id(draft: Draft, given: str | None, asks: bool) -> str:
    known = project_id_of(draft)
    if known and given and known != given:
        raise Refusal(f"{draft.root} is the project '{known}', not '{given}'")
    project_id = known or given or (asks and interview.ask_project_id())
    if not project_id:
        raise UsageError("init needs --project-id")
    return project_id


def _take_answers(scaffold: Scaffold, args: Namespace) -> None:
    for question in IN_WORDS:
        if words := getattr(args, question.flag):
            scaffold.answer(question, words)
    if args.measure:
        scaffold.set_measure(args.measure, args.codes, args.saving)
    for approach in args.approach:
        scaffold.add_approach(approach)
    if args.dimension:
        scaffold.set_dimension(args.dimension)


def _from_repository_root(template: Path) -> str:
    root, folder = Path.cwd().resolve(), template.resolve()
    if not folder.is_relative_to(root):
        raise Refusal(f"{template} is outside this repository, where lint cannot see it change")
    return folder.relative_to(root).as_posix()


def _action_origin(typed: str) -> ActionOrigin:
    if not (match := re.fullmatch(r"([\w.-]+/[\w.-]+)@([\w./-]+)", typed)):
        raise ArgumentTypeError(f"'{typed}' is not OWNER/NAME@COMMIT")
    return ActionOrigin(*match.groups())
