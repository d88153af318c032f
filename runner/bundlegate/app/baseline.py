"""Derives a baseline and writes it, with the changes that its bundle needs to keep running."""

from pathlib import Path

from bundlegate.app.workspace import Workspace
from bundlegate.authoring.prices.replacement import (
    changes_between,
    merge_baselines,
    refuse_removing_lines_in_use,
    repriced,
)
from bundlegate.authoring.prices.sheet_options import SheetOptions, refusal
from bundlegate.authoring.prices.sources import baseline_bytes, derive_from_path
from bundlegate.base.errors import Refusal
from bundlegate.base.json_file import InvalidJson, R, parse_json
from bundlegate.compiler.edits import Edit, apply, content_of
from bundlegate.formats.bundle import BASELINE, CANDIDATE, MANDATE
from bundlegate.formats.costs import Baseline, Candidate
from bundlegate.formats.derivation import WrittenBaseline
from bundlegate.formats.mandate import Mandate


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
    if out.name == BASELINE:
        edits += _candidate_edits(out.parent, earlier, baseline, set(changes.removed))
    apply(out.parent, edits)
    return WrittenBaseline(
        out, derivation, baseline, True, changes, *(it.on_disk for it in edits[1:])
    )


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


def _parsed(file: Path, content: bytes | None, model: type[R]) -> R | None:
    return None if content is None else parse_json(str(file), content, model).value
