"""`assignable simulate`: a sample file with a chosen fault, to try things on."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING, Any

from assignable.cli import arguments, output
from assignable.errors import InputError

if TYPE_CHECKING:
    from assignable.arrays import Array
    from assignable.faults.scenario import Disturbance
    from assignable.process.model import Process

_EXAMPLES = """\
examples:
  assignable simulate --out sample.csv
  assignable simulate --pattern cycle --period 12 --in x2,x3 --onset 140 --out cycle.csv
  assignable simulate --pattern shift --size=-1.5 --subgroup 5 --variables 1 --out subgroups.csv
  assignable simulate --pattern normal --rows 1000 --autocorrelation 0.8 > quiet.csv
"""
_MEAN = 10.0
_DECIMALS = 4

_OPTIONS: dict[str, dict[str, Any]] = {
    "--out": {"metavar": "FILE", "help": "the CSV file to write (default: standard output)"},
    "--pattern": {
        "metavar": "NAME",
        "type": str.lower,
        "default": "shift",
        "help": "shift (default), trend, cycle, mixture, systematic, variance, spike, or normal for none",
    },
    "--in": {
        "dest": "at_fault",
        "metavar": "A,B",
        "type": arguments.name_list,
        "default": ["x1"],
        "help": "the variables at fault (default x1)",
    },
    "--size": {
        "metavar": "S",
        "type": arguments.number,
        "help": "in standard deviations, negative for down; per row for a trend; the new one for variance",
    },
    "--onset": {
        "metavar": "ROW",
        "type": arguments.positive_int,
        "help": "the fault's first row (default: three quarters of the way)",
    },
    "--period": {"metavar": "ROWS", "type": arguments.number, "default": 8, "help": "of a cycle (default 8)"},
    "--rows": {
        "metavar": "N",
        "type": arguments.positive_int,
        "default": 200,
        "help": "or subgroups (default 200)",
    },
    "--variables": {
        "metavar": "N",
        "type": arguments.positive_int,
        "default": 3,
        "help": "how many (default 3)",
    },
    "--subgroup": {
        "metavar": "N",
        "type": arguments.positive_int,
        "default": 1,
        "help": "its size (default 1)",
    },
    "--correlation": {
        "metavar": "RHO",
        "type": arguments.number,
        "default": 0.3,
        "help": "between any two variables (default 0.3)",
    },
    "--autocorrelation": {
        "metavar": "PHI",
        "type": arguments.number,
        "default": 0.0,
        "help": "between one row and the next (default 0)",
    },
    "--seed": {
        "metavar": "N",
        "type": arguments.whole_number,
        "default": 0,
        "help": "of the noise (default 0)",
    },
}


def register(subparsers: arguments.Subparsers) -> None:
    parser = subparsers.add_parser(
        "simulate",
        help="write a sample file with a chosen fault",
        description=f"Writes variables x1, x2, ... with mean {_MEAN:g} and sigma 1, and one fault.",
        epilog=_EXAMPLES,
    )
    for flag, settings in _OPTIONS.items():
        parser.add_argument(flag, **settings)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from assignable.faults.scenario import Scenario, simulate
    from assignable.tables.write import write_csv, write_rows

    output.check_outputs([args.out])
    process = _process(args)
    onset = args.onset or args.rows * 3 // 4 + 1
    faults = () if args.pattern == "normal" else (_fault(args, process, onset),)
    with output.progress("Simulating"):
        columns = _columns(simulate(Scenario(process, faults), 1, args.rows, args.seed)[0], process)
        if args.out is not None:
            write_csv(args.out, columns)
    if args.out is None:
        write_rows(sys.stdout, columns)
        return
    unit = "subgroup" if args.subgroup > 1 else "row"
    fault = f"{args.pattern} in {', '.join(args.at_fault)} from {unit} {onset}" if faults else "no fault"
    baseline = min(args.rows // 2, onset - 1) if faults else args.rows // 2
    done = f"Wrote {args.rows:,} {unit}s to {args.out}, with {fault}."
    output.print_next(done, "diagnose", args.out, "--baseline-rows", str(baseline))


def _process(args: argparse.Namespace) -> Process:
    import numpy as np

    from assignable.process.model import Process
    from assignable.tables.limits import MAX_CELLS, MAX_ROWS, MAX_VARIABLES

    rows, p = args.rows * args.subgroup, args.variables
    if rows > MAX_ROWS or p > MAX_VARIABLES or rows * p > MAX_CELLS:
        raise InputError(
            f"The limits are {MAX_ROWS:,} rows, {MAX_VARIABLES:,} variables and {MAX_CELLS:,} values in all."
        )
    if not -1 / max(p - 1, 1) < args.correlation < 1:
        raise InputError(
            f"With {p} variables, --correlation must lie between {-1 / max(p - 1, 1):.3g} and 1."
        )
    if not -1 < args.autocorrelation < 1:
        raise InputError("--autocorrelation must lie between -1 and 1.")
    covariance = args.correlation + (1 - args.correlation) * np.eye(p)
    return Process.given(np.full(p, _MEAN), covariance, subgroup=args.subgroup, phi=args.autocorrelation)


def _fault(args: argparse.Namespace, process: Process, onset: int) -> Disturbance:
    from assignable.faults.patterns import CONDITIONS, chosen_patterns, pattern_named
    from assignable.faults.scenario import Disturbance
    from assignable.tables.names import NameIndex

    asked = args.pattern.strip().lower()
    pattern = asked if asked in CONDITIONS else chosen_patterns([asked])[0]
    if onset > args.rows:
        raise InputError(f"--onset is {onset:,}, but there are only {args.rows:,} rows.")
    if args.period <= 2:
        raise InputError("--period must be more than 2 rows. For a period of 2, use --pattern systematic.")
    size = sum(pattern_named(pattern).sizes) / 2 if args.size is None else args.size
    if size == 0 or (pattern_named(pattern).kind == "scale" and size < 0):
        raise InputError(f"--size cannot be {size:g} for {pattern}. For no fault, use --pattern normal.")
    at_fault = NameIndex(process.names).require(args.at_fault)
    sizes = [size * (at in at_fault) for at in range(len(process.names))]
    return Disturbance(pattern, sizes, onset=onset, period=args.period)


def _columns(values: Array, process: Process) -> dict[str, Array]:
    import numpy as np

    steps, size, _ = values.shape
    measured = values.reshape(steps * size, -1).round(_DECIMALS).T
    counter = "subgroup" if size > 1 else "sample"
    return {counter: np.arange(1, steps + 1).repeat(size), **dict(zip(process.names, measured, strict=True))}
