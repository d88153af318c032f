"""Derives a baseline and writes it, with the changes that its bundle needs to keep running."""

from collections.abc import Iterator
from pathlib import Path

from bundlegate.app.lint import places_to_search
from bundlegate.app.workspace import Workspace
from bundlegate.authoring.prices.replacement import (
    changes_between,
    merge_baselines,
    refuse_removing_lines_in_use,
    repriced,
)
from bundlegate.authoring.prices.repriced_mandate import repriced_mandate
from bundlegate.authoring.prices.sheet_options import SheetOptions, refusal
from bundlegate.authoring.prices.sources import baseline_bytes, derive_from_path
from bundlegate.base.errors import Refusal
from bundlegate.base.json_file import InvalidJson, R, parse_json
from bundlegate.compiler.calculations import context_for
from bundlegate.compiler.edits import Edit, apply, content_of
from bundlegate.compiler.load.discover import Found, discover_any, is_context_set
from bundlegate.compiler.load.gather import gather
from bundlegate.compiler.policy import Policy
from bundlegate.formats.bundle import BASELINE, CANDIDATE, MANDATE, Bundle
from bundlegate.formats.costs import Baseline, Candidate
from bundlegate.formats.derivation import MandateChanges, WrittenBaseline
from bundlegate.formats.mandate import Mandate
from bundlegate.formats.settings import LintSettings


def write_baseline(
    workspace: Workspace,
    source: Path,
    project_id: str,
    out: Path | None,
    options: SheetOptions,
    replace: bool,
) -> WrittenBaseline:
    """Derive a baseline from `source`, and write it to the file or folder `out`."""
    out = out or (source if source.is_dir() else workspace.root)
    out = out / BASELINE if out.is_dir() else out
    before = content_of(out)
    try:
        earlier = _parsed(out, before, Baseline)
    except InvalidJson:
        raise Refusal(f"{out} is not a cost baseline; move it, or choose another --out") from None
    options = options._replace(usual_currency=earlier.currency if earlier else None)
    with workspace.step(f"Reading {source}"):
        derivation = derive_from_path(source, project_id, options)
    if earlier is None:
        apply(out.parent, [Edit(out, None, baseline_bytes(derivation.baseline))])
        return WrittenBaseline(out, derivation, derivation.baseline, is_changed=True)
    baseline = merge_baselines(earlier, derivation.baseline)
    changes = changes_between(earlier, derivation.baseline)
    if baseline == earlier:
        return WrittenBaseline(out, derivation, baseline, False, changes)
    if not replace:
        raise refusal(
            f"{out} holds another baseline",
            [
                f"its total is {earlier.total:.2f} and would be {baseline.total:.2f}",
                *(f"{code} would be removed" for code in changes.removed),
                *changes.overwritten,
            ],
            "Pass --replace, or choose another --out.",
        )
    edits = [Edit(out, before, baseline_bytes(baseline))]
    written = WrittenBaseline(out, derivation, baseline, True, changes)
    if out.name == BASELINE:
        for edit in _candidate_edits(out.parent, earlier, baseline, set(changes.removed)):
            edits.append(edit)
            written = written._replace(repriced_candidate=edit.on_disk)
        mandate_edits, mandates = _mandate_edits(workspace, out, baseline)
        edits, written = [*edits, *mandate_edits], written._replace(mandates=mandates)
    apply(out.parent, edits)
    return written


def _candidate_edits(
    bundle: Path, earlier: Baseline, baseline: Baseline, removed: set[str]
) -> list[Edit]:
    file = bundle / CANDIDATE
    before = content_of(file)
    candidate = _parsed(file, before, Candidate)
    mandate = _parsed(bundle / MANDATE, content_of(bundle / MANDATE), Mandate)
    refuse_removing_lines_in_use(removed, candidate, mandate)
    if not candidate or (updated := repriced(candidate, earlier, baseline)) == candidate:
        return []
    return [
        Edit(file, before, f"{updated.model_dump_json(indent=2, exclude_unset=True)}\n".encode())
    ]


def _mandate_edits(
    workspace: Workspace, out: Path, baseline: Baseline
) -> tuple[list[Edit], list[MandateChanges]]:
    """Bring the calculations along, or they would go on counting at the old figures."""
    edits, changes, unsure = [], [], []
    for path, bundle in _mandates_on(workspace, out):
        before = path.read_bytes()
        mandate = parse_json(str(path), before, Mandate)
        sources = [source for each in mandate.value.approaches for source in each.sources]
        new = repriced_mandate(mandate, context_for(bundle, sources, workspace.now()), baseline)
        unsure += [f"{path}: {case}" for case in new.unsure]
        if new.changed:
            after = before.replace(mandate.text.encode(), new.text.encode())  # any BOM stays
            edits.append(Edit(path, before, after))
        if new.changed or new.unchanged:
            changes.append(MandateChanges(path, new.changed, new.unchanged))
    if unsure:
        raise refusal(
            "the sheet changes figures that calculations may hold",
            unsure,
            "Where a number is the line's, write the new one in the calculation. Where it is not,"
            " make it an input whose source is its concept or 'assumption'. Then run this again.",
        )
    return edits, changes


def _mandates_on(workspace: Workspace, out: Path) -> Iterator[tuple[Path, Bundle]]:
    """Find each mandate that is settled on this baseline: its folder's, and context sets'."""
    folder, places = out.parent, places_to_search(workspace, ())
    sets = discover_any(places).context_sets
    if is_context_set(folder):
        found = Found((), (folder,))
    elif sets or (folder / MANDATE).exists():
        found = Found((folder,), sets)
    else:
        return
    # What lint is told to leave out must follow too.
    gathered = gather(found, places, Policy(LintSettings()), workspace.trusted_cache)
    by_root = {bundle.root: bundle for bundle in gathered.bundles}
    users = [(bundle.root / MANDATE, bundle) for bundle in gathered.bundles]
    for each in gathered.context_sets:
        if each.bundle_root:
            users.append((each.root / MANDATE, each.laid_over(by_root[each.bundle_root])))
    for path, bundle in users:
        if path.exists() and bundle.baseline and out.samefile(bundle.files[BASELINE]):
            yield path, bundle


def _parsed(file: Path, content: bytes | None, model: type[R]) -> R | None:
    return None if content is None else parse_json(str(file), content, model).value
