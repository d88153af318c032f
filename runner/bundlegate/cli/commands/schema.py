"""`bundlegate schema`: prints the JSON Schema of a file that people type."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from bundlegate.base.errors import UsageError
from bundlegate.base.writing import not_ours, write_text
from bundlegate.cli.terminal import show, warn
from bundlegate.formats.schemas import MADE_BY, TYPED_FILES, json_schema


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", choices=TYPED_FILES)
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="write NAME.schema.json there; all, with no name"
    )


def execute(args: Namespace) -> int:
    if not args.name and not args.out:
        raise UsageError(f"schema needs --out, or one of: {', '.join(TYPED_FILES)}")
    if not args.out:
        show([_text(args.name)])
        return 0
    paths = {n: args.out / f"{n}.schema.json" for n in ([args.name] if args.name else TYPED_FILES)}
    for path in paths.values():
        if path.exists() and MADE_BY.encode() not in path.read_bytes():
            raise not_ours(path)
    for name, path in paths.items():
        write_text(path, _text(name) + "\n")
        warn(f"Wrote {path}")
    return 0


def _text(name: str) -> str:
    return json.dumps(json_schema(name), indent=2)
