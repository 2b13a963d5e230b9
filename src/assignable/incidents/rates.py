"""What is said of a count: its rate, from the counts themselves and not from their scores."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from assignable.arrays import Array
from assignable.incidents.incident import LEVEL, Finding, rounded
from assignable.incidents.tracks import Track
from assignable.process.expectation.counts import Counts

OF_THE_RATE = ("shift", "spike", "trend", "unknown", "wander")
"""The patterns that are told as one rate against another."""
_ENOUGH_TO_VARY = 5


def count_priors(priors: Mapping[str, float], counts: Counts, place: int) -> Mapping[str, float]:
    """A small count takes few values, so any rise of its rate would look like two levels, or more spread."""
    rare = min(counts.rate[place], 1 - counts.rate[place] if counts.defectives[place] else np.inf)
    confounded = ("mixture", "variance") if rare * counts.usual_size < _ENOUGH_TO_VARY else ()
    return {name: weight for name, weight in priors.items() if name not in confounded} or priors


def in_rates(finding: Finding, track: Track, counts: Counts, place: int) -> Finding:
    """Of a fault that was followed, against the baseline's rate."""
    found, sizes = track.series[2:, :].astype(float)
    return as_rates(finding, track.rows, found, sizes, counts, place, float(counts.rate[place]))


def as_rates(
    finding: Finding, rows: Array, found: Array, sizes: Array, counts: Counts, place: int, usual: float
) -> Finding:
    """With its size as a rate, and in the standard deviations of a rate in samples like its own."""
    during = (rows >= finding.onset_row) & (rows <= (finding.end_row or np.inf)) & (found + sizes > 0)
    since, found, sizes = rows[during] - finding.onset_row + 1.0, found[during], sizes[during]
    deviation = float(counts.deviation(sizes.mean() if len(sizes) else counts.usual_size)[place])
    change = (finding.size or 0) * deviation * (-1 if finding.direction == "down" else 1)
    # Rows of a sample stand for those between them.
    weights = np.diff(since, prepend=0)
    rate = float(weights @ found / (weights @ sizes)) if len(sizes) else usual + change
    if finding.pattern == "trend" and len(sizes):
        change = float((weights * since) @ (found - usual * sizes) / ((weights * since**2) @ sizes))
        rate = float(np.clip(usual + change * since[-1], 0, 1 if counts.defectives[place] else np.inf))
    elif finding.pattern in OF_THE_RATE:
        change = rate - usual
    return replace(
        finding,
        direction="up" if change >= 0 else "down",
        size=rounded(abs(change) / deviation),
        size_in_units=rounded(abs(change)),
        view=LEVEL,
        rate=rounded(rate),
        baseline_rate=rounded(usual),
        defectives=bool(counts.defectives[place]),
    )
