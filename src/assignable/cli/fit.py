"""`assignable fit`: learn a process from a baseline, and save the diagnoser."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from assignable.cli import arguments, inputs, output
from assignable.options import BASELINE_ROWS, FITTING, given

if TYPE_CHECKING:
    from assignable.diagnoser.model import Diagnoser
    from assignable.tables.table import Table

_EXAMPLES = """\
examples:
  assignable fit last_month.csv --out line2.assignable
  assignable fit examples/tool_wear.csv --baseline-rows 24 --arl0 1000 --out roller.assignable
  assignable diagnose today.csv --model line2.assignable
"""


def fit_baseline(baseline: Table, args: argparse.Namespace) -> Diagnoser:
    import assignable

    with output.progress(f"Learning from {baseline.source} and setting the alarm limit"):
        return assignable.fit(baseline, **given(FITTING, vars(args)))


def register(subparsers: arguments.Subparsers) -> None:
    parser = subparsers.add_parser(
        "fit",
        help="learn from a baseline and save the model",
        description="Learns how the process runs when all is well, sets the alarm limit and saves both.",
        epilog=_EXAMPLES,
    )
    parser.add_argument("baseline", metavar="BASELINE", help="measurements taken while the process ran well")
    parser.add_argument("--out", metavar="PATH", required=True, help="the model file to write")
    arguments.add_options(parser, [BASELINE_ROWS])
    arguments.add_json_option(parser)
    arguments.add_fit_options(parser)
    arguments.add_table_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from assignable.tables.table import first_rows

    output.check_outputs([args.out], [args.baseline, args.causes])
    baseline = inputs.read_file(args.baseline, args)
    if args.baseline_rows is not None:
        baseline = first_rows(baseline, args.baseline_rows)
    diagnoser = fit_baseline(baseline, args)
    diagnoser.save(args.out)
    summary = diagnoser.describe()
    summary["notes"] = [*baseline.notes, *summary["notes"]]
    if args.json:
        output.print_json({"model": args.out, **summary})
        return
    unit = "subgroups" if baseline.values.shape[1] > 1 else "rows"
    output.print_paragraph(
        f"Learned from {len(baseline):,} {unit} of {baseline.source}. The alarm limit is "
        f"{diagnoser.limit:.3g}, for at most one false alarm in {diagnoser.arl0:,g} {unit} on average."
    )
    process = diagnoser.process
    print()
    output.print_table(
        ["variable", "mean", "sigma"],
        zip(
            process.names,
            (f"{x:.7g}" for x in process.mean),
            (f"{x:.4g}" for x in process.sigma),
            strict=True,
        ),
    )
    output.print_notes(summary["notes"])
    print()
    output.print_next(f"Saved {args.out}.", "diagnose", "DATA", "--model", args.out)
