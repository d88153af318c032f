"""Whether a page of the site costs the same in a bundle ten times the size."""

from collections.abc import Iterator

from benchmarks.bench import BUNDLEGATE, Bench, Table


def tables(bench: Bench) -> Iterator[Table]:
    rows = []
    for files in (5_500, 55_000):
        build = BUNDLEGATE, "build", bench.synthetic(files), "--no-cache"
        timing = bench.time(*build, before=bench.remover("build"), runs=1)
        rows.append([files, timing.seconds, 1000 * timing.cpu_seconds / files, timing.megabytes])
    bench.remover("build")()
    header = ["Files", "Seconds", "CPU ms a file", "MB in the largest process"]
    yield Table("Cold site build as the bundle grows", header, rows)
