"""Measures false alarms, delays and diagnoses with the default settings, and prints Markdown tables."""

import argparse
import os
from importlib import import_module
from pathlib import Path

from benchmarks.speed.tables import target_sheet

PARTS = (
    "plain_faults",
    "false_alarms",
    "counts",
    "groups",
    "history",
    "capability",
    "detection",
    "windows",
    "year",
    "plants",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.trust", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: {' '.join(PARTS)}")
    parser.add_argument(
        "--data", type=Path, help="the folder of public data sets, for `plants` and `history`"
    )
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)!r}")
    if "plants" in args.parts and not args.data:
        parser.error("the part `plants` needs --data")
    # The parts run a process on each core, and more threads would only get in each other's way.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    targets = []
    for part in args.parts or PARTS[: None if args.data else -1]:
        run = import_module(f"benchmarks.trust.{part}").run
        for sheet in run(args.data) if part in ("history", "plants") else run():
            print(sheet.markdown(), flush=True)
            targets += sheet.targets
    print(target_sheet(targets).markdown())


if __name__ == "__main__":
    main()
