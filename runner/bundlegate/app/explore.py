"""Turns a question about large bundles into a mandate, and writes that to a file."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from bundlegate.app.artefacts import open_for_run, read_dimension
from bundlegate.app.events import Announced
from bundlegate.app.models import open_models, report_unused_replies
from bundlegate.app.profiles import ModelChoice, caps_of
from bundlegate.app.workspace import Workspace
from bundlegate.app.workspace_base import AnyPath
from bundlegate.base.blocking import run_blocking
from bundlegate.base.errors import Refusal
from bundlegate.base.json_file import read_json
from bundlegate.base.text import encodable
from bundlegate.base.writing import write_text
from bundlegate.compiler.load.discover import is_context_set
from bundlegate.formats.bundle import INDEX, MANDATE
from bundlegate.formats.exploration import Exploration, ExploreConfig, PlanReview
from bundlegate.formats.mandate import Mandate
from bundlegate.reading.readable_bundle import ReadableBundle
from bundlegate.runner.exploration.explorer import ROLES, Explorer, announce_exploration
from bundlegate.runner.outbox import Outbox


def open_bundles(
    workspace: Workspace, paths: Sequence[Path], dimension: AnyPath | None
) -> list[ReadableBundle]:
    """Open the bundles to explore. None of them needs number files."""
    if sets := list(filter(is_context_set, paths)):
        raise Refusal(f"{sets[0]} is a context set, which has its mandate; name its bundle")
    workspace.ledger.refuse_inside(paths)
    kept_to = read_dimension(workspace, dimension)
    folders = list(filter(Path.is_dir, paths))
    bundles = [
        ReadableBundle(open_for_run(workspace, path, True, folders), kept_to, workspace.as_of())
        for path in paths
    ]
    ids = [bundle.bundle_id for bundle in bundles]
    for bundle in bundles:
        bundle.check_dimension()
        if ids.count(bundle.bundle_id) > 1:
            raise Refusal(f"two of the bundles have the id '{bundle.bundle_id}'")
        if not bundle.concepts:
            raise Refusal(
                f"a model can reach no concept in {bundle.bundle_id}; see `bundlegate lint`"
            )
    return bundles


def explore(
    workspace: Workspace,
    question: str,
    bundles: Sequence[ReadableBundle],
    choice: ModelChoice,
    *,
    config_file: Path | None,
    max_rounds: int | None,
    max_tokens: int | None,
    run_id: str | None,
    review_plan: Callable[[tuple[str, ...]], PlanReview] | None,
) -> Exploration:
    bundles = _without_named_references(workspace, bundles)
    config = read_json(config_file, ExploreConfig).value if config_file else ExploreConfig()
    caps = caps_of(
        workspace.settings,
        max_rounds=max_rounds or config.max_rounds,
        max_tokens=max_tokens or config.max_tokens,
    )
    models = run_blocking(open_models(workspace, choice, caps.max_tokens, ROLES))
    workspace.ledger.keep_out_of_bundles()
    question = encodable(question).strip()
    announcement = announce_exploration(question, bundles, models, caps, config.max_approaches)
    begun = partial(
        Exploration, started_at=workspace.timestamp(), mode=models.mode, announcement=announcement
    )
    outbox = Outbox(workspace.ledger.outbox)
    record = outbox.start_exploration(run_id, lambda name: begun(run_id=name))
    workspace.emit(Announced(announcement))
    record = Explorer(record, bundles, models, outbox.write_exploration).explore(review_plan)
    report_unused_replies(workspace, models)
    return record


def _without_named_references(
    workspace: Workspace, bundles: Sequence[ReadableBundle]
) -> list[ReadableBundle]:
    """A bundle that a project names is explored as part of it, under the paths that a run uses."""
    projects = [bundle for bundle in bundles if bundle.artefact.manifest.kind == "project"]
    others = []
    for bundle in bundles:
        manifest, is_named = bundle.artefact.manifest, False
        for project in projects if manifest.kind == "reference" else ():
            read = {r.bundle_id: r.artefact_digest for r in project.reading.references.values()}
            if bundle.bundle_id not in read:
                workspace.notify(
                    f"A run of {project.bundle_id} will not read {bundle.bundle_id}. If it should,"
                    f" list that bundle's folder under 'references' in the project's {INDEX}."
                )
            elif read[bundle.bundle_id] != manifest.digest:
                raise Refusal(
                    f"{project.bundle_id} reads another version of {bundle.bundle_id} than the one"
                    " given; give both as folders, or as artefacts that lie side by side"
                )
            is_named |= bundle.bundle_id in read
        others += [] if is_named else [bundle]
    return others


def check_destination(workspace: Workspace, out: Path, bundles: Sequence[Path]) -> None:
    """Refuse a place where the mandate could not be written, before anything is spent."""
    if out.exists() or out.is_symlink():
        raise Refusal(f"{out} exists, and is never overwritten; choose another --out")
    if not (nearest := next(filter(Path.exists, out.absolute().parents))).is_dir():
        raise Refusal(f"{nearest} is not a folder; choose another --out")
    for folder in workspace.ledger.folders:
        if out.resolve().is_relative_to(folder.resolve()):
            raise Refusal(f"{folder} holds only bundlegate's records; choose another --out")
    for bundle in bundles:
        if out.resolve().is_relative_to(bundle.resolve()) and out.name != MANDATE:
            raise Refusal(
                f"{out} would count as a file of the bundle {bundle};"
                f" call it {MANDATE}, or put it outside"
            )


def write_mandate(out: Path, mandate: Mandate) -> None:
    try:
        write_text(out, mandate.model_dump_json(indent=2, exclude_none=True) + "\n", replace=False)
    except OSError as error:
        raise Refusal(
            f"{out} was not written: {error.strerror}. The record holds the mandate as `mandate`"
        ) from None
