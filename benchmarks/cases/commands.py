"""Each main command once on three sizes of bundle, and how its cost grows."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.bench import BUNDLEGATE, Bench, Table, Timing
from benchmarks.synthetic import CODE, Shape, write_bundle

SHAPES: tuple[Shape, ...] = ("flat", "deep")
PROPOSAL = {
    "measure": "A tenth less",
    "citations": ["c1.md"],
    "affected_items": [{"code": CODE, "quantity": 300_000, "unit_cost": 1}],
    "claimed_saving_nok": 30_000,
}


def tables(bench: Bench) -> Iterator[Table]:
    _column(bench, bench.sizes[0], SHAPES[0])  # compiles the bytecode, as installing does
    for shape in SHAPES:
        columns = [_column(bench, size, shape) for size in bench.sizes]
        yield growth_table(f"Every command on a {shape} bundle", "files", bench.sizes, columns)


def growth_table(
    title: str, unit: str, sizes: Sequence[int], columns: Sequence[dict[str, Timing]]
) -> Table:
    header = [
        "",
        *(f"{size:,} {unit}" for size in sizes),
        "Time grows",
        "CPU grows",
        "Memory grows",
    ]
    rows = [_row(name, [column[name] for column in columns]) for name in columns[0]]
    return Table(f"{title}; growth is from {sizes[-2]:,} to {sizes[-1]:,}", header, rows)


def _row(name: str, timings: list[Timing]) -> list[str]:
    costs = [f"{timing.seconds:.2f} s, {timing.megabytes:.0f} MB" for timing in timings]
    growth = [f"{large / medium:.1f}x" for medium, large in zip(*timings[-2:], strict=True)]
    return [name, *costs, *growth]


def _column(bench: Bench, size: int, shape: Shape) -> dict[str, Timing]:
    # Nothing is deleted between sizes: some file systems are slow to create files after that.
    home = Path(mkdtemp(dir=bench.scratch))
    os.environ["BUNDLEGATE_CACHE_DIR"] = str(home / "cache")
    write_bundle(home / "b", size, shape, paragraphs=1)
    (home / "proposal.json").write_text(json.dumps(PROPOSAL))
    artefact = "build/artefacts/b.zip"

    def time(*arguments: str, before: Callable[[], object] = lambda: None) -> Timing:
        return bench.time(BUNDLEGATE, *arguments, before=before, runs=1, cwd=home)

    def edit(text: str) -> Callable[[], object]:
        return lambda: _append(home / "b" / "c1.md", text)

    def unlink_a_concept() -> None:
        (home / "b" / "new.md").write_text("---\ntype: reference\ntitle: New\n---\nText.\n")

    def commit_and_edit() -> None:
        _commit(home)
        _append(home / "b" / "c1.md", "\nStill more.\n")

    return {
        "`lint`, cold": time("lint", "b"),
        "`lint`, after an edit": time("lint", "b", before=edit("\nMore.\n")),
        "`lint --fix`": time("lint", "b", "--fix", before=unlink_a_concept),
        "`build`": time("build", "b", before=bench.remover(home / "cache")),
        "`gate`": time("gate", "b", "--out", "gated", before=bench.remover(home / "cache")),
        "`gate --base`, after an edit": time(
            "gate", "b", "--base", "HEAD", "--out", "gated", before=commit_and_edit
        ),
        "`verify`": time("verify", artefact),
        "`context`": time("context", artefact),
        "`diff` of a revision": time("diff", "HEAD", "b"),
        "`diff` of two artefacts": time("diff", artefact, "gated/artefacts/b.zip"),
        "`validate`": time("validate", "proposal.json", "--bundle-dir", "b"),
        "`run --live-dry-run`": time("run", "--bundle-dir", "b", "--live-dry-run"),
        "`run --proposals-from-mandate`": time(
            "run", "--bundle-dir", "b", "--proposals-from-mandate"
        ),
    }


def _commit(home: Path) -> None:
    """Into one pack, since a loose file for each object would take longer than what is timed."""
    settings = "user.name=benchmark", "user.email=", "core.bigFileThreshold=1", "gc.auto=0"
    git = ["git", *(part for setting in settings for part in ("-c", setting))]
    for arguments in (["init", "--quiet"], ["add", "b"], ["commit", "--quiet", "--message=b"]):
        subprocess.run([*git, *arguments], cwd=home, check=True)


def _append(page: Path, text: str) -> None:
    with page.open("a") as file:
        file.write(text)
