"""Installing as the action does, and the first gate after it, which compiles what it imports.

Cold is with an empty uv cache, as on GitHub's runners. It needs a package index, and its time
depends on the way there.
"""

import shutil
import sys
from collections.abc import Iterator, Mapping

from benchmarks.bench import Bench, Table
from tests.support import EXAMPLES, REPOSITORY

GATE = {"GITHUB_EVENT_NAME": "pull_request", "MODE": "dry-run", "SITE": "auto", "EXTRAS": ""}
JOBS = {
    "Everything, as `pip install .`": None,
    "A live run": GATE | {"GITHUB_EVENT_NAME": "issue_comment", "MODE": "live"},
    "The gate": GATE,
    "The gate, `site: none`": GATE | {"SITE": "none"},
}
EVERYTHING = 'uv venv -q "$0" && uv pip install -q --python "$0" --constraints constraints.txt .'


def tables(bench: Bench) -> Iterator[Table]:
    header = ["Job", "Cold", "CPU", "Cached", "CPU", "First gate", "Packages", "Files", "MB"]
    rows = [[name, *_row(bench, inputs)] for name, inputs in JOBS.items()]
    yield Table("Installing the action, in seconds", header, rows)


def _row(bench: Bench, inputs: Mapping[str, str] | None) -> list[object]:
    home, cache, temporary = (bench.scratch / name for name in ("installed", "uv-cache", "tmp"))
    variables = {"UV_CACHE_DIR": cache, "UV_PYTHON": sys.executable, **(inputs or {})}
    script = (".action/install",) if inputs else ("-c", EVERYTHING)
    command = "env", *(f"{key}={value}" for key, value in variables.items()), "bash", *script, home
    cold = bench.time(*command, before=bench.remover(home, cache), cwd=REPOSITORY)
    cached = bench.time(*command, before=bench.remover(home), cwd=REPOSITORY)
    files = [path for path in home.rglob("*") if path.is_file() and not path.is_symlink()]
    size = sum(file.stat().st_size for file in files) / 1024**2
    packages = len(list(home.glob("lib/*/site-packages/*.dist-info")))

    shutil.rmtree(temporary, ignore_errors=True)  # where compiled templates are kept
    temporary.mkdir()
    site = ("--no-site",) if inputs and inputs["SITE"] == "none" else ()
    gate = home / "bin/bundlegate", "gate", EXAMPLES / "bygg-energi-mikro", *site
    first = bench.time("env", f"TMPDIR={temporary}", *gate, before=bench.remover("build"), runs=1)
    return [*cold[:2], *cached[:2], first.seconds, packages, len(files), size]
