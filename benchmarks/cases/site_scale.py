"""Whether a page of the site costs the same in a bundle ten times the size."""

import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

from benchmarks.bench import BUNDLEGATE, Bench, Table, Unavailable


def tables(bench: Bench) -> Iterator[Table]:
    if not Path("/proc/self/smaps_rollup").exists():
        raise Unavailable("only Linux says how much memory processes share")
    rows, cold = [], bench.remover("build", "site-cache")
    cache = f"BUNDLEGATE_CACHE_DIR={bench.scratch / 'site-cache'}"
    for files in (5_500, 55_000):
        build = "env", cache, BUNDLEGATE, "build", bench.synthetic(files)
        cold()
        with ThreadPoolExecutor(1) as pool:
            building, together = pool.submit(bench.time, *build, runs=1), 0.0
            while wait([building], timeout=0.2).not_done:
                together = max(together, _megabytes_under(os.getpid()))
        seconds, cpu_seconds, largest = building.result()
        rows.append([files, seconds, 1000 * cpu_seconds / files, largest, max(together, largest)])
    cold()
    header = ["Files", "Seconds", "CPU ms a file", "MB, largest process", "MB, all processes"]
    yield Table("Cold site build as the bundle grows", header, rows)


def _megabytes_under(parent: int | str) -> float:
    """Of all its descendants, with memory that they share counted once."""
    total = 0.0
    with suppress(OSError):  # a process may end at any moment
        for children in Path(f"/proc/{parent}/task").glob("*/children"):
            for child in children.read_text().split():
                share = re.search(r"Pss: +(\d+)", Path(f"/proc/{child}/smaps_rollup").read_text())
                total += (int(share[1]) / 1024 if share else 0) + _megabytes_under(child)
    return total
