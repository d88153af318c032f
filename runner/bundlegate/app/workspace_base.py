"""Holds a workspace's paths, settings, environment, cache, clock and listener."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

from bundlegate.app.events import Listener, Notice, StepEnded, StepStarted
from bundlegate.app.ledger import Ledger
from bundlegate.base.errors import Refusal
from bundlegate.base.text import without_folder
from bundlegate.compiler.load.cache import Cache
from bundlegate.formats.settings import SETTINGS_FILE, Settings, parse_settings

if TYPE_CHECKING:
    from datetime import datetime

AnyPath = str | os.PathLike[str]

BUNDLE_ROOT = "BUNDLEGATE_BUNDLE_ROOT"
CACHE_DIR = "BUNDLEGATE_CACHE_DIR"


class WorkspaceBase:
    """The state of a `Workspace`. None of its methods is part of the API."""

    def __init__(
        self,
        root: Path,
        *,
        outbox: AnyPath | None = None,
        inbox: AnyPath | None = None,
        use_cache: bool = True,
        environment: Mapping[str, str] = os.environ,
        on_event: Listener = lambda _: None,
    ) -> None:
        """`root` is absolute, or `Path()` to keep paths as a person typed them."""
        self.root = root
        self.trusted_root = root  # where settings, model files and MCP commands come from
        self.ledger = Ledger.under(root, outbox, inbox)
        self.use_cache, self.environment, self.emit = use_cache, environment, on_event
        self._fixed_settings: Settings | None = None

    def path(self, path: AnyPath) -> Path:
        return self.root / path

    def paths(self, *paths: AnyPath) -> tuple[Path, ...]:
        return tuple(map(self.path, paths))

    def optional_path(self, path: AnyPath | None) -> Path | None:
        return None if path is None else self.path(path)

    def shorten(self, text: str) -> str:
        """Write each path in the text from the root, for a record or a comment that others read."""
        if self.root == Path():
            return text
        return without_folder(text, self.root)

    @property
    def settings(self) -> Settings:
        return self._fixed_settings or self.read_settings()

    def read_settings(self) -> Settings:
        """Read `bundlegate.toml` as it is now."""
        file = self.trusted_root / SETTINGS_FILE
        return _parsed_settings(file.read_bytes()) if file.exists() else Settings()

    @property
    def extra_roots(self) -> tuple[Path, ...]:
        """Where the bundle that a context set names is looked for, after the configured roots."""
        return self.paths(*filter(None, self.environment.get(BUNDLE_ROOT, "").split(os.pathsep)))

    @property
    def cache(self) -> Cache | None:
        """The parse cache. It lies outside every repository, so no pull request can bring one."""
        if not self.use_cache:
            return None
        if chosen := self.environment.get(CACHE_DIR):
            return Cache(self.path(chosen), self.now())
        base = self.environment.get("XDG_CACHE_HOME") or self.environment.get("LOCALAPPDATA")
        folder = Path(base or os.path.expanduser("~/.cache"), "bundlegate")
        return Cache(folder, self.now()) if folder.is_absolute() else None

    @property
    def trusted_cache(self) -> Cache | None:
        """The cache for what gates a change or spends money. CI has none that can be trusted."""
        is_ci = self.environment.get("CI") or self.environment.get("GITHUB_ACTIONS")
        return None if is_ci else self.cache

    def now(self) -> float:
        """The time, in seconds since 1970. Nothing else in bundlegate reads the clock."""
        return time.time()

    def as_of(self) -> datetime:
        """The moment at which concepts are held to be current or not."""
        from datetime import UTC, datetime

        return datetime.fromtimestamp(self.now(), UTC)

    def timestamp(self) -> str:
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self.now()))

    def credential(self, variable: str, owner: str, *, must_be_ascii: bool = False) -> str:
        """Read a secret from the environment. `owner` names what needs it, for the message."""
        value = self.environment.get(variable, "").strip()
        if not value:
            raise Refusal(f"{owner} needs a credential in {variable}, which is not set")
        if not value.isprintable() or (must_be_ascii and not value.isascii()):
            raise Refusal(f"{variable} holds a character that no credential has; copy it again")
        return value

    def notify(self, text: str) -> None:
        self.emit(Notice(text))

    @contextmanager
    def step(self, text: str) -> Iterator[None]:
        """Tell the listener when a piece of work starts and ends."""
        self.emit(StepStarted(text))
        try:
            yield
        finally:
            self.emit(StepEnded(text))

    def with_changes(
        self,
        *,
        root: Path | None = None,
        settings: Settings | None = None,
        ledger: Ledger | None = None,
        on_event: Listener | None = None,
    ) -> Self:
        """Make a copy. Under another `root` it reads that folder's bundles, but obeys only this
        workspace's settings and starts only its commands."""
        from copy import copy

        changed = copy(self)
        changed.root, changed.ledger = root or self.root, ledger or self.ledger
        changed._fixed_settings = settings or self._fixed_settings
        changed.emit = on_event or self.emit
        return changed


@lru_cache(maxsize=8)
def _parsed_settings(content: bytes) -> Settings:
    return parse_settings(SETTINGS_FILE, content)
