"""Opens each bundle of a run over several. One that cannot run is noted, and stops no other."""

from collections.abc import Callable, Iterator, Sequence
from itertools import filterfalse
from pathlib import Path

from bundlegate.base.errors import Refusal
from bundlegate.base.json_file import read_json
from bundlegate.base.phrases import did_you_mean, join_names
from bundlegate.cli.opening import lint_one, open_for_run
from bundlegate.cli.runs.ordering import RunTarget, order_of, project_of
from bundlegate.cli.workspace import find
from bundlegate.compiler.load.discover import is_context_set
from bundlegate.compiler.policy import Policy
from bundlegate.formats.goals import Goals
from bundlegate.formats.mandate import Mandate
from bundlegate.formats.portfolio import Member
from bundlegate.formats.settings import Settings
from bundlegate.runner.job import Job
from bundlegate.runner.portfolio import PortfolioJob


def bundle_paths(named: Sequence[Path], settings: Settings) -> list[Path]:
    """A folder of bundles stands for each of them, and no path for all that are configured."""

    def within(paths: Sequence[Path]) -> Iterator[Path]:
        return filterfalse(Policy(settings.lint).excludes, find(paths, settings).bundles)

    paths = [] if named else list(within([]))
    for path in named:
        try:
            held = list(within([path])) if path.is_dir() and not is_context_set(path) else []
        except Refusal:
            held = []  # opening it says why
        paths += held or [path]
    return list({path.resolve(): path for path in paths}.values())


def open_stake(
    path: Path,
    mandate: Mandate | None,
    allow_unanchored: bool,
    job_of: Callable[[RunTarget], Job],
    projects_only: bool,
) -> PortfolioJob:
    """With no mandate, the bundle runs its own."""
    try:
        if mandate is None:
            order = order_of(path, allow_unanchored=allow_unanchored)
        else:
            artefact = open_for_run(path, allow_unanchored)
            order = RunTarget(project_of(artefact, None), artefact, mandate, path)
        job = job_of(order)
    except (Refusal, OSError) as failure:
        return _unopened(path, str(failure), projects_only)
    manifest = order.artefact.manifest
    if projects_only and manifest.kind == "reference":
        return _unopened(path, "", projects_only)
    member = Member(path=path.as_posix(), bundle_id=manifest.bundle_id, project_id=order.project_id)
    return PortfolioJob(member, job)


def read_goals(path: Path | None, project_ids: Sequence[str | None]) -> Goals | None:
    """A project id is None where a bundle is too broken to tell it, so it may be any goal's."""
    if path is None:
        return None
    goals, known = read_json(path, Goals).value, [name for name in project_ids if name]
    for name in () if None in project_ids else goals.projects:
        if name not in known:
            hint = did_you_mean(name, known) or f" Projects: {join_names(known)}."
            raise Refusal(f"{path} sets a goal for '{name}', which is not in this run.{hint}")
    return goals


def _unopened(path: Path, why: str, projects_only: bool) -> PortfolioJob:
    """A bundle with errors still tells its id, by which its approaches are accounted for."""
    try:
        bundle = lint_one(path).bundle if path.is_dir() else None
    except (Refusal, OSError):
        bundle = None
    member = Member(
        path=path.as_posix(),
        bundle_id=bundle.bundle_id if bundle else path.stem,
        project_id=bundle.project_id if bundle else None,
    )
    if projects_only and (not why or (bundle and bundle.kind == "reference")):
        return PortfolioJob(member).stopped(
            "it is a reference bundle, not a project", refused=False
        )
    own = bundle.mandate.value.agenda if bundle and bundle.mandate else ()
    return PortfolioJob(member).stopped(why, agenda=own)
