"""`run --derive-cost-baseline`: an artefact whose baseline comes from the bundle's own tables."""

from pathlib import Path

from bundlegate.authoring.prices.sheet_options import SheetOptions
from bundlegate.authoring.prices.sources import baseline_bytes, derive_from_bundle
from bundlegate.base.errors import Refusal, UsageError
from bundlegate.base.json_file import parse_json
from bundlegate.cli.opening import lint_one, refuse_errors
from bundlegate.cli.terminal import warn
from bundlegate.compiler.freeze import freeze
from bundlegate.compiler.load.discover import is_context_set
from bundlegate.compiler.rules.numbers import MISSING_FILE_RULES, check_candidate
from bundlegate.formats.artefact import Artefact
from bundlegate.formats.bundle import BASELINE, CANDIDATE
from bundlegate.formats.costs import Baseline
from bundlegate.report.terminal.derivation import account

FLAG = "--derive-cost-baseline"


def open_with_derived_baseline(folder: Path, project_id: str | None) -> Artefact:
    """The bundle itself is left as it is."""
    if folder.is_file() or is_context_set(folder):
        raise UsageError(f"{FLAG} needs a bundle's folder, not an artefact or a context set")
    linted = lint_one(folder)
    refuse_errors(linted, MISSING_FILE_RULES)
    bundle = linted.bundle
    if BASELINE in bundle.files:
        raise Refusal(f"{folder} has its own {BASELINE}; leave out {FLAG}")
    try:
        owner = bundle.project_id or project_id or bundle.bundle_id
        derivation = derive_from_bundle(bundle, owner, SheetOptions())
    except Refusal as why:
        raise Refusal(
            f"{why}\nOptions for the tables go to `bundlegate baseline {folder}`."
        ) from None
    warn("\n".join(account(derivation)))
    for fault in check_candidate(bundle.candidate, derivation.baseline) if bundle.candidate else ():
        if fault.rule == "candidate-off-baseline":
            raise Refusal(f"{CANDIDATE}, line {fault.line}: {fault.rule}: {fault.message}")
    content = baseline_bytes(derivation.baseline)
    derived = bundle._replace(
        kind="project",
        files=dict(sorted({**bundle.files, BASELINE: ""}.items())),
        in_memory={BASELINE: content},
        baseline=parse_json(BASELINE, content, Baseline),
    )
    return freeze(derived, run_ready=False, is_derived=True)
