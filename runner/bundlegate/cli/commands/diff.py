from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple

from bundlegate.base.errors import Refusal, UsageError
from bundlegate.base.json_file import read_json
from bundlegate.cli import options
from bundlegate.cli.changes.comparing import diff_of
from bundlegate.cli.changes.versions import WORKING_TREE, artefact_version, revision_version
from bundlegate.cli.opening import is_artefact
from bundlegate.cli.terminal import show, show_json
from bundlegate.cli.workspace import lint_paths, read_settings, trusted_cache
from bundlegate.compiler.diff.compare import Version
from bundlegate.compiler.load.discover import is_bundle
from bundlegate.formats.mandate import Mandate
from bundlegate.formats.settings import Settings
from bundlegate.git.revision import Revision
from bundlegate.report.terminal.diff import diff_json, diff_text


class _Side(NamedTuple):
    """OLD or NEW."""

    name: str
    revision: Revision | None = None
    path: Path | None = None  # None in a bare revision

    @property
    def is_artefact(self) -> bool:
        return not self.revision and is_artefact(Path(self.name))

    @property
    def turn(self) -> int:
        """Whichever has its files on disk anyway is read first, and lends them to the other."""
        return 2 if self.is_artefact else 1 if self.revision else 0


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="a folder, an artefact, REV or REV:PATH")
    parser.add_argument("new", nargs="?", metavar="NEW", help="the same; default: the working tree")
    parser.add_argument(
        "--mandate", type=Path, metavar="FILE", help="settle this one against both versions"
    )
    options.add_format(parser)


def execute(args: Namespace) -> int:
    mandate = read_json(args.mandate, Mandate).value if args.mandate else None
    before = _side(args.old)
    after = _side(_default_beside(before) if args.new is None else args.new)
    with TemporaryDirectory() as scratch:
        if before.turn < after.turn:
            old = _version(before, after, scratch, None)
            new = _version(after, before, scratch, old)
        else:
            new = _version(after, before, scratch, None)
            old = _version(before, after, scratch, new)
        old, new = _narrowed(old, new), _narrowed(new, old)
        if not old.lint.parts and not new.lint.parts:
            raise Refusal(f"nothing to compare: no bundle in {old.label} or in {new.label}")
        if mandate and max(len(old.lint.parts), len(new.lint.parts)) > 1:
            raise UsageError("--mandate needs OLD and NEW to be one bundle each")
        diff = diff_of(old, new, mandate)
    if args.format == "json":
        show_json({"format": 1, **diff_json(diff)})
    else:
        show(diff_text(diff))
    return 0


def _side(name: str) -> _Side:
    if not name:
        raise UsageError("OLD or NEW is empty; name a folder, an artefact or a revision")
    if Path(name).exists():
        return _Side(name, path=Path(name))
    if name.endswith(".zip"):
        raise Refusal(f"{name} does not exist")
    revision, _, inside = name.partition(":")
    return _Side(name, Revision.named(revision), Path(inside) if inside else None)


def _default_beside(old: _Side) -> str:
    """After REV:PATH that path as it is now, and else the working tree."""
    return str(old.path) if old.revision and old.path and old.path.exists() else "."


def _version(side: _Side, other: _Side, scratch: str, beside: Version | None) -> Version:
    if side.is_artefact:
        return artefact_version(Path(side.name), read_settings(), beside)
    if not side.revision:
        settings, paths = read_settings(), _paths(Path(side.name))
        lint = lint_paths(paths, settings, trusted_cache())
        return Version(WORKING_TREE if side.path == Path() else side.name, lint, settings)
    if side.path:
        paths = [side.path]
    elif other.path and not other.is_artefact:  # a bare revision means the other side's folder
        paths = _paths(other.path)
    else:
        paths = []
    version = revision_version(side.revision, paths, Path(mkdtemp(dir=scratch)), beside)
    if side.path and not version.lint.parts:
        raise Refusal("\n".join((f"{side.revision} has no bundle in {side.path}", *version.notes)))
    return version


def _paths(path: Path) -> list[Path]:
    """The working directory stands for its roots, unless it has none or is a bundle itself."""
    if path != Path() or is_bundle(path):
        return [path]
    roots = read_settings().roots
    has_roots = roots != Settings().roots or any(Path(root).is_dir() for root in roots)
    return [] if has_roots else [path]


def _narrowed(version: Version, other: Version) -> Version:
    """An artefact is compared with the bundle that has its id, and not with a whole repository."""
    ids = [linted.bundle.bundle_id for linted in other.lint.bundles if other.is_artefact]
    bundles = tuple(linted for linted in version.lint.bundles if linted.bundle.bundle_id in ids)
    if not bundles:
        return version
    return version._replace(lint=version.lint._replace(bundles=bundles, context_sets=()))
