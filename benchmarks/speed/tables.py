"""What a part of the benchmark returns, and how it is printed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Target:
    what: str
    measured: float
    side: Literal["at least", "at most"]
    bound: float
    basis: str = ""

    @property
    def met(self) -> bool:
        return self.measured >= self.bound if self.side == "at least" else self.measured <= self.bound


@dataclass
class Sheet:
    """One table of measurements, and the targets that rest on them."""

    title: str
    header: Sequence[str]
    rows: list[Sequence[str]] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)

    def add(self, *cells: str | int) -> None:
        self.rows.append([cell if isinstance(cell, str) else f"{cell:,}" for cell in cells])

    def ratio(
        self, what: str, over: float, under: float, side: Literal["at least", "at most"], bound: float
    ) -> None:
        """A target on the ratio of two times."""
        self.targets.append(Target(what, over / under, side, bound, f"{duration(over)} / {duration(under)}"))

    def markdown(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *self.rows]
        return f"## {self.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def target_sheet(targets: Sequence[Target]) -> Sheet:
    sheet = Sheet("Targets", ("what", "measured", "target", "met", "from"))
    for target in targets:
        bound = f"{target.side} {target.bound:.3g}"
        sheet.add(
            target.what, f"{target.measured:.3g}", bound, "yes" if target.met else "**no**", target.basis
        )
    return sheet


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 0.9995e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB" if size >= 1e7 else f"{size / 1e6:.2g} MB"
