import gc
from argparse import ArgumentParser, Namespace
from pathlib import Path

from bundlegate.authoring.prices.sources import baseline_bytes, derive_from_path, with_choices_of
from bundlegate.base.errors import Refusal, refusing_as
from bundlegate.base.json_file import InvalidJson, read_json
from bundlegate.base.writing import atomic_file
from bundlegate.cli import options
from bundlegate.cli.authoring.sheet_options import add_sheet_options, sheet_request, text
from bundlegate.cli.terminal import progress, show, show_json
from bundlegate.formats.bundle import BASELINE
from bundlegate.formats.costs import Baseline
from bundlegate.report.terminal.derivation import derivation_json, derivation_text
from bundlegate.report.terminal.text import printable


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", type=Path, metavar="SOURCE", help="a CSV, XLSX or markdown file, or a bundle"
    )
    parser.add_argument("--project-id", type=text, required=True, metavar="ID")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help=f"default: {BASELINE}, in SOURCE if that is a bundle and otherwise here",
    )
    parser.add_argument(
        "--replace",
        action="store_true",
        help="replace an earlier baseline, keeping its saving ceiling and its lines' dimensions",
    )
    add_sheet_options(parser)
    options.add_format(parser)


def execute(args: Namespace) -> int:
    gc.set_threshold(10_000_000)  # a sheet is millions of cells and no cycles
    out = args.out or (args.source if args.source.is_dir() else Path())
    if out.is_dir():
        out /= BASELINE
    with refusing_as("baseline refused"):
        with progress(f"Reading {args.source}"):
            derivation = derive_from_path(args.source, args.project_id, sheet_request(args))
        changed = _write(derivation.baseline, out, args.replace)
    if args.format == "json":
        show_json(
            {"format": 1, "path": out.as_posix(), "changed": changed} | derivation_json(derivation)
        )
    else:
        outcome = f"Wrote {out}" if changed else f"{out} is up to date"
        show([*derivation_text(derivation), printable(outcome)])
    return 0


def _write(baseline: Baseline, out: Path, replace: bool) -> bool:
    if out.exists():
        try:
            earlier = read_json(out, Baseline).value
        except InvalidJson:
            raise Refusal(
                f"{out} is not a cost baseline; move it, or choose another --out"
            ) from None
        baseline = with_choices_of(earlier, baseline)
        if baseline == earlier:
            return False
        if not replace:
            raise Refusal(f"{out} holds another baseline; pass --replace, or choose another --out")
    with atomic_file(out) as file:
        file.write(baseline_bytes(baseline))
    return True
