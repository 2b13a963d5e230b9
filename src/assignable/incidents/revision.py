"""Second thoughts on an incident that has outlasted the window it was diagnosed in."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from assignable.arrays import Array
from assignable.incidents.incident import Finding
from assignable.incidents.investigation import Diagnosis, rounded
from assignable.process.innovations import subgroup_means
from assignable.process.model import Process

_FEWEST_ROWS = 24
_CONFIDENCE = 0.95
# In standard deviations: a variable that joins an incident late must have moved this far.
_CLEAR_SHIFT = 2.0


def reconsider(
    diagnosis: Diagnosis, process: Process, values: Array, rows: Array, earliest: int
) -> Diagnosis:
    """Revise a diagnosis by a sample of the incident's later rows, which have the numbers `rows`.

    A drift too slow to show in the window looks like a shift there, and a change that takes some rows to
    settle looks like a trend. Other variables may also have moved since.
    """
    if len(rows) < _FEWEST_ROWS:
        return diagnosis
    pattern, confidence, findings = diagnosis
    series = subgroup_means(process.standardise(values[..., : len(process.names)]))[0]
    steady = {name: j for j, name in enumerate(process.names) if name not in process.health.wandering}
    revised = [
        _shift_or_trend(finding, rows, series[:, j], process.sigma[j], earliest)
        if (j := steady.pop(finding.name, None)) is not None and finding.pattern in ("shift", "trend")
        else finding
        for finding in findings
    ]
    lately = np.nan_to_num(series[-5:])
    moved = np.abs(lately.mean(axis=0)) > _CLEAR_SHIFT / 2
    for name, j in steady.items():
        if moved[j] and (late := _late_shift(name, rows, np.nan_to_num(series[:, j]), process.sigma[j])):
            since = rows >= late.onset_row
            revised.append(
                _shift_or_trend(late, rows[since], series[since, j], process.sigma[j], late.onset_row)
            )
    if pattern == findings[0].pattern != revised[0].pattern:
        pattern, confidence = revised[0].pattern, _CONFIDENCE
    return pattern, confidence, tuple(revised)


def _shift_or_trend(finding: Finding, rows: Array, series: Array, sigma: float, earliest: int) -> Finding:
    seen = np.isfinite(series)
    if seen.sum() < _FEWEST_ROWS:
        return finding
    series, middle = series[seen], rows[seen].mean()
    offsets, level = rows[seen] - middle, series.mean()
    slope = offsets @ series / (offsets @ offsets)
    scatter = (series - slope * offsets).std()
    error = scatter / np.sqrt(offsets @ offsets)
    # The slope that a trend from the onset would need to reach this level.
    needed = level / (middle - finding.onset_row + 1)
    if (level > 0) != (finding.direction == "up"):
        return finding
    if abs(slope) > 6 * error and 0.6 < slope / needed < 1.6 and abs(slope) * offsets[-1] > scatter / 2:
        if finding.pattern == "trend":
            return _sized(finding, "trend", needed, sigma)
        onset = int(np.clip(middle + 1 - level / slope, earliest, finding.onset_row))
        return _sized(replace(finding, onset_row=onset), "trend", level / (middle - onset + 1), sigma)
    flat = abs(slope) + 3 * error < 0.4 * abs(needed)
    return _sized(finding, "shift", level, sigma) if flat and finding.pattern == "trend" else finding


def _late_shift(name: str, rows: Array, series: Array, sigma: float) -> Finding | None:
    counts = np.arange(len(series), 0, -1)
    sums = np.cumsum(series[::-1])[::-1]
    start = int((sums**2 / counts).argmax())
    level = sums[start] / counts[start]
    if abs(level) < _CLEAR_SHIFT or counts[start] < 8:
        return None
    return _sized(
        Finding(name, "shift", "up" if level > 0 else "down", 0, 0, int(rows[start])), "shift", level, sigma
    )


def _sized(finding: Finding, pattern: str, size: float, sigma: float) -> Finding:
    return replace(
        finding, pattern=pattern, size=rounded(abs(size)), size_in_units=rounded(abs(size) * sigma)
    )
