import shlex
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from bundlegate.base.errors import Refusal, UsageError, refusing_as
from bundlegate.base.json_file import read_json
from bundlegate.base.text import encodable
from bundlegate.base.writing import write_text
from bundlegate.cli import options
from bundlegate.cli.ledger import Folders
from bundlegate.cli.opening import open_for_run, read_dimension
from bundlegate.cli.runs.connecting import model_choice, open_models
from bundlegate.cli.runs.profiles import ModelChoice, caps_of
from bundlegate.cli.runs.reviewing import review_plan
from bundlegate.cli.runs.telling import announcer, exit_code_after, tell_unused_replies
from bundlegate.cli.terminal import show, show_json, warn
from bundlegate.cli.workspace import read_settings, timestamp
from bundlegate.compiler.load.discover import is_context_set
from bundlegate.formats.bundle import MANDATE, NUMBER_FILES
from bundlegate.formats.exploration import Exploration, ExploreConfig
from bundlegate.formats.mandate import Mandate
from bundlegate.reading.readable_bundle import ReadableBundle
from bundlegate.report.terminal.exploration import exploration_text
from bundlegate.runner.exploration.announcement import ROLES, undertaking
from bundlegate.runner.exploration.explorer import Explorer
from bundlegate.runner.outbox import Outbox


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("question", metavar="QUESTION")
    parser.add_argument(
        "--bundle-dir",
        type=Path,
        action="extend",
        nargs="+",
        required=True,
        metavar="FOLDER|ARTEFACT",
        help="one or more; none needs number files",
    )
    parser.add_argument("--explore-config", type=Path, metavar="FILE", help="limits, as JSON")
    parser.add_argument(
        "--plan-review", action="store_true", help="wait for `approve` or `revise <text>`"
    )
    parser.add_argument(
        "--out", type=Path, default=Path(MANDATE), metavar="FILE", help=f"default: {MANDATE}"
    )
    options.add_scripted_replies(parser)
    options.add_model(parser)
    options.add_caps(parser, "max_rounds", "max_tokens")
    options.add_outbox(parser)
    options.add_run_id(parser, "default: the first free explore-NNN")
    options.add_dimension(parser)
    options.add_format(parser)


def execute(args: Namespace) -> int:
    if not args.question.strip():
        raise UsageError("explore needs a question")
    choice = model_choice(args)
    with refusing_as("explore refused"):
        _check_out(args.out, args.bundle_dir, Folders(args.outbox_dir))
        shelves = _shelves(args)
        record = _explore(args, choice, shelves)
    if args.format == "json":
        show_json(record.model_dump(mode="json"))
    else:
        show(exploration_text(record))
    warn(f"Recorded in {Outbox(args.outbox_dir).path(record.run_id, 'exploration')}")
    if record.mandate:
        _write(args.out, record.mandate)
        warn(f"Wrote {args.out}. Read it, then: {_run_command(args, record.mandate, shelves)}")
    else:
        warn("No mandate was written")
    return exit_code_after([record.stop]) or (0 if record.mandate else Refusal.exit_code)


def _write(out: Path, mandate: Mandate) -> None:
    try:
        write_text(out, mandate.model_dump_json(indent=2, exclude_none=True) + "\n", replace=False)
    except OSError as error:
        raise Refusal(
            f"{out} was not written: {error.strerror}. The record holds the mandate as `mandate`"
        ) from None


def _check_out(out: Path, bundles: list[Path], ledger: Folders) -> None:
    if out.exists() or out.is_symlink():
        raise Refusal(f"{out} exists, and is never overwritten; choose another --out")
    if not (nearest := next(filter(Path.exists, out.absolute().parents))).is_dir():
        raise Refusal(f"{nearest} is not a folder; choose another --out")
    for folder in ledger:
        if out.resolve().is_relative_to(folder.resolve()):
            raise Refusal(f"{folder} holds only bundlegate's records; choose another --out")
    for bundle in bundles:
        if out.resolve().is_relative_to(bundle.resolve()) and out.name != MANDATE:
            raise Refusal(
                f"{out} would count as a file of the bundle {bundle};"
                f" call it {MANDATE}, or put it outside"
            )


def _shelves(args: Namespace) -> list[ReadableBundle]:
    if sets := list(filter(is_context_set, args.bundle_dir)):
        raise Refusal(f"{sets[0]} is a context set, which has its mandate; name its bundle")
    Folders(args.outbox_dir).refuse_as_content(args.bundle_dir)
    dimension = read_dimension(args.dimension_config)
    shelves = [
        ReadableBundle(open_for_run(p, allow_unanchored=True), dimension) for p in args.bundle_dir
    ]
    ids = [shelf.bundle_id for shelf in shelves]
    for shelf in shelves:
        shelf.check_dimension()
        if ids.count(shelf.bundle_id) > 1:
            raise Refusal(f"two of the bundles have the id '{shelf.bundle_id}'")
        if not shelf.concepts:
            raise Refusal(
                f"a model can reach no concept in {shelf.bundle_id}; see `bundlegate lint`"
            )
    return shelves


def _explore(args: Namespace, choice: ModelChoice, shelves: list[ReadableBundle]) -> Exploration:
    settings, outbox = read_settings(), Outbox(args.outbox_dir)
    config = ExploreConfig()
    if args.explore_config:
        config = read_json(args.explore_config, ExploreConfig).value
    caps = caps_of(
        settings,
        max_rounds=args.max_rounds or config.max_rounds,
        max_tokens=args.max_tokens or config.max_tokens,
    )
    models = open_models(choice, settings, caps.max_tokens, ROLES)
    Folders(args.outbox_dir).keep_out_of_bundles()
    question = encodable(args.question).strip()
    announcement = undertaking(question, shelves, models, caps, config.max_approaches)
    begun = partial(
        Exploration, started_at=timestamp(), mode=models.mode, announcement=announcement
    )
    record = outbox.start_exploration(args.run_id, lambda name: begun(run_id=name))
    announcer(args.format)(announcement)
    explorer = Explorer(record, shelves, models, outbox.write_exploration)
    record = explorer.explore(review_plan if args.plan_review else None)
    tell_unused_replies(models)
    return record


def _run_command(args: Namespace, mandate: Mandate, shelves: list[ReadableBundle]) -> str:
    routed = {approach.bundle_id for approach in mandate.approaches}
    words, is_anchored = ["bundlegate", "run", "--mandate", args.out], True
    for path, shelf in zip(args.bundle_dir, shelves, strict=True):
        if shelf.bundle_id in routed or not routed:
            words += ["--bundle-dir", path]
            is_anchored &= all(name in shelf.artefact.contents for name in NUMBER_FILES)
    for name in ("dimension_config", "profile", "base_url", "model"):
        if value := getattr(args, name):
            words += [options.flag_of(name), value]
    if args.outbox_dir != options.OUTBOX:
        words += ["--outbox-dir", args.outbox_dir]
    return shlex.join(map(str, words if is_anchored else [*words, "--allow-unanchored"]))
