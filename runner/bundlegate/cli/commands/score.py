from argparse import ArgumentParser, Namespace
from pathlib import Path

from bundlegate.base.errors import Refusal, refusing_as
from bundlegate.cli import options
from bundlegate.cli.opening import read_dimension
from bundlegate.cli.runs.connecting import model_choice, open_models
from bundlegate.cli.runs.ordering import order_of
from bundlegate.cli.runs.profiles import ModelChoice, caps_of
from bundlegate.cli.runs.scoring import key_in, record_score
from bundlegate.cli.runs.telling import announcer, exit_code_after, tell_unused_replies
from bundlegate.cli.terminal import show, show_json, warn
from bundlegate.cli.workspace import read_settings
from bundlegate.formats.answer_key import AnswerKey
from bundlegate.formats.bundle import ANSWER_KEY
from bundlegate.formats.settings import Settings
from bundlegate.report.terminal.score import retrieval_text, score_text
from bundlegate.runner.job import Job
from bundlegate.runner.outbox import Outbox
from bundlegate.runner.scoring.marking import run_to_score
from bundlegate.runner.scoring.questions import ROLES
from bundlegate.runner.scoring.retrieval import retrieval_of


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--context", type=Path, required=True, metavar="SET")
    parser.add_argument(
        "--bundle-dir", type=Path, metavar="FOLDER", help="where the set's bundle is"
    )
    parser.add_argument(
        "--retrieval-only",
        action="store_true",
        help="with no run and no model, say whether search finds the required concepts",
    )
    options.add_run_id(parser, "default: the set's latest run")
    options.add_outbox(parser)
    options.add_scripted_replies(parser)
    options.add_model(parser)
    options.add_caps(parser, "max_tokens")
    options.add_dimension(parser)
    parser.add_argument("--strict", action="store_true", help="exit 1 on anything but full marks")
    options.add_format(parser)


def execute(args: Namespace) -> int:
    if args.retrieval_only:
        options.refuse_flags(args, "--retrieval-only", *ModelChoice._fields, "run_id", "max_tokens")
    choice = model_choice(args)
    with refusing_as("score refused"):
        settings = read_settings()
        order = order_of(args.bundle_dir, context=args.context, allow_unanchored=True)
        caps = caps_of(settings, max_tokens=args.max_tokens)
        job = order.job(caps, read_dimension(args.dimension_config))
        if not (key := key_in(args.context)):
            raise Refusal(f"{args.context} has no {ANSWER_KEY} with anything to score")
        if args.retrieval_only:
            return _search(job, key, args)
        return _score(job, key, choice, settings, args)


def _search(job: Job, key: AnswerKey, args: Namespace) -> int:
    if not key.must_cite:
        raise Refusal(f"{ANSWER_KEY} requires no concept, so there is nothing to search for")
    retrieval = retrieval_of(job, key)
    if args.format == "json":
        show_json(retrieval.model_dump(mode="json"))
    else:
        show(retrieval_text(retrieval))
    return int(args.strict and retrieval.found < retrieval.required)


def _score(
    job: Job, key: AnswerKey, choice: ModelChoice, settings: Settings, args: Namespace
) -> int:
    outbox = Outbox(args.outbox_dir)
    run = run_to_score(job, outbox, args.run_id)
    models = open_models(choice, settings, job.caps.max_tokens, ROLES) if key.unanswerable else None
    announce = announcer(args.format)
    score = record_score(run, job, key, models, outbox, announce)
    if args.format == "json":
        show_json(score.model_dump(mode="json"))
    else:
        show(score_text(score))
    tell_unused_replies(models)
    warn(f"Recorded in {outbox.path(score.run_id, 'score')}")
    return exit_code_after([score.stopped]) or int(args.strict and not score.marks.is_full)
