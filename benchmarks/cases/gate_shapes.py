"""The gate and the action after one edit, in repositories of other shapes than one large bundle."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.bench import BUNDLEGATE, Bench, Table
from benchmarks.cases.action import edit, hosted, job
from benchmarks.synthetic import write_bundle


def many_bundles(root: Path) -> str:
    for number in range(500):
        _project(root, number)
    return "p0/c1.md"


def deep_tree(root: Path) -> str:
    """Each folder holds the next, 100 deep, and 50 concepts."""
    _project(root, 0)
    folder = root / "p0"
    for _ in range(100):
        with (folder / "index.md").open("a") as index:
            index.write("- [Next](d/index.md)\n")
        folder /= "d"
        _reference(folder, 50)
    return f"{folder.relative_to(root).as_posix()}/c1.md"


def shared_standard(root: Path) -> str:
    _reference(root / "standard", 5_000)
    for number in range(50):
        index = _project(root, number) / "index.md"
        index.write_text(f"---\nreferences: [standard]\n---\n{index.read_text()}")
    return "standard/c1.md"


SHAPES: dict[str, Callable[[Path], str]] = {  # each writes bundles, and names the file to edit
    "500 projects of 10 files": many_bundles,
    "5,000 files, 100 folders deep": deep_tree,
    "A standard of 5,000 files that 50 projects name": shared_standard,
}


def tables(bench: Bench) -> Iterator[Table]:
    header = ["Shape", "Command", "Seconds", "CPU seconds", "MB"]
    rows = [[name, *row] for name, write in SHAPES.items() for row in _rows(bench, write)]
    yield Table("After one edit, in other shapes", header, rows)


def _rows(bench: Bench, write: Callable[[Path], str]) -> Iterator[list[object]]:
    with hosted(bench) as repo:
        edited = write(repo.work / "bundles")
        repo.commit("main")
        yield ["The action", *job(bench, repo, repo.propose(edit(repo, f"bundles/{edited}")))]
        for options in ((), ("--base", "main")):
            cold = bench.remover(repo.work / "build")
            gate = BUNDLEGATE, "gate", "--no-cache", *options
            timing = bench.time(*gate, before=cold, runs=1, cwd=repo.work)
            yield [f"`{' '.join(('gate', *options[:1]))}`", *timing]


def _project(root: Path, number: int) -> Path:
    folder, model = root / f"p{number}", root.parent.parent / "model-project"
    if not model.exists():
        write_bundle(model, 10, "flat", paragraphs=1)
    shutil.copytree(model, folder)
    for file in folder.glob("*.json"):
        file.write_text(file.read_text().replace('"P"', f'"P{number}"'))
    return folder


def _reference(folder: Path, files: int) -> None:
    write_bundle(folder, files, "flat", paragraphs=1)
    for file in folder.glob("*.json"):
        file.unlink()
