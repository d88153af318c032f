"""Whether a page of the site costs the same in a bundle ten times the size."""

import os
import re
import subprocess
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


def _megabytes_under(parent: int) -> float:
    """Of all its descendants, with memory that they share counted once."""
    listing = subprocess.check_output(["ps", "-e", "-o", "pid=,ppid="]).splitlines()
    parents = dict(map(int, line.split()) for line in listing)
    kilobytes, family = 0, {parent}
    while family := {pid for pid in parents if parents[pid] in family}:
        for pid in family:
            with suppress(OSError):  # a process may end at any moment
                memory = Path(f"/proc/{pid}/smaps_rollup").read_text()
                kilobytes += sum(map(int, re.findall(r"Pss: +(\d+)", memory)))
    return kilobytes / 1024
