"""assignable reproduce: a paper's tables, beside the product's method on the same test data."""

import argparse
import shlex
import sys
from pathlib import Path

from assignable.cli.arguments import Subparsers, add_json_option, name_list, positive_int
from assignable.cli.output import print_json, print_paragraph, print_table
from assignable.papers.registry import PAPERS
from assignable.terminal import printable

_DESCRIPTION = """\
Reproduce a paper's tables and figures. An interrupted run resumes when the command is given again."""
_EXAMPLES = """\
examples:
  assignable reproduce shao2019 --quick
  assignable reproduce cheng2023 --tables 5,7 --json
"""


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "reproduce", help="reproduce one of the papers", description=_DESCRIPTION, epilog=_EXAMPLES
    )
    parser.set_defaults(run=_run)
    parser.add_argument("paper", metavar="PAPER", choices=PAPERS, help=", ".join(PAPERS))
    parser.add_argument("--quick", action="store_true", help="a cut-down run of a few minutes")
    parser.add_argument("--repeats", metavar="N", type=positive_int, help="default 3; with --quick, 1")
    parser.add_argument("--tables", metavar="A,B", type=name_list, default=[], help="only these tables")
    parser.add_argument(
        "--out", metavar="DIR", type=Path, default=Path("reproductions"), help="default: reproductions"
    )
    parser.add_argument("--dask", metavar="ADDRESS", help="a Dask scheduler, or 'local' to use every core")
    add_json_option(parser)


def _run(args: argparse.Namespace) -> None:
    from assignable.environment import STATE, configure
    from assignable.papers.plan import plan_jobs
    from assignable.papers.tables import LEGEND, grids

    jobs = plan_jobs(args.paper, args.quick, args.repeats, tuple(args.tables))
    folder = args.out / (f"{args.paper}-quick" if args.quick else args.paper)
    for needed in (folder, args.out / STATE):
        needed.mkdir(parents=True, exist_ok=True)
    configure(args.out)
    from assignable_flows.reproduce import reproduce

    results = reproduce(jobs, folder, args.dask, lambda news: print(printable(news), file=sys.stderr))
    if args.json:
        print_json(results.to_dict() | {"quick": args.quick})
        return
    print_paragraph(f"{results.citation} {LEGEND}")
    if args.quick:
        print_paragraph("This was a quick run: with less training and fewer runs, figures can fall short.")
    for caption, (header, *lines) in grids(results).items():
        print(printable(f"\n{caption}"))
        print_table(header, lines)
    print(printable(f"\nTables and figures are in {folder}."))
    print(printable(f"To compare the runs: assignable ui {shlex.quote(str(args.out))}"))
