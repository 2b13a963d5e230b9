"""`assignable fit`: learn a process from a baseline, and save the diagnoser."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from assignable.cli import arguments, inputs, output
from assignable.options import BASELINE, FITTING, SPECIFYING, given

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
        return assignable.fit(baseline, **given((*BASELINE, *FITTING, *SPECIFYING), vars(args)))


def register(subparsers: arguments.Subparsers) -> None:
    parser = subparsers.add_parser(
        "fit",
        help="learn from a baseline and save the model",
        description="Learns how the process runs when all is well, sets the alarm limit and saves both.",
        epilog=_EXAMPLES,
    )
    parser.add_argument("baseline", metavar="BASELINE", help="measurements taken while the process ran well")
    parser.add_argument("--out", metavar="PATH", required=True, help="the model file to write")
    arguments.add_options(parser.add_mutually_exclusive_group(), BASELINE)
    arguments.add_json_option(parser)
    arguments.add_fit_options(parser)
    arguments.add_table_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    output.check_outputs([args.out], [args.baseline, args.causes, args.specs])
    baseline = inputs.read_file(args.baseline, args)
    diagnoser = fit_baseline(baseline, args)
    diagnoser.save(args.out)
    summary = diagnoser.describe()
    summary["notes"] = [*baseline.notes, *diagnoser.specs.notes, *summary["notes"]]
    if args.json:
        output.print_json({"model": args.out, **summary})
        return
    unit = "subgroups" if baseline.values.shape[1] > 1 else "rows"
    limit = f"The alarm limit is {diagnoser.limit:.3g},"
    if diagnoser.groups:
        limit = f"Each of its {len(diagnoser.groups):,} groups has its own alarm limit,"
    output.print_paragraph(
        f"Learned from {summary['baseline_rows']:,} {unit} of {baseline.source}. {limit} for at most one "
        f"false alarm in {diagnoser.arl0:,g} {unit} on average."
    )
    print()
    _print_variables(diagnoser)
    output.print_notes(summary["notes"])
    print()
    output.print_next(f"Saved {args.out}.", "diagnose", "DATA", "--model", args.out)


def _print_variables(diagnoser: Diagnoser) -> None:
    lines = [
        [*([group] if diagnoser.groups else []), name, f"{mean:.7g}", f"{sigma:.4g}"]
        + [str(each.specs.in_force().get(name, "none"))] * bool(diagnoser.specs)
        for group, each in (diagnoser.groups or {"": diagnoser}).items()
        for name, mean, sigma in zip(each.process.names, *each.process.as_measured, strict=True)
    ]
    header = ["group"] * bool(diagnoser.groups) + ["variable", "mean", "sigma"]
    output.print_table(header + ["specification"] * bool(diagnoser.specs), lines)
