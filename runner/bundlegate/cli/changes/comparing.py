"""Opens folders, artefacts and git revisions as versions, and settles mandates for their diff."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from bundlegate.cli.changes.revision import Revision
from bundlegate.cli.workspace import lint_found
from bundlegate.compiler.diff.compare import Version, compare
from bundlegate.compiler.diff.mandates import Settled
from bundlegate.compiler.freeze import freeze
from bundlegate.compiler.load.discover import Found, discover, discover_any
from bundlegate.compiler.policy import Policy
from bundlegate.formats.announcement import Caps
from bundlegate.formats.artefact import open_artefact
from bundlegate.formats.bundle import BASELINE, CANDIDATE, Bundle
from bundlegate.formats.diff import Diff
from bundlegate.formats.errors import Refusal
from bundlegate.formats.mandate import Mandate
from bundlegate.formats.manifest import FILES_FOLDER
from bundlegate.formats.reports import LintReport
from bundlegate.formats.settings import SETTINGS_FILE, Settings, parse_settings
from bundlegate.runner.job import Job
from bundlegate.runner.settle import NotEvaluated
from bundlegate.runner.stated import evaluate_stated

WORKING_TREE = "the working tree"


def diff_against(base: str, lint: LintReport, paths: Sequence[Path], settings: Settings) -> Diff:
    """What the working tree changes since it left `base`. What `base` gained since is not in it."""
    revision = Revision.named(base).fork_point()
    with TemporaryDirectory() as scratch:
        old = revision_version(base, revision, paths, Path(scratch))
        return compare(old, Version(WORKING_TREE, lint, settings), settle_stated)


def revision_version(
    name: str, revision: Revision, paths: Sequence[Path], scratch: Path
) -> Version:
    """The revision under its own settings. A path that it lacks holds nothing."""
    settings, notes = _settings_at(revision)
    folders = [discover([path]).folders[0] if path.is_file() else path for path in paths]
    if outside := [folder for folder in folders if revision.inside(folder) is None]:
        raise Refusal(f"{outside[0]} is outside the repository, so {name} does not hold it")
    roots = [Path(root) for root in settings.roots]
    tree = revision.unpack(filter(None, map(revision.inside, (*folders, *roots))), scratch)
    home = tree / (revision.inside(Path()) or "")

    def unpacked(path: Path) -> Path:
        return path if (inside := revision.inside(path)) is None else tree / inside

    found = discover_any([unpacked(folder) for folder in folders or roots])
    lint = lint_found(found, settings, list(map(unpacked, folders)), home, revision.read)
    short = revision.commit[:7]
    return Version(
        short if name.startswith(short) else f"{name} ({short})", lint, settings, home, notes=notes
    )


def artefact_version(path: Path, settings: Settings, scratch: Path) -> Version:
    manifest = open_artefact(path).manifest
    with ZipFile(path) as archive:
        archive.extractall(scratch)
    root = scratch / FILES_FOLDER
    root.mkdir(exist_ok=True)
    lint = lint_found(Found((root,), ()), settings)
    linted = lint.bundles[0]
    linted = linted._replace(bundle=linted.bundle._replace(bundle_id=manifest.bundle_id))
    return Version(str(path), LintReport((linted,)), settings, root, is_artefact=True)


def settle_stated(bundle: Bundle, mandate: Mandate) -> dict[str, Settled]:
    """Stated figures meet only the number files, so lint errors elsewhere hide no flip."""
    if not bundle.baseline:
        unanchored = Settled("not-evaluated", "no cost baseline loads")
        return dict.fromkeys((approach.id for approach in mandate.approaches), unanchored)
    names = (BASELINE, CANDIDATE) if bundle.candidate else (BASELINE,)
    numbers = bundle._replace(files={name: bundle.files[name] for name in names}, reading_order=())
    with TemporaryDirectory() as scratch:
        artefact = open_artefact(
            freeze(numbers, Path(scratch, "numbers.zip"), run_ready=False).path
        )
    job = Job(bundle.baseline.value.project_id, artefact, mandate, Caps())
    answers = {approach.id: evaluate_stated(job, approach) for approach in mandate.approaches}
    return {
        name: Settled("not-evaluated", answer.reason)
        if isinstance(answer, NotEvaluated)
        else Settled(answer.judgement.outcome_type, answer.judgement.reason)
        for name, answer in answers.items()
    }


def _settings_at(revision: Revision) -> tuple[Settings, tuple[str, ...]]:
    try:
        settings = parse_settings(SETTINGS_FILE, revision.read(SETTINGS_FILE) or b"")
        Policy(settings.lint)
    except Refusal:  # or the change that mends the file could never pass
        note = f"{SETTINGS_FILE} does not load at {revision.commit[:7]}, so the defaults stand in."
        return Settings(), (note,)
    return settings, ()
