"""`bundlegate explain`: prints what a rule finds, and why."""

from argparse import ArgumentParser, Namespace

from bundlegate.base.errors import UsageError
from bundlegate.base.phrases import did_you_mean
from bundlegate.cli.terminal import show
from bundlegate.compiler import explanations
from bundlegate.compiler.rules.catalogue import LEVELS


def configure(parser: ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("rule", nargs="?", metavar="RULE", help="default: list the rules")
    choice.add_argument("--all", action="store_true", help="print the whole rule reference")


def execute(args: Namespace) -> int:
    if args.all:
        show(explanations.reference().splitlines())
    elif args.rule is None:
        width = max(map(len, LEVELS))
        show(f"{rule:<{width}}  {explanations.summary(rule)}" for rule in LEVELS)
    elif args.rule in LEVELS:
        show(explanations.page(args.rule).splitlines())
    else:
        hint = did_you_mean(args.rule, LEVELS) or " `bundlegate explain` lists them."
        raise UsageError(f"unknown rule '{args.rule}'.{hint}")
    return 0
