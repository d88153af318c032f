"""`portfolio --budget` from files on disk: a thousand measures, and ten times as many."""

import json
from collections.abc import Iterator
from pathlib import Path
from random import Random

from benchmarks.bench import BUNDLEGATE, Bench, Table
from tests.measures.priced_project import project_files
from tests.support import concept, index, write_files

SIZES = (1_000, 50), (10_000, 50), (10_000, 500)


def tables(bench: Bench) -> Iterator[Table]:
    rows = []
    for measures, projects in SIZES:
        root = bench.scratch / f"portfolio-{measures}-{projects}"
        budget = write_portfolio(root, measures, projects) // 5
        options = "--budget", str(budget), "--include-unreviewed", "--no-cache", "--format", "json"
        timing = bench.time(BUNDLEGATE, "portfolio", *options, cwd=root)
        report = json.loads((bench.scratch / "output.log").read_text("utf-8"))
        selected = sum(each["selected"] for each in report["measures"])
        rows.append([len(report["measures"]), projects, *timing, selected, report["proven"]])
    header = "Measures", "Projects", "Seconds", "CPU seconds", "MB", "Selected", "Proven"
    yield Table("Settling and selecting with `portfolio`", header, rows)


def write_portfolio(root: Path, measures: int, projects: int) -> int:
    """Write measures with calculations and sources, two to a line, and return their whole cost."""
    random, whole_cost = Random(0), 0
    for project in range(projects):
        approaches, notes = [], {}
        for number in range(measures // projects):
            lamps, watts = random.randrange(100, 900), random.randrange(20, 60)
            investment, source = lamps * random.randrange(400, 2400), f"notes-{number // 10}.md"
            notes[source] = (
                f"{notes.get(source, '')}There are {lamps} lamps. Each saves {watts} W.\n\n"
            )
            rules = ({"requires": [f"m{number - 1}"]}, {"excludes": [f"m{number - 2}"]}, {}, {})
            approaches.append(
                {
                    "id": f"m{number}",
                    "label": f"Measure {number}",
                    "affected_codes": [f"L{number // 2}"],
                    "citations": [source, "project.md"],
                    "calculation": f"{lamps} * {watts} W * 4000 hours * 1 NOK/kWh",
                    "investment": investment,
                    "lifetime_years": random.randrange(8, 25),
                    **(random.choice(rules) if number % 4 == 3 else {}),
                }
            )
            whole_cost += investment
        lines = {each["affected_codes"][0]: 1_000_000 for each in approaches}
        files = project_files(*approaches, name=f"p{project}", lines=lines)
        pages = {name: concept(text) for name, text in notes.items()}
        pages["project.md"] = concept("The lamps burn 4000 hours a year.", type="project")
        pages["index.md"] = index(*pages)
        write_files(root, files | {f"bundles/p{project}/{n}": page for n, page in pages.items()})
    return whole_cost
