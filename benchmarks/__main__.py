import argparse
import os
import pkgutil
import platform
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import cases
from benchmarks.bench import Bench, Unavailable

NAMES = [module.name for module in pkgutil.iter_modules(cases.__path__)]

parser = argparse.ArgumentParser("python -m benchmarks", description="Prints markdown tables.")
parser.add_argument("names", nargs="*", metavar="CASE", help=f"default: all of {', '.join(NAMES)}")
parser.add_argument("--runs", type=int, default=3, help="each figure is the median of this many")
parser.add_argument(
    "--sizes",
    type=int,
    nargs=3,
    default=(10, 5_500, 55_000),
    metavar="FILES",
    help="for `commands` and `action`",
)
parser.add_argument("--corpora", type=Path, default=Path(__file__).parents[2] / "shared/corpora")
parser.add_argument(
    "--bundles",
    type=Path,
    nargs="+",
    default=(),
    metavar="FOLDER",
    help="for `lint` and `site`: time copies of these bundles instead of the usual ones",
)
parser.add_argument(
    "--peer-python",
    default=sys.executable if sys.version_info >= (3, 12) else ">=3.12",
    help="the interpreter for the peers (default: this one, if it is 3.12 or later)",
)
parser.add_argument(
    "--earlier", type=Path, metavar="COMMAND", help="an earlier bundlegate, for `action` to compare"
)
args = parser.parse_args()
if unknown := set(args.names) - set(NAMES):
    parser.error(f"no such case: {', '.join(sorted(unknown))}")

print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
with TemporaryDirectory(prefix="bundlegate-bench-") as scratch:
    bench = Bench(
        Path(scratch),
        args.corpora,
        args.peer_python,
        args.runs,
        args.sizes,
        args.bundles,
        args.earlier,
    )
    for name in args.names or NAMES:
        try:
            for table in import_module(f"benchmarks.cases.{name}").tables(bench):
                print(f"\n{table}", flush=True)
        except Unavailable as reason:
            print(f"\nThe rest of `{name}` was skipped: {reason}", flush=True)
