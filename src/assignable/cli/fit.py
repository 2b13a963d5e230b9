"""`assignable fit`: learn a process from a baseline, and save the diagnoser."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Any

from assignable.cli import options, output

if TYPE_CHECKING:
    from assignable.diagnosis.diagnoser import Diagnoser
    from assignable.tables.table import Table

_EXAMPLES = """\
examples:
  assignable fit last_month.csv --out line2.assignable
  assignable fit examples/tool_wear.csv --baseline-rows 24 --arl0 1000 --out roller.assignable
  assignable diagnose today.csv --model line2.assignable
"""

# Each is passed to `assignable.fit` under the same name, if it was given.
_OPTIONS: dict[str, dict[str, Any]] = {
    "patterns": {
        "metavar": "A,B",
        "type": options.name_list,
        "help": "look only for these, as in shift,trend",
    },
    "exclude": {
        "metavar": "ROWS",
        "type": options.row_list,
        "help": "baseline rows to leave out, as in 4,9-11",
    },
    "keep": {
        "metavar": "ROWS",
        "type": options.row_list,
        "help": "baseline rows to keep even if they look odd",
    },
    "causes": {"metavar": "FILE", "help": "your site's table of likely causes"},
    "monitor": {"metavar": "NAME", "help": "what raises alarms (default bank)"},
    "seed": {"metavar": "N", "type": options.whole_number, "help": "of the limit's simulation (default 0)"},
}


def add_fit_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("learning from the baseline")
    options.add_arl0_option(group, default=None, usual=370)
    for name, settings in _OPTIONS.items():
        group.add_argument(f"--{name}", **settings)


def fit_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in ("arl0", *_OPTIONS) if getattr(args, name) is not None}


def fit_baseline(baseline: Table, args: argparse.Namespace) -> Diagnoser:
    import assignable

    with output.progress(f"Learning from {baseline.source} and setting the alarm limit"):
        return assignable.fit(baseline, **fit_options(args))


def register(subparsers: options.Subparsers) -> None:
    parser = subparsers.add_parser(
        "fit",
        help="learn from a baseline and save the model",
        description="Learns how the process runs when all is well, sets the alarm limit and saves both.",
        epilog=_EXAMPLES,
    )
    parser.add_argument("baseline", metavar="BASELINE", help="measurements taken while the process ran well")
    parser.add_argument("--out", metavar="PATH", required=True, help="the model file to write")
    parser.add_argument(
        "--baseline-rows",
        metavar="N",
        type=options.positive_int,
        help="use only the first N rows (or subgroups)",
    )
    options.add_json_option(parser)
    add_fit_options(parser)
    options.add_table_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    output.check_outputs([args.out], [args.baseline, args.causes])
    baseline = options.read_file(args.baseline, args)
    if args.baseline_rows is not None:
        baseline = options.first_rows(baseline, args.baseline_rows)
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
