"""`assignable diagnose`: is the process in control and, if not, since when, where, how and why."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from assignable.cli import arguments, inputs, output, review
from assignable.cli.fit import fit_baseline
from assignable.errors import InputError
from assignable.options import BASELINE, HEADING, STAGE, given

if TYPE_CHECKING:
    from assignable.diagnoser.model import Diagnoser
    from assignable.diagnoser.result import Result
    from assignable.incidents.incident import Incident
    from assignable.tables.table import Table

_EXAMPLES = """\
examples:
  assignable diagnose last_year.csv --report review.html
  assignable diagnose examples/tool_wear.csv --baseline-rows 24 --report report.html
  assignable diagnose today.xlsx --baseline last_month.xlsx --columns width,depth --arl0 1000
  assignable diagnose today.csv --model line2.assignable --json --fail-on-alarm
  assignable diagnose moulding.csv --by cavity --baseline-each 100
  assignable diagnose today.csv --model line2.assignable --spec width=7.9:8.1 --spec runout=:0.05

exit status: 0 when done, 1 if out of control with --fail-on-alarm, 2 for bad input
"""
_MOST_DESCRIBED = 5
_MOST_LISTED = 30
_MOST_NAMED = 3


def register(subparsers: arguments.Subparsers) -> None:
    parser = subparsers.add_parser(
        "diagnose",
        help="say whether a process is in control and, if not, what happened",
        description="Judges DATA by a baseline or a saved model: what went wrong, where and since when.\n"
        "With neither, it reviews DATA as a history: its stages, its upsets and the best baseline in it.",
        epilog=_EXAMPLES,
    )
    arguments.add_data(parser)
    reference = arguments.add_baseline_options(parser)
    reference.add_argument("--model", metavar="PATH", help="a file from `assignable fit`, or a workspace")
    arguments.add_options(reference, [STAGE])
    group = parser.add_argument_group("output")
    arguments.add_json_option(group)
    group.add_argument("--report", metavar="FILE", help="write a report, as one HTML file")
    group.add_argument("--scores", metavar="FILE", help="write row,score,limit,alarm for every row, as CSV")
    group.add_argument(
        "--fail-on-alarm", action="store_true", help="exit with 1 if there is a minor or major incident"
    )
    arguments.add_heading_options(parser)
    arguments.add_fit_options(parser)
    arguments.add_table_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    sources = [args.data, args.baseline, args.causes, args.specs, *inputs.model_files(args)]
    output.check_outputs([args.report, args.scores], sources)
    if args.baseline is None and args.model is None and not given(BASELINE, vars(args)):
        return review.run(args)
    diagnoser, data = inputs.read_model_and_data(args) if args.model is not None else _fit(args)
    with output.progress(f"Diagnosing {data.source}"):
        result = diagnoser.diagnose(data, **given(BASELINE, vars(args)))
        if args.scores is not None:
            _write_scores(result, args.scores)
        if args.report is not None:
            result.to_html(args.report, **given(HEADING, vars(args)))
    if args.json:
        output.print_json(result.to_dict())
    else:
        _print(result, args)
    return int(args.fail_on_alarm and not result.in_control)


def _fit(args: argparse.Namespace) -> tuple[Diagnoser, Table]:
    data, baseline = inputs.read_data_and_baseline(args)
    if args.baseline_rows == len(data):
        raise InputError(
            f"--baseline-rows {len(data)} takes all of {data.source}, which leaves nothing to diagnose."
        )
    return fit_baseline(baseline, args), data


def _write_scores(result: Result, path: str) -> None:
    import numpy as np

    from assignable.tables.write import write_csv

    rows = np.arange(len(result.score)) + result.first_row
    limit = np.broadcast_to(result.limit, rows.shape)
    group = {} if result.table.groups is None else {"group": result.table.groups}
    write_csv(path, {"row": rows, "score": result.score, "limit": limit, "alarm": result.alarm} | group)


def _print(result: Result, args: argparse.Namespace) -> None:
    from assignable.cli.conformance import print_conformance
    from assignable.incidents.wording import describe_incident

    incidents = result.leading
    output.print_paragraph(result.control_in())
    described = incidents if len(incidents) <= _MOST_DESCRIBED else incidents[:1]
    for number, incident in enumerate(described, start=1):
        print()
        output.print_paragraph(describe_incident(incident), f"{number}. ")
        output.print_paragraph("; ".join(incident.likely_causes) + ".", "   Likely causes: ")
    if len(incidents) > len(described):
        _print_overview(incidents)
    if result.conformance:
        print_conformance(result.conformance)
    output.print_notes(result.notes)
    if written := [path for path in (args.report, args.scores) if path is not None]:
        print()
        output.print_paragraph(f"Wrote {' and '.join(written)}.")


def _print_overview(incidents: list[Incident]) -> None:
    """The gravest of many, in time order."""
    shown = sorted(incidents[:_MOST_LISTED], key=lambda each: each.alarm_row)
    print()
    group = ["group"] * (shown[0].group is not None)
    output.print_table(
        [*group, "onset", "alarm", "end", "pattern", "severity", "confidence", "variables"], map(_line, shown)
    )
    if len(incidents) > len(shown):
        print(f"  and {len(incidents) - len(shown):,} lesser ones")
    print("\nFor sizes and likely causes, add --report FILE or --json.")


def _line(incident: Incident) -> list[object]:
    from assignable.tables.names import listed

    when = f" ({incident.onset_time})" if incident.onset_time else ""
    variables = listed(
        [f"{each.name} {each.direction or each.pattern}" for each in incident.variables], _MOST_NAMED
    )
    end = incident.end_row or "ongoing"
    return [
        *([] if incident.group is None else [incident.group]),
        f"{incident.onset_row}{when}",
        incident.alarm_row,
        end,
        incident.pattern,
        incident.severity,
        f"{incident.confidence:.0%}",
        variables,
    ]
