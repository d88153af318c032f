"""The hook and the action, apart from installing. The action meets the tests' loopback API."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import mkdtemp

import yaml

from benchmarks.bench import BUNDLEGATE, Bench, Table, Timing
from benchmarks.cases.commands import SHAPES, growth_table
from benchmarks.synthetic import Shape, write_bundle
from tests.github.fake_github import FakeGitHub, git
from tests.github.hosted import Event, Hosted, settings
from tests.models.server import ModelServer
from tests.support import REPOSITORY

BUNDLES = 50
RECORDS = (1_000, 10_000)


def tables(bench: Bench) -> Iterator[Table]:
    _column(bench, bench.sizes[0], SHAPES[0])  # compiles the bytecode, as installing does
    for shape in SHAPES:
        columns = [_column(bench, size, shape) for size in bench.sizes]
        yield growth_table(
            f"The hook and the action on a {shape} bundle", "files", bench.sizes, columns
        )
    header = ["Files in each", "Seconds, site included", "CPU seconds", "API calls"]
    title = f"The action's gate: one file changed among {BUNDLES} bundles"
    yield Table(title, header, [_among_many(bench, files) for files in (10, 100)])
    columns = [_with_ledger(bench, records) for records in RECORDS]
    yield growth_table("The action with a full ledger", "records", RECORDS, columns)


@contextmanager
def hosted(bench: Bench) -> Iterator[Hosted]:
    folder = Path(mkdtemp(dir=bench.scratch))
    with FakeGitHub(folder / "github") as github:
        yield Hosted(github, folder)


def job(
    bench: Bench,
    repo: Hosted,
    event: Event,
    *options: str,
    program: Path = BUNDLEGATE,
    runs: int = 1,
) -> Timing:
    """Time a job. Each run gets a new runner."""
    timings = []
    for _ in range(runs):
        workspace, environment = repo.runner(event)
        command = "env", *map("=".join, environment.items()), program, "ci", *options
        timings.append(bench.time(*command, runs=1, cwd=workspace))
    return Timing(*map(median, zip(*timings, strict=True)))


def edit(repo: Hosted, path: str) -> dict[str, str]:
    return {path: repo.read(path) + "\nMore.\n"}


def _column(bench: Bench, size: int, shape: Shape) -> dict[str, Timing]:
    with hosted(bench) as repo:
        write_bundle(repo.work / "bundles/b", size, shape, paragraphs=1)
        repo.commit("main", {".pre-commit-config.yaml": _hook_from_this_environment()})
        os.environ["BUNDLEGATE_CACHE_DIR"] = str(repo.folder / "cache")
        os.environ["PRE_COMMIT_HOME"] = str(repo.folder / "pre-commit")

        def hook(before: Callable[[], object] = lambda: None) -> Timing:
            program = Path(sys.executable).with_name("pre-commit")
            return bench.time(program, "run", before=before, runs=1, cwd=repo.work)

        def stage_an_edit() -> None:
            with (repo.work / "bundles/b/c1.md").open("a") as page:
                page.write("\nMore.\n")
            git(repo.work, "add", "bundles/b/c1.md")

        timings = {
            "`pre-commit run`, cold": hook(),
            "`pre-commit run`, after an edit": hook(stage_an_edit),
        }
        gate = partial(job, bench, repo, repo.propose({}), runs=bench.runs)
        timings["`ci`, one file changed"] = gate()
        if bench.earlier:
            timings["The same in the earlier version"] = gate(program=bench.earlier.absolute())
        return timings | {"`ci --site=full`": gate("--site=full", runs=1)}


def _hook_from_this_environment() -> str:
    lint, _ = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    hook = lint | {"language": "system", "entry": f"'{BUNDLEGATE}' lint"}
    return json.dumps({"repos": [{"repo": "local", "hooks": [hook]}]})


def _among_many(bench: Bench, files: int) -> list[object]:
    with hosted(bench) as repo:
        for number in range(BUNDLES - 1):
            shutil.copytree(bench.synthetic(files), repo.work / f"bundles/b{number}")
        repo.commit("main")
        timing = job(bench, repo, repo.propose(edit(repo, "bundles/b0/c1.md")))
        return [files, timing.seconds, timing.cpu_seconds, len(repo.github.calls)]


def _with_ledger(bench: Bench, records: int) -> dict[str, Timing]:
    """Copies of a live run and a verdict, of which one in ten is on the gated bundle."""
    with hosted(bench) as repo, ModelServer() as model:
        repo.commit("main", {"bundlegate.toml": settings(model)})
        run = partial(job, bench, repo)
        change = repo.propose()
        run(change)
        order = repo.comment("writer", "/bundlegate run")
        run(order, "--mode=live")
        verdict_id = repo.said("pr1")[0].partition("/verdict ")[2].split()[0]
        run(repo.comment("writer", f"/verdict {verdict_id} adjust 0,81 Less"))
        _multiply(repo, records, f"pr1-{order.payload['comment']['id']}", verdict_id)
        verdict = repo.comment("writer", f"/verdict {verdict_id} approve")
        return {
            "The gate": run(change),
            "`/verdict`": run(verdict),
            "A push": run(repo.push()),
        }


def _multiply(repo: Hosted, records: int, request_id: str, verdict_id: str) -> None:
    ledger = repo.folder / "ledger"
    git(repo.folder, "clone", "--quiet", "--branch=bundlegate-ledger", repo.github.origin, ledger)
    first = {str(path.relative_to(ledger)): path.read_text() for path in ledger.rglob("*.json")}
    for copy in range(1, records // len(first)):
        renamed = {request_id: f"pr{copy + 1}-{copy}", verdict_id: f"{copy:016x}"}
        if copy % 10:
            renamed["bygg-energi-mikro"] = f"other-{copy % 10}"
        for path, text in first.items():
            for old, new in renamed.items():
                path, text = path.replace(old, new), text.replace(old, new)
            (ledger / path).write_text(text)
    git(ledger, "add", "--all")
    git(ledger, "commit", "--quiet", "-m", "Fill the ledger")
    git(ledger, "push", "--quiet")
