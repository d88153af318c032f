"""Choosing what to fund, among a thousand measures and ten times as many."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

from benchmarks.bench import Bench, Table
from bundlegate.measures.funding.selection import select, value_by_budget
from tests.measures.portfolios import large_case

SIZES = (1_000, 50), (10_000, 50), (10_000, 500)


def tables(bench: Bench) -> Iterator[Table]:
    rows = []
    for measures, projects in SIZES:
        # The solver's time varies with the case, so each run has a portfolio of its own.
        cases = [large_case(measures, projects, seed) for seed in range(bench.runs)]
        budgeted = [_timed(partial(select, *case)) for case in cases]
        unlimited = [
            _timed(partial(select, it, terms._replace(budget=None))) for it, terms in cases
        ]
        charts = [_timed(partial(value_by_budget, *case)) for case in cases]
        seconds = [median(took for took, _ in runs) for runs in (budgeted, unlimited, charts)]
        proven = sum(selection.is_proven for _, selection in budgeted)
        rows.append([measures, projects, *seconds, f"{proven} of {len(cases)}"])
    header = "Measures", "Projects", "With a budget", "With none", "The chart", "Proven"
    yield Table("What to fund, in CPU seconds", header, rows)


def _timed(work: Callable[[], object]) -> tuple[float, object]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result
