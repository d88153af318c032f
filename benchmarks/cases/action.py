"""The action's gate on a pull request, apart from installing, against the tests' loopback API."""

import shutil
from collections.abc import Iterator

from benchmarks.bench import BUNDLEGATE, Bench, Table
from tests.github.fake_github import FakeGitHub
from tests.github.hosted import Hosted

BUNDLES = 50


def tables(bench: Bench) -> Iterator[Table]:
    rows = [_row(bench, files) for files in (10, 100)]
    header = ["Files in each", "Seconds, site included", "CPU seconds", "API calls"]
    yield Table(f"The action's gate: one file changed among {BUNDLES} bundles", header, rows)


def _row(bench: Bench, files: int) -> list[object]:
    folder = bench.scratch / f"action-{files}"
    with FakeGitHub(folder / "github") as github:
        repo = Hosted(github, folder)
        for number in range(BUNDLES - 1):
            shutil.copytree(bench.synthetic(files), repo.work / f"bundles/b{number}")
        repo.commit("main")
        event = repo.propose({"bundles/b0/c1.md": repo.read("bundles/b0/c1.md") + "\nMore.\n"})
        workspace, environment = repo.runner(event)
        command = ["env", *map("=".join, environment.items()), BUNDLEGATE, "ci"]

        def forget() -> None:
            github.comments.clear()
            github.calls.clear()

        bench.time(*command, runs=1, cwd=workspace)  # compiles the bytecode
        timing = bench.time(*command, before=forget, cwd=workspace)
        return [files, timing.seconds, timing.cpu_seconds, len(github.calls)]
