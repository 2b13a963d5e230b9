"""Values out of specification, as the commands print them."""

from assignable.cli import output
from assignable.specifications.conformance import Conformance

_MOST_VALUES = 10


def print_conformance(conformance: Conformance) -> None:
    print()
    output.print_paragraph(conformance.verdict())
    if shown := conformance.listed[:_MOST_VALUES]:
        lines = [
            each.to_dict() | {"value": f"{each.value:.12g}", "limits": each.tally.spec} for each in shown
        ]
        output.print_table([*lines[0]], (list(line.values()) for line in lines))
    if conformance.total > len(shown):
        print(f"  and {conformance.total - len(shown):,} more")
