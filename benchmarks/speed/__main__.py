"""Times the library, the command and the endpoint beside their peers, and prints Markdown tables."""

import argparse
import os
import platform
import sys
import tempfile
import time
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from benchmarks.speed.tables import target_sheet
from benchmarks.speed.workload import Workload

PARTS = (
    "fitting",
    "charts",
    "capability",
    "diagnosis",
    "review",
    "layouts",
    "command",
    "endpoint",
    "latency",
)


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"default: {' '.join(PARTS)}; or pipeline alone"
    )
    parser.add_argument(
        "--pipeline", action="store_true", help="also time a default run, which takes minutes"
    )
    parser.add_argument("--most-values", type=float, default=1e7, help="skip larger inputs (default 1e7)")
    parser.add_argument("--data", type=Path, help="the folder of public data sets, to fit Tennessee Eastman")
    args = parser.parse_args(argv)
    if unknown := set(args.parts) - {*PARTS, "pipeline"}:
        parser.error(f"there is no part {min(unknown)!r}")

    peers = ", ".join(f"{name} {version(name)}" for name in ("pccpy", "bentoml", "pandas"))
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}; {peers}.\n")
    targets = []
    with tempfile.TemporaryDirectory(prefix="assignable-speed-") as folder:
        workload = Workload(Path(folder), int(args.most_values), args.data)
        for part in dict.fromkeys([*(args.parts or PARTS), *["pipeline"] * args.pipeline]):
            start = time.perf_counter()
            for sheet in import_module(f"benchmarks.speed.{part}").run(workload):
                print(sheet.markdown(), flush=True)
                targets += sheet.targets
            print(f"({part} took {time.perf_counter() - start:.0f} s)\n", file=sys.stderr)
    print(target_sheet(targets).markdown())


if __name__ == "__main__":
    main()
