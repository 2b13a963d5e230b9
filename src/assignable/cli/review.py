"""`assignable diagnose` with no baseline: a review of the history."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from assignable.cli import inputs, output
from assignable.errors import InputError
from assignable.options import CONTEXT, EXCLUDE, FITTING, HEADING, LAYOUT, REVIEWING, SPECIFYING, given
from assignable.terminal import printable

if TYPE_CHECKING:
    from assignable.diagnoser.review.changes import Event
    from assignable.diagnoser.review.result import Review

_MOST_LISTED, _MOST_COLUMNS, _MOST_WITH_CAUSES = 20, 4, 3


def run(args: argparse.Namespace) -> int:
    import assignable

    unused = [
        option.flag
        for option in FITTING
        if option not in REVIEWING and getattr(args, option.name) is not None
    ]
    if unused := unused + ["--scores"] * (args.scores is not None):
        raise InputError(
            f"{unused[0]} needs a baseline: give --baseline, --baseline-rows or --model. "
            "Without any of them, the history is reviewed."
        )
    with output.progress(f"Reviewing {args.data}"):
        review = assignable.review(
            inputs.source(args.data), **given((*LAYOUT, *REVIEWING, *SPECIFYING), vars(args))
        )
        if args.report is not None:
            review.to_html(args.report, **given(HEADING, vars(args)))
    if args.json:
        output.print_json(review.to_dict())
    else:
        _print(review)
        if args.report is not None:
            print()
            output.print_paragraph(f"Wrote {args.report}.")
    return int(args.fail_on_alarm and not review.in_control)


def choose_baseline(args: argparse.Namespace) -> None:
    """For `init`: makes the measurements the baseline's file, with the rows that a review recommends."""
    import assignable
    from assignable.diagnoser.review.wording import describe_baseline

    with output.progress(f"Reviewing {args.measurements}"):
        review = assignable.review(args.measurements, **given((*LAYOUT, CONTEXT, EXCLUDE), vars(args)))
    advice = describe_baseline(baseline := review.baseline, review.stages)
    if baseline is None:
        raise InputError(f"{review.table.source}: {advice} Or name one with --baseline.")
    args.baseline, args.measurements = args.measurements, None
    args.baseline_rows, args.exclude = baseline.last_row, baseline.exclude or None
    args.by = list(review.table.layout.by or ()) or args.by
    output.print_paragraph(review.control)
    output.print_paragraph(advice, "Baseline: ")


def _print(review: Review) -> None:
    from assignable.cli.conformance import print_conformance
    from assignable.diagnoser.review.wording import describe_baseline

    output.print_paragraph(review.control)
    _print_stages(review)
    _print_events("Lasting changes", review.changes, review)
    _print_events("Outliers and brief upsets", review.upsets, review)
    if review.conformance:
        print_conformance(review.conformance)
    print("\nBaseline")
    output.print_paragraph(describe_baseline(review.baseline, review.stages), "  ")
    if review.baseline:
        print(printable(f"  {review.baseline.command(review.file)}"))
    output.print_notes(review.notes)


def _print_stages(review: Review) -> None:
    from assignable.diagnoser.review.wording import describe_level, stage_name

    changed = [finding.name for each in review.leading for finding in each.variables]
    names = [*dict.fromkeys([*changed, *review.variables])][:_MOST_COLUMNS]
    places, grouped = sorted(map(review.variables.index, names)), review.table.groups is not None
    lines = [
        [
            stage_name(number, stage),
            *[stage.group] * grouped,
            f"{stage.first_row}-{stage.last_row}",
            *(describe_level(stage.variables[j]) for j in places),
        ]
        for number, stage in enumerate(review.stages[:_MOST_LISTED], 1)
    ]
    print()
    output.print_table(["stage", *["group"] * grouped, "rows", *(review.variables[j] for j in places)], lines)
    _print_rest(len(review.stages) - len(lines))


def _print_events(title: str, events: list[Event], review: Review) -> None:
    from assignable.diagnoser.review.wording import describe_event

    if events:
        print(f"\n{title}")
    for event in (shown := review.gravest(events, _MOST_LISTED)):
        output.print_paragraph(describe_event(event), "  - ")
        if event.kind == "change" and len(events) <= _MOST_WITH_CAUSES:
            output.print_paragraph("; ".join(event.likely_causes) + ".", "    Likely causes: ")
    _print_rest(len(events) - len(shown))


def _print_rest(count: int) -> None:
    if count:
        print(f"  and {count:,} more; --json lists all")
