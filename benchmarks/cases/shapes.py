"""The commands on workspaces that are large in one way each, at a usual size and ten times that."""

import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from shutil import copy

from benchmarks.bench import BUNDLEGATE, Bench, Table, Timing
from benchmarks.cases.commands import growth_table
from benchmarks.cases.portfolio import write_portfolio
from tests.support import concept, index, write_files

COMMANDS = (
    "lint",
    "build",
    "gate --out gated",
    "pending",
    "portfolio --budget 1000000 --include-unreviewed --out plan.xlsx",
    "run --portfolio --proposals-from-mandate",
)
THROUGH_THE_API = "from bundlegate.api import Workspace; Workspace.open('.').gate(out='by-api')"


def tables(bench: Bench) -> Iterator[Table]:
    shapes: dict[str, tuple[int, Callable[[Path, int], object]]] = {
        "projects": (20, lambda root, size: write_portfolio(root, 4 * size, size)),
        "measures in one mandate": (100, lambda root, size: write_portfolio(root, size, 1)),
        "cost lines": (2_000, _write_cost_lines),
        "rows in a cited table": (500, _write_cited_table),
        "context sets": (10, _write_context_sets),
        "reference bundles": (50, _write_reference_bundles),
    }
    for number, (unit, (usual, write)) in enumerate(shapes.items()):
        sizes, columns = (usual, 10 * usual), []
        for size in sizes:
            write(root := bench.scratch / f"shape-{number}-{size}", size)
            columns.append(_column(bench, root))
        yield growth_table(f"Many {unit}", unit, sizes, columns)


def _column(bench: Bench, root: Path) -> dict[str, Timing]:
    def time(*command: str | Path) -> Timing:
        cache = f"BUNDLEGATE_CACHE_DIR={root / 'cache'}"
        return bench.time("env", cache, *command, runs=1, cwd=root)

    timings = {f"`{line.split()[0]}`": time(BUNDLEGATE, *line.split()) for line in COMMANDS}
    return timings | {"`gate` in the API": time(sys.executable, "-c", THROUGH_THE_API)}


def _write_cost_lines(root: Path, size: int) -> None:
    write_portfolio(root, 20, 1)
    file = root / "bundles/p0/cost-baseline.json"
    baseline = json.loads(file.read_text("utf-8"))
    line = {"quantity": 12, "unit_cost": 340, "unit": "m"}
    baseline["items"] |= {f"{n // 100}.{n % 100}": line for n in range(size)}
    file.write_text(json.dumps(baseline, indent=2), "utf-8")


def _write_cited_table(root: Path, size: int) -> None:
    write_portfolio(root, 20, 1)
    rows = "".join(f"| Road {n} | {1_000 + n} | {n % 90}.5 |\n" for n in range(size))
    with (root / "bundles/p0/project.md").open("a", encoding="utf-8") as page:
        page.write(f"\n| Road | Length (m) | Power (kW) |\n|---|---|---|\n{rows}")


def _write_context_sets(root: Path, size: int) -> None:
    write_portfolio(root, 20, 1)
    write_files(root, _plain_bundle("standard", 400))
    project = root / "bundles/p0"
    for number in range(size):
        write_files(root, {f"contexts/s{number}/bundle.txt": "name: p0\nbundle_id: p0\n"})
        copy(project / "mandate.json", root / f"contexts/s{number}")
    for page in (root / "bundles/standard").rglob("*.md"):
        if page.name != "index.md":
            copy(page, project)
    with (project / "index.md").open("a", encoding="utf-8") as page:
        page.write("".join(f"\n- [c{n}](c{n}.md)" for n in range(400)))


def _write_reference_bundles(root: Path, size: int) -> None:
    write_portfolio(root, 20, 1)
    for number in range(size):
        write_files(root, _plain_bundle(f"r{number}", 10))


def _plain_bundle(name: str, size: int) -> dict[str, str]:
    pages = {f"c{n}.md": concept(f"Clause {n} holds. " * 50) for n in range(size)}
    pages["index.md"] = index(*pages)
    return {f"bundles/{name}/{path}": text for path, text in pages.items()}
