"""Removes the artefacts and the site of bundles that are gone from an output folder.

The folder keeps a list of where each artefact came from, so that building one bundle leaves the
artefacts of the others in place.
"""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from bundlegate.app.lint import policy_of
from bundlegate.app.output import OutputFolder
from bundlegate.app.workspace import Workspace
from bundlegate.base.errors import Refusal
from bundlegate.base.writing import SITE_LISTING, write_text
from bundlegate.compiler.load.discover import is_bundle, is_context_set
from bundlegate.formats.reports import LintReport

_SOURCES = ".bundlegate-sources"

Sources = Mapping[str, Path]  # the folder of each bundle or set, by its artefact's name


def remove_stale_artefacts(
    workspace: Workspace, output: OutputFolder, paths: Sequence[Path], report: LintReport
) -> None:
    """Remove each earlier artefact that this build should have made anew, and did not."""
    built = {f"{each.bundle.bundle_id}.zip": each.bundle.root for each in report.bundles}
    built |= {f"sets/{it.context_set.name}.zip": it.context_set.root for it in report.context_sets}
    asked_for = paths or workspace.paths(*workspace.settings.roots)
    covered = {folder.resolve() for folder in (*asked_for, *built.values())}
    others = {
        name: source
        for name, source in _remaining(workspace, _read_sources(output)).items()
        if covered.isdisjoint((source, *source.parents))
    }
    _keep_only(output, {**others, **built}, is_whole_workspace=not paths)


@contextmanager
def clearing_when_refused(workspace: Workspace, out: Path, paths: Sequence[Path]) -> Iterator[None]:
    """If the bundles cannot be found, remove what was built from those that are gone."""
    try:
        yield
    except Refusal:
        output = OutputFolder(out)
        earlier = _read_sources(output)
        if output.artefacts.is_dir() and (earlier or not paths):
            remaining = _remaining(workspace, earlier)
            with output.locked():
                _keep_only(output, remaining, is_whole_workspace=not paths)
                if not remaining and (out / "site" / SITE_LISTING).exists():
                    from bundlegate.site.output_folder import SiteFolder

                    SiteFolder(out / "site").keep_only(frozenset())
        raise


def _remaining(workspace: Workspace, sources: Sources) -> Sources:
    excludes = policy_of(workspace).excludes
    return {
        name: folder
        for name, folder in sources.items()
        if folder.is_dir()
        and (is_bundle(folder) or is_context_set(folder))
        and not excludes(folder)
    }


def _keep_only(output: OutputFolder, sources: Sources, is_whole_workspace: bool) -> None:
    """Remove our other zips. One whose source is unknown goes only if everything was built."""
    earlier, folder = _read_sources(output), output.artefacts
    for path in (*folder.glob("*.zip"), *folder.glob("sets/*.zip")):
        name = path.relative_to(folder).as_posix()
        if name not in sources and (name in earlier or is_whole_workspace):
            from bundlegate.compiler.freeze import is_our_zip

            if is_our_zip(path):
                path.unlink()
    start = output.folder.resolve()
    relative = {name: _relative(source.resolve(), start) for name, source in sources.items()}
    write_text(output.folder / _SOURCES, json.dumps(relative, sort_keys=True))


def _relative(path: Path, start: Path) -> str:
    return os.path.relpath(path, start) if path.anchor == start.anchor else str(path)


def _read_sources(output: OutputFolder) -> Sources:
    with suppress(OSError, ValueError):
        listed = json.loads((output.folder / _SOURCES).read_bytes())
        return {name: (output.folder / source).resolve() for name, source in listed.items()}
    return {}
