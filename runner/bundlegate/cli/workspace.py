"""The working directory's settings and bundles, the environment and the clock."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from bundlegate.base import limits
from bundlegate.base.errors import Refusal
from bundlegate.cli.terminal import progress
from bundlegate.compiler.lint import lint
from bundlegate.compiler.load.cache import Cache
from bundlegate.compiler.load.discover import Found, discover
from bundlegate.compiler.load.gather import gather
from bundlegate.compiler.policy import Policy
from bundlegate.formats.reports import LintReport
from bundlegate.formats.settings import SETTINGS_FILE, LintSettings, Settings, parse_settings

BUNDLE_ROOT = "BUNDLEGATE_BUNDLE_ROOT"
CACHE_DIR = "BUNDLEGATE_CACHE_DIR"


def read_settings() -> Settings:
    file = Path(SETTINGS_FILE)
    return parse_settings(SETTINGS_FILE, file.read_bytes()) if file.exists() else Settings()


def read_lint_settings(cache: Cache | None) -> Settings:
    """Only `roots` and `lint` are filled in. A file that was valid before is not checked again."""
    file = Path(SETTINGS_FILE)
    if cache is None or not file.exists():
        return read_settings()
    content, known = file.read_bytes(), cache.read("settings", file)
    if known.get("content") != content:
        settings = parse_settings(SETTINGS_FILE, content)
        known = {"content": content, "roots": settings.roots, "lint": tuple(settings.lint)}
        cache.write("settings", file, known)
    return Settings(roots=known["roots"], lint=LintSettings(*known["lint"]))


def user_cache() -> Cache | None:
    """Outside every repository, so that git never sees it and no pull request can bring one."""
    if chosen := os.environ.get(CACHE_DIR):
        return Cache(Path(chosen), time.time())
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    folder = Path(base or os.path.expanduser("~/.cache"), "bundlegate")
    return Cache(folder, time.time()) if folder.is_absolute() else None


def trusted_cache() -> Cache | None:
    """For what gates a change or spends money: a CI runner's cache may be a pull request's work."""
    return None if os.environ.get("CI") or os.environ.get("GITHUB_ACTIONS") else user_cache()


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


def lint_paths(paths: Sequence[Path], settings: Settings, cache: Cache | None = None) -> LintReport:
    """Every bundle and context set that the paths mean, and the bundles that those sets name."""
    return lint_found(find(paths, settings), settings, paths, cache=cache)


def lint_found(
    found: Found, settings: Settings, paths: Sequence[Path] = (), cache: Cache | None = None
) -> LintReport:
    policy, places = Policy(settings.lint), [*paths, *map(Path, settings.roots), *extra_roots()]
    with progress("Reading"):
        gathered = gather(found, places, policy, cache)
    if gathered.excluded and not gathered.bundles + gathered.context_sets:
        raise Refusal(f"nothing to check: lint.exclude in {SETTINGS_FILE} leaves out all of it")
    return lint(gathered, policy, time.time(), read_local_template)


def extra_roots() -> list[Path]:
    """Where the bundle that a context set names is looked for, after the paths and the roots."""
    return [Path(root) for root in os.environ.get(BUNDLE_ROOT, "").split(os.pathsep) if root]


def read_local_template(name: str) -> bytes | None:
    """A bundle chooses the name, so nothing but markdown inside the repository is opened."""
    if "\0" in name:
        return None
    path = Path(os.path.realpath(name))
    if not (
        path.is_relative_to(Path().resolve()) and path.suffix == ".md" and os.path.isfile(path)
    ):
        return None
    with path.open("rb") as file:
        return file.read(limits.MARKDOWN_BYTES)


def credential(variable: str, owner: str, *, must_be_ascii: bool = False) -> str:
    value = os.environ.get(variable, "").strip()
    if not value:
        raise Refusal(f"{owner} needs a credential in {variable}, which is not set")
    if not value.isprintable() or (must_be_ascii and not value.isascii()):
        raise Refusal(f"{variable} holds a character that no credential has; copy it again")
    return value


def timestamp() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
