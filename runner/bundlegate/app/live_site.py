"""Keeps a site up to date while its files change, for `serve`."""

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from bundlegate.app.output import lay_out_site, surveyed_measures
from bundlegate.app.workspace import Workspace
from bundlegate.base.writing import OUTPUT_MARKER, claim_folder
from bundlegate.compiler.load.tree import is_output
from bundlegate.formats.settings import SETTINGS_FILE
from bundlegate.site.build import build_site
from bundlegate.site.build_cache import BuildCache

_SHORTEST_PAUSE = 0.2  # seconds between two looks at the files

Snapshot = dict[str, tuple[int, int]]


class LiveSite:
    """A site in a folder, with the state of the files that it was last built from."""

    def __init__(self, workspace: Workspace, paths: Sequence[Path], folder: Path) -> None:
        self._workspace, self._paths, self._folder = workspace, paths, folder
        self._cache: BuildCache = {}
        self._watched = {workspace.path(SETTINGS_FILE), *workspace.ledger.folders}
        self._seen: Snapshot = {}
        claim_folder(folder)

    def build(self) -> None:
        workspace = self._workspace
        started, settings = time.monotonic(), workspace.settings
        self._watch(self._paths or workspace.paths(*settings.roots))
        self._watch(workspace.paths(*filter(None, [settings.economics.goals])))
        report = workspace.lint(*self._paths)
        self._watch(linted.bundle.root for linted in report.bundles)
        self._watch(linted.context_set.root for linted in report.context_sets)
        measures = surveyed_measures(workspace, report, not self._paths)
        with workspace.step("Building the site"):
            layout = lay_out_site(settings, report, measures)
            built = build_site(layout, (), self._folder, self._cache)
        seconds = time.monotonic() - started
        pages = f"{built.drawn} of {built.pages} pages"
        workspace.notify(f"Built {pages} in {seconds:.1f} s: {report.summary}")

    def wait_for_change(self) -> None:
        while True:
            started = time.monotonic()
            now = _snapshot(self._watched)
            if now != self._seen:
                self._seen = now
                return
            time.sleep(max(_SHORTEST_PAUSE, 4 * (time.monotonic() - started)))

    def _watch(self, paths: Iterable[Path]) -> None:
        """Watch more paths. Earlier states are kept, so an edit during a build starts the next."""
        new = {path for path in paths if not self._watched.intersection((path, *path.parents))}
        self._watched |= new
        self._seen = _snapshot(new if self._seen else self._watched) | self._seen


def _snapshot(roots: Iterable[Path]) -> Snapshot:
    paths = []
    for root in roots:
        paths += [] if root.is_dir() else [str(root)]
        for folder, folders, files in os.walk(root):
            if OUTPUT_MARKER in files and folder != str(root) and is_output(folder):
                folders.clear()
                continue
            folders[:] = [name for name in folders if not name.startswith(".")]
            paths += [os.path.join(folder, name) for name in files if not name.startswith(".")]
    snapshot = {}
    for path in paths:
        with suppress(OSError):
            status = os.stat(path)
            snapshot[path] = status.st_mtime_ns, status.st_size
    return snapshot
