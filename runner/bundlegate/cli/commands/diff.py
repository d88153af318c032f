from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from bundlegate.cli import options
from bundlegate.cli.changes.comparing import (
    WORKING_TREE,
    artefact_version,
    revision_version,
    settle_stated,
)
from bundlegate.cli.changes.revision import Revision
from bundlegate.cli.terminal import show, show_json
from bundlegate.cli.views.diff import diff_json, diff_text
from bundlegate.cli.workspace import lint_paths, read_settings
from bundlegate.compiler.diff.compare import Version, compare
from bundlegate.compiler.load.discover import is_bundle
from bundlegate.formats.errors import Refusal, UsageError
from bundlegate.formats.json_file import read_json
from bundlegate.formats.mandate import Mandate


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="a folder, an artefact, REV or REV:PATH")
    parser.add_argument(
        "new", nargs="?", default=".", metavar="NEW", help="the same; default: the working tree"
    )
    parser.add_argument(
        "--mandate", type=Path, metavar="FILE", help="settle this one against both versions"
    )
    options.add_format(parser)


def execute(args: Namespace) -> int:
    mandate = read_json(args.mandate, Mandate).value if args.mandate else None
    with TemporaryDirectory() as one, TemporaryDirectory() as other:
        old = _version(args.old, args.new, Path(one))
        new = _version(args.new, args.old, Path(other))
        if not old.lint.parts and not new.lint.parts:
            raise Refusal(f"nothing to compare: no bundle in {old.label} or in {new.label}")
        if mandate and max(len(old.lint.parts), len(new.lint.parts)) > 1:
            raise UsageError("--mandate needs OLD and NEW to be one bundle each")
        diff = compare(_narrowed(old, new), _narrowed(new, old), settle_stated, mandate)
    if args.format == "json":
        show_json({"format": 1, **diff_json(diff)})
    else:
        show(diff_text(diff))
    return 0


def _version(name: str, other: str, scratch: Path) -> Version:
    path = Path(name)
    if path.is_file() and path.suffix not in (".md", ".json"):
        return artefact_version(path, read_settings(), scratch)
    if path.exists():
        settings, paths = read_settings(), _paths(path)
        return Version(name if paths else WORKING_TREE, lint_paths(paths, settings), settings)
    if path.suffix == ".zip":
        raise Refusal(f"{name} does not exist")
    revision, _, inside = name.partition(":")
    # A bare revision means the same folder as the other side.
    paths = [Path(inside)] if inside else _paths(Path(other)) if Path(other).is_dir() else []
    return revision_version(name, Revision.named(revision), paths, scratch)


def _paths(path: Path) -> list[Path]:
    """The working directory stands for its configured roots, unless it is a bundle itself."""
    return [] if path == Path() and not is_bundle(path) else [path]


def _narrowed(version: Version, other: Version) -> Version:
    """An artefact is compared with the bundle that has its id, and not with a whole repository."""
    ids = [linted.bundle.bundle_id for linted in other.lint.bundles if other.is_artefact]
    bundles = tuple(linted for linted in version.lint.bundles if linted.bundle.bundle_id in ids)
    if not bundles:
        return version
    return version._replace(lint=version.lint._replace(bundles=bundles, context_sets=()))
