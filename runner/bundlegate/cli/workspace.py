"""The working directory's settings and bundles, and the clock."""

import time
from collections.abc import Sequence
from pathlib import Path

from bundlegate.cli.terminal import progress
from bundlegate.compiler.lint import lint
from bundlegate.compiler.load.bundle import load_bundle
from bundlegate.compiler.load.discover import Found, discover
from bundlegate.formats.errors import Refusal
from bundlegate.formats.reports import LintReport
from bundlegate.formats.settings import SETTINGS_FILE, Settings, parse_settings


def read_settings() -> Settings:
    file = Path(SETTINGS_FILE)
    return parse_settings(SETTINGS_FILE, file.read_bytes()) if file.exists() else Settings()


def find(paths: Sequence[Path], settings: Settings) -> Found:
    if paths:
        return discover(paths)
    roots = [Path(root) for root in settings.roots]
    if settings.roots == Settings().roots:  # a root that someone configured must exist
        roots = [root for root in roots if root.is_dir() and any(root.iterdir())]
    if not roots:
        raise Refusal(
            "nothing to check: no bundles/ or contexts/ folder here holds anything."
            " Name a bundle, as in `bundlegate lint path/to/bundle`"
        )
    return discover(roots)


def lint_folders(folders: Sequence[Path]) -> LintReport:
    bundles = []
    for folder in folders:
        with progress(f"Reading {folder}"):
            bundles.append(load_bundle(folder))
    return lint(bundles, time.time())


def timestamp() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
