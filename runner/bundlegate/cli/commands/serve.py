"""`bundlegate serve`: previews the site, and reloads it as files change."""

import gc
import signal
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from bundlegate.app.live_site import LiveSite
from bundlegate.app.preview_server import HOST, Preview
from bundlegate.base.errors import Failure, Refusal
from bundlegate.cli import options
from bundlegate.cli.session import open_workspace
from bundlegate.cli.terminal import show, warn


def configure(parser: ArgumentParser) -> None:
    options.add_paths(parser)
    options.add_recorded_runs(parser)
    parser.add_argument(
        "--port", type=_port, default=8000, help="default: 8000; 0 picks a free one"
    )


def execute(args: Namespace) -> int:
    with TemporaryDirectory(prefix="bundlegate-") as folder, _listen(Path(folder), args) as preview:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the folder is removed
        site = LiveSite(open_workspace(args), args.paths, Path(folder))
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
