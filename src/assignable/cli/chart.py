"""`assignable chart`: a classical control chart."""

from __future__ import annotations

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from assignable.charts.registry import CHARTS
from assignable.cli import arguments, inputs, output
from assignable.options import (
    ARL0,
    BASELINE,
    EXCLUDE,
    LAYOUT,
    NAME,
    NUMBER,
    NUMBERS,
    STAGE,
    Kind,
    Option,
    given,
)

if TYPE_CHECKING:
    from assignable.charts.groups import GroupCharts
    from assignable.charts.result import ChartResult

_EXAMPLES = """\
examples:
  assignable chart individuals examples/tool_wear.csv --columns ID1 --baseline-rows 24 --plot id1.png
  assignable chart t2 examples/tool_wear.csv --baseline-rows 24 --alpha 0.001 --json
  assignable chart xbar today.csv --baseline last_month.csv --subgroup sample --rules nelson
  assignable chart ewma fill.csv --mean 50 --sigma 2 --smoothing 0.1 --arl0 500
  assignable chart p cans.csv --counts leaking --size inspected --laney
  assignable chart individuals trial.csv --stage phase --plot before_and_after.png
"""
_MOST_EVENTS = 25

# Each is passed to `assignable.chart` under the same name, if it was given.
_OPTIONS = (
    replace(ARL0, default=None),
    STAGE,
    EXCLUDE,
    Option("mean", NUMBERS, "the known mean; one for each variable"),
    Option("sigma", NUMBERS, "the known standard deviation of single measurements"),
    Option("estimator", NAME, "of sigma: moving_range, range, sd, pooled or overall"),
    Option("alpha", NUMBER, "the chance of a false alarm on one row"),
    Option("limit", NUMBER, "the textbook's L, h or H (3; 5 for cusum)"),
    Option("rules", Kind(str, "A,B"), "western_electric, nelson, none, or single rules such as same_side=7"),
    Option("smoothing", NUMBER, "the lambda of ewma (0.2) and mewma (0.1)"),
    Option("allowance", NUMBER, "the k of cusum and mcusum (0.5)"),
    Option("method", NAME, "of mcusum: crosier or mc1"),
)


def register(subparsers: arguments.Subparsers) -> None:
    parser = subparsers.add_parser(
        "chart",
        help="draw a classical control chart",
        description="Charts DATA against a baseline (Phase II) or, without one, against itself (Phase I).",
        epilog=_EXAMPLES,
    )
    parser.add_argument("kind", metavar="KIND", type=str.lower, choices=CHARTS, help=" ".join(CHARTS))
    parser.add_argument("data", metavar="DATA", help="the measurements")
    arguments.add_baseline_options(parser)
    arguments.add_json_option(parser)
    parser.add_argument("--plot", metavar="FILE", help="write the chart as .png, .svg or .pdf")
    parser.add_argument(
        "--fail-on-alarm", action="store_true", help="exit with 1 on a signal or a run rule hit"
    )
    group = parser.add_argument_group("limits and rules")
    arguments.add_options(group, _OPTIONS)
    group.add_argument(
        "--steady",
        action=argparse.BooleanOptionalAction,
        help="ewma and mewma: the long-run variance throughout",
    )
    group.add_argument(
        "--laney", action="store_true", default=None, help="p and u: allow for the variation between samples"
    )
    arguments.add_table_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from assignable.charts.charting import chart

    output.check_outputs([args.plot], [args.data, args.baseline])
    switches = {name: value for name in ("steady", "laney") if (value := getattr(args, name)) is not None}
    chosen = given((*_OPTIONS, *BASELINE, *LAYOUT), vars(args)) | switches
    result = chart(
        args.kind, inputs.source(args.data), args.baseline and inputs.source(args.baseline), **chosen
    )
    if args.plot:
        result.plot(args.plot)
    if args.json:
        output.print_json(result.to_dict())
    else:
        _print(result)
    return int(args.fail_on_alarm and not result.in_control)


def _print(result: ChartResult | GroupCharts) -> None:
    from assignable.charts.groups import GroupCharts
    from assignable.process.health import list_rows

    unit = "subgroups" if result.table.values.shape[1] > 1 else "rows"
    charts = result.charts if isinstance(result, GroupCharts) else {"": result}
    first = next(iter(charts.values()))
    output.print_paragraph(
        f"{first.title} of {', '.join(first.chart.process.names)}: {len(result.table):,} {unit}."
    )
    staged = result.table.stages is not None
    for name in sorted(charts, key=lambda name: not staged and charts[name].in_control)[:_MOST_EVENTS]:
        center, lower, upper = map(_span, (charts[name].center, charts[name].lower, charts[name].upper))
        opening = f"{'Stage' if staged else 'Group'} {name}: centre" if name else "Centre"
        output.print_paragraph(f"{opening} {center}, lower limit {lower}, upper limit {upper}.")
    output.print_paragraph(f"Signals: {list_rows(result.signals) or 'none'}.")
    for name, rows in result.rules.items():
        output.print_paragraph(f"Run rule {name}: {list_rows(rows)}.")
    if events := result.events:
        lines = [_line(result, event) for event in events[:_MOST_EVENTS]]
        header = [name for name in lines[0] if any(line[name] for line in lines)]
        print()
        output.print_table(header, [[line[name] for name in header] for line in lines])
        if len(events) > _MOST_EVENTS:
            print(f"  and {len(events) - _MOST_EVENTS:,} more; --json lists all")
    output.print_notes(result.notes)


def _line(result: ChartResult | GroupCharts, event: dict[str, Any]) -> dict[str, str]:
    leading = result.decomposition(event["row"])[:3]
    return {
        "row": str(event["row"]),
        "group": event.get("group", ""),
        "stage": event.get("stage", ""),
        "time": event["time"] or "",
        "statistic": "" if event["statistic"] is None else f"{event['statistic']:.6g}",
        "rule": event["rule"],
        "T² given the others": ", ".join(
            f"{term['name']} {term['given_others'] or 0:.1f}" for term in leading
        ),
    }


def _span(line: Any) -> str:
    return f"{line:.7g}" if isinstance(line, float) else f"{line.min():.7g} to {line.max():.7g}"
