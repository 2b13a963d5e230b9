"""`assignable capability`: was the process stable, and can it hold its specifications."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from assignable.cli import arguments, inputs, output
from assignable.options import BASELINE, EXCLUDE, HEADING, SPECIFYING, STUDYING, given

if TYPE_CHECKING:
    from assignable.diagnoser.capability.result import Capability
    from assignable.specifications.capability.study import Study

_EXAMPLES = """\
examples:
  assignable capability examples/tool_wear.csv --baseline-rows 24 --spec ID1=7.939:7.945 --report id1.html
  assignable capability shafts.csv --subgroup 5 --spec diameter=73.95:74.05:74 --spec runout=:0.05 --json
  assignable capability moulding.xlsx --by cavity --specs drawing.csv --required 1.67
"""
_MOST_IN_FULL, _MOST_LISTED = 4, 50
_INDICES = ("Cp", "Cpk", "Cpm", "Pp", "Ppk")


def register(subparsers: arguments.Subparsers) -> None:
    parser = subparsers.add_parser(
        "capability",
        help="say whether a process is stable and can hold its specifications",
        description="Gives Cp, Cpk, Cpm, Pp and Ppk with 95% intervals, and the parts per million outside.",
        epilog=_EXAMPLES,
    )
    arguments.add_data(parser)
    parser.add_argument("--model", metavar="PATH", help="take the limits and the columns from a saved model")
    arguments.add_spec_options(parser)
    group = parser.add_argument_group("output")
    arguments.add_json_option(group)
    group.add_argument("--report", metavar="FILE", help="write a report with histograms, as one HTML file")
    arguments.add_heading_options(parser)
    group = parser.add_argument_group("method, and the rows to study (by default all, else the baseline)")
    arguments.add_options(group, (*STUDYING, *BASELINE, EXCLUDE))
    arguments.add_table_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    import assignable

    output.check_outputs([args.report], [args.data, args.specs, *inputs.model_files(args)])
    chosen = given((*STUDYING, *BASELINE, EXCLUDE), vars(args))
    if args.model is None:
        data, limits = inputs.read_file(args.data, args), given(SPECIFYING, vars(args))
    else:
        model, data = inputs.read_model_and_data(args, free=[EXCLUDE.name])
        limits = {"specs": model.specs}
    with output.progress(f"Studying {data.source}"):
        result = assignable.capability(data, **limits, **chosen)
        if args.report is not None:
            result.to_html(args.report, **given(HEADING, vars(args)))
    if args.json:
        output.print_json(result.to_dict())
        return
    _print(result)
    if args.report is not None:
        print()
        output.print_paragraph(f"Wrote {args.report}.")


def _print(result: Capability) -> None:
    from assignable.tables.names import listed

    output.print_paragraph(result.on_stability)
    output.print_paragraph(result.on_capability)
    if len(result.variables) > _MOST_IN_FULL:
        _print_overview(result.ranked)
    else:
        for study in result.variables:
            _print_study(study)
    holders: dict[str, list[str]] = {}
    for study in result.ranked[:_MOST_LISTED]:
        for note in study.notes:
            holders.setdefault(note, []).append(study.label)
    output.print_notes([*(f"{listed(labels, 4)}: {note}" for note, labels in holders.items()), *result.notes])


def _print_study(study: Study) -> None:
    from assignable.charts.sigma import ESTIMATORS
    from assignable.diagnoser.capability.result import ppm
    from assignable.incidents.wording import figure

    if study.rate or study.observed is None:
        return
    print()
    output.print_paragraph(f"{study.label}, {study.spec}: {study.count:,} values")
    if study.expected:
        assert study.mean is not None and study.sigma_within is not None
        assert study.sigma_overall and study.estimator
        print(
            f"  mean {figure(study.mean, study.sigma_overall)}, sigma {figure(study.sigma_within)} within "
            f"({ESTIMATORS[study.estimator].meaning}) and {figure(study.sigma_overall)} overall"
        )
        found = ((name, getattr(study, name.lower())) for name in _INDICES)
        lines = [
            [name, f"{each.value:.2f}", f"{each.lower:.2f} to {each.upper:.2f}"]
            for name, each in found
            if each
        ]
        output.print_table(["index", "value", "95% interval"], lines)
    expected = f", {ppm(study.expected.total)} expected" if study.expected else ""
    print(f"  ppm out of specification: {ppm(study.observed.total)} observed{expected}")


def _print_overview(studies: list[Study]) -> None:
    from assignable.diagnoser.capability.result import ppm, rate_in_words

    def line(study: Study) -> list[str]:
        values = (f"{each.value:.2f}" if each else "" for each in (study.cp, study.cpk, study.cpm, study.pp))
        shares = (ppm(each.total) if each else "" for each in (study.observed, study.expected))
        stable = {True: "yes", False: "no", None: "not known"}[study.stable]
        return [
            study.label,
            stable,
            *values,
            rate_in_words(study) if study.rate else str(study.ppk or ""),
            *shares,
        ]

    print()
    header = ["variable", "stable", *_INDICES, "ppm observed", "expected"]
    output.print_table(header, map(line, studies[:_MOST_LISTED]))
    if len(studies) > _MOST_LISTED:
        print(f"  and {len(studies) - _MOST_LISTED:,} more")
    print("\nFor every interval, add --report FILE or --json.")
