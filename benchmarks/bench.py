"""What every case needs: inputs, peers, a stopwatch and a table."""

import os
import shutil
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import NamedTuple
from zlib import crc32

from benchmarks.synthetic import Shape, write_bundle

BUNDLEGATE = Path(sys.executable).with_name("bundlegate")
PEERS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "bundlegate-peers")


class Unavailable(Exception):
    """An input or a peer that this machine cannot supply."""


class Timing(NamedTuple):
    seconds: float  # wall time of the whole process
    cpu_seconds: float
    megabytes: float  # the peak of the largest process


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    def __str__(self) -> str:
        lines = (self.header, ["---"] * len(self.header), *self.rows)
        return f"### {self.title}\n\n" + "\n".join(
            f"| {' | '.join(map(_cell, line))} |" for line in lines
        )


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")
    return str(value)


@dataclass(frozen=True)
class Bench:
    scratch: Path
    corpora: Path
    peer_python: str
    runs: int
    sizes: Sequence[int]  # of the bundles on which growth is measured
    own_bundles: Sequence[Path] = ()
    earlier: Path | None = None  # an earlier version's command, to time beside this one

    def copies_of_own_bundles(self) -> dict[str, Path]:
        """Copy the bundles that the user named, since a case edits its input."""
        return {
            f"`{folder.name}`": shutil.copytree(
                folder, self.scratch / f"own-{folder.name}", dirs_exist_ok=True
            )
            for folder in map(Path.resolve, self.own_bundles)
        }

    def corpus(self, name: str) -> Path:
        archive = self.corpora / f"{name}.tar.xz"
        if not archive.exists():
            raise Unavailable(f"{archive} is absent; name its folder with --corpora")
        if not (self.scratch / name).exists():
            with tarfile.open(archive) as tar:
                tar.extraction_filter = getattr(tarfile, "data_filter", None)  # from Python 3.11.4
                tar.extractall(self.scratch)
        return self.scratch / name

    def synthetic(self, files: int, shape: Shape = "deep", paragraphs: int = 6) -> Path:
        """A run-ready project bundle with a mandate."""
        root = self.scratch / f"{shape}-{files}-{paragraphs}"
        if not root.exists():
            write_bundle(root, files, shape, paragraphs)
        return root

    def peer(self, requirement: str, program: str) -> Path:
        """A program from a package, installed in an environment of its own."""
        home = PEERS / f"{requirement}-{crc32(self.peer_python.encode()):08x}"
        if not (home / "bin" / program).exists():
            create = "uv", "venv", "--quiet", "--clear", "--python", self.peer_python, home
            install = "uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", home
            if subprocess.call(create) or subprocess.call([*install, requirement]):
                raise Unavailable(f"{requirement} did not install; see --peer-python")
        return home / "bin" / program

    def time(
        self,
        *command: str | Path,
        before: Callable[[], object] = lambda: None,
        runs: int | None = None,
        exit_codes: Sequence[int] = (0,),
        cwd: Path | None = None,
    ) -> Timing:
        """The median of several runs, with `before` called ahead of each and not timed."""
        timings = []
        for _ in range(runs or self.runs):
            before()
            timings.append(self._time_once(command, exit_codes, cwd or self.scratch))
        return Timing(*map(median, zip(*timings, strict=True)))

    def remover(self, *names: str | Path) -> Callable[[], object]:
        """A `before` that makes a run cold."""
        return lambda: [shutil.rmtree(self.scratch / name, ignore_errors=True) for name in names]

    def _time_once(
        self, command: Sequence[str | Path], exit_codes: Sequence[int], cwd: Path
    ) -> Timing:
        environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTHON")}
        log = self.scratch / "output.log"
        with log.open("wb") as output:
            start = time.perf_counter()
            process = subprocess.Popen(
                command, cwd=cwd, env=environment, stdout=output, stderr=output
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        # A program that fails at once would otherwise look very fast.
        if process.returncode not in exit_codes:
            raise RuntimeError(f"{command} exited {process.returncode}:\n{log.read_text()[-2000:]}")
        per_megabyte = 1024**2 if sys.platform == "darwin" else 1024
        return Timing(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / per_megabyte)
