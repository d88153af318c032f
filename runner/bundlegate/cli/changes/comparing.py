"""The diff of two versions, with their mandates settled by the validator."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from bundlegate.cli.changes.versions import WORKING_TREE, revision_version
from bundlegate.cli.terminal import progress
from bundlegate.compiler.diff.compare import Version, compare
from bundlegate.compiler.diff.mandates import Settled
from bundlegate.compiler.freeze import freeze
from bundlegate.formats.announcement import Caps
from bundlegate.formats.bundle import BASELINE, CANDIDATE, Bundle
from bundlegate.formats.diff import Diff
from bundlegate.formats.mandate import Mandate
from bundlegate.formats.reports import LintReport
from bundlegate.formats.settings import Settings
from bundlegate.git.revision import Revision
from bundlegate.runner.job import Job
from bundlegate.runner.recorder import NotEvaluated
from bundlegate.runner.stated import evaluate_stated


def diff_against(base: str, lint: LintReport, paths: Sequence[Path], settings: Settings) -> Diff:
    """What the working tree changes since it left `base`. What `base` gained since is not in it."""
    revision, new = Revision.named(base).fork_point(), Version(WORKING_TREE, lint, settings)
    with TemporaryDirectory() as scratch:
        return diff_of(revision_version(revision, paths, Path(scratch), new), new)


def diff_of(old: Version, new: Version, mandate: Mandate | None = None) -> Diff:
    with progress("Comparing"):
        return compare(old, new, _settle_stated, mandate)


def _settle_stated(bundle: Bundle, mandate: Mandate) -> dict[str, Settled]:
    """Stated figures meet only the number files, so lint errors elsewhere hide no flip."""
    if not bundle.baseline:
        unanchored = Settled("not-evaluated", "no cost baseline loads")
        return dict.fromkeys((approach.id for approach in mandate.approaches), unanchored)
    names = (BASELINE, CANDIDATE) if bundle.candidate else (BASELINE,)
    files = {name: bundle.files[name] for name in names}
    numbers = bundle._replace(files=files, reading_order=(), artefact_hashes={})
    job = Job(bundle.baseline.value.project_id, freeze(numbers, run_ready=False), mandate, Caps())
    answers = {approach.id: evaluate_stated(job, approach) for approach in mandate.approaches}
    return {
        name: Settled("not-evaluated", answer.reason.text)
        if isinstance(answer, NotEvaluated)
        else Settled(answer.judgement.outcome_type, answer.judgement.reason)
        for name, answer in answers.items()
    }
