import gc
import os
import signal
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from bundlegate.base.errors import Failure, Refusal
from bundlegate.base.writing import OUTPUT_MARKER, claim_folder
from bundlegate.cli import options
from bundlegate.cli.output import laid_out, recorded_runs, recorded_verdicts
from bundlegate.cli.preview import HOST, Preview
from bundlegate.cli.terminal import progress, show, warn
from bundlegate.cli.workspace import lint_paths, read_settings, user_cache
from bundlegate.compiler.load.output_folder import is_output
from bundlegate.formats.settings import SETTINGS_FILE
from bundlegate.site.build import build_site
from bundlegate.site.build_cache import BuildCache

_SHORTEST_PAUSE = 0.2  # seconds between two looks at the files

Snapshot = dict[str, tuple[int, int]]


def configure(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    options.add_recorded_runs(parser)
    parser.add_argument(
        "--port", type=_port, default=8000, help="default: 8000; 0 picks a free one"
    )


def execute(args: Namespace) -> int:
    with TemporaryDirectory(prefix="bundlegate-") as folder, _listen(Path(folder), args) as preview:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the folder is removed
        site = _Site(args, Path(folder))
        site.build()  # before the server's thread starts, so that it can fork workers
        preview.publish()
        Thread(target=preview.serve_forever, daemon=True).start()
        show([f"Serving at http://{HOST}:{preview.server_port}/ until Ctrl-C"])
        with suppress(KeyboardInterrupt):
            while True:
                site.wait_for_change()
                try:
                    site.build()
                    preview.publish()
                except (Failure, OSError) as failure:
                    preview.problem = f"Not rebuilt: {failure}"
                    warn(preview.problem)
                gc.collect()  # the build before is full of cycles, and `main` collects seldom
        preview.shutdown()
    return 0


class _Site:
    def __init__(self, args: Namespace, folder: Path) -> None:
        self._args, self._folder = args, folder
        self._cache: BuildCache = {}
        self._watched = {
            Path(SETTINGS_FILE),
            args.outbox_dir or options.OUTBOX,
            args.verdict_dir or options.INBOX,
        }
        self._seen: Snapshot = {}
        claim_folder(folder)

    def build(self) -> None:
        started, settings = time.monotonic(), read_settings()
        self._watch(self._args.paths or map(Path, settings.roots))
        report = lint_paths(self._args.paths, settings, user_cache())
        self._watch(linted.bundle.root for linted in report.bundles)
        self._watch(linted.context_set.root for linted in report.context_sets)
        runs = recorded_runs(self._args.outbox_dir)
        verdicts = recorded_verdicts(self._args.verdict_dir)
        with progress("Building the site"):
            layout = laid_out(report, runs, settings, verdicts)
            built = build_site(layout, (), self._folder, self._cache)
        seconds = time.monotonic() - started
        warn(f"Built {built.drawn} of {built.pages} pages in {seconds:.1f} s: {report.summary}")

    def wait_for_change(self) -> None:
        while True:
            started = time.monotonic()
            now = _snapshot(self._watched)
            if now != self._seen:
                self._seen = now
                return
            time.sleep(max(_SHORTEST_PAUSE, 4 * (time.monotonic() - started)))

    def _watch(self, paths: Iterable[Path]) -> None:
        """What was seen earlier stays, so that an edit made during a build sets off the next."""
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


def _listen(folder: Path, args: Namespace) -> Preview:
    try:
        return Preview(folder, args.port)
    except OSError as error:
        why = f"cannot listen on port {args.port}: {error.strerror}"
        raise Refusal(f"{why}. Choose another with --port") from None


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError(f"'{text}' is not a port from 0 to 65535")
    return int(text)
