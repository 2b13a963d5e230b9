"""What a reader must know to trust a classical chart, or to compare it with another tool's."""

import numpy as np

from assignable.arrays import Array
from assignable.charts.base import Chart
from assignable.charts.result import ChartResult
from assignable.process import subgroups
from assignable.process.health import list_rows

_ENOUGH_MEASUREMENTS = 100
_LATEST_ROWS = 5000


def chart_notes(result: ChartResult) -> list[str]:
    table, baseline = result.table, result.baseline
    notes = list(table.notes)
    if not (baseline.shown or baseline.silent):
        notes += [f"Baseline: {note}" for note in baseline.table.notes if note not in table.notes]
    notes += [column.note for column in result.standards.redundant]
    if result.values.shape[1] < table.values.shape[1]:
        notes.append("Each subgroup's mean is charted as one value.")
    if baseline.excluded.any():
        notes.append(f"Baseline rows left out of the estimates: {_listed(baseline.excluded)}.")
    if baseline.silent == len(table):
        notes.append("Every row is in the baseline, so none can signal. Give no baseline to judge them all.")
    if result.baseline_signals:
        notes.append(
            f"The baseline itself is beyond its limits at: {list_rows(result.baseline_signals)}. "
            "Exclude those rows whose cause is known."
        )
    return notes + _gaps(result) + _assumptions(result) + _method(result)


def _listed(flags: Array) -> str:
    return list_rows((np.flatnonzero(flags) + 1).tolist())


def _gaps(result: ChartResult) -> list[str]:
    sizes, missing = result.trace.sizes[0, :, 0], np.isnan(result.statistic)
    # The first moving range is always missing, which is no news.
    missing[0] &= result.kind != "mr"
    notes = [f"Rows with too few values for a point: {_listed(missing)}."] if missing.any() else []
    usual = result.chart.process.subgroup
    if result.chart.reads != "counts" and (odd := (sizes != usual) & ~missing).any():
        notes.append(f"Subgroups whose size is not {usual} are judged by their own size: {_listed(odd)}.")
    return notes


def _assumptions(result: ChartResult) -> list[str]:
    """Where the stated false alarm rate is too hopeful."""
    process = result.chart.process
    if not process.freedom:
        return []
    if result.chart.reads == "counts":
        return _on_counts(result)
    notes = []
    rows = process.rows or int(np.isfinite(result.baseline.values).any(axis=(1, 2)).sum())
    if rows * process.subgroup < _ENOUGH_MEASUREMENTS * len(process.names) ** 0.5 and result.kind != "t2":
        notes.append(
            f"The limits take the estimates from {rows} rows as exact, so false alarms may be "
            "much more frequent than stated. `diagnose` allows for a short baseline."
        )
    means = subgroups.means(result.baseline.values[-_LATEST_ROWS:])
    centred = np.nan_to_num(means[:, np.isin(result.table.names, process.names)] - process.mean)
    centred -= centred.mean(axis=0)
    lagged = (centred[1:] * centred[:-1]).sum(axis=0) / np.maximum((centred**2).sum(axis=0), 1e-300)
    j = int(np.abs(lagged).argmax())
    if abs(lagged[j]) > max(3.3 / len(centred) ** 0.5, 0.2):
        notes.append(
            f"{process.names[j]} is autocorrelated or unstable in the baseline (lag 1: {lagged[j]:.2f}), "
            "and this chart assumes independent rows. `diagnose` models the dependence."
        )
    return notes


def _on_counts(result: ChartResult) -> list[str]:
    notes, table = [], result.table
    if result.kind == "c" and isinstance(table.layout.size, str) and np.nanstd(table.values[:, 0, -1]) > 0:
        notes.append(f"{table.layout.size} varies, and a c chart takes no account of it. The u chart does.")
    scores = result.chart.whole_trace(result.baseline.values[-_LATEST_ROWS:]).deviation.ravel()
    scores = scores[np.isfinite(scores)]
    if (square := np.mean(scores**2)) > max(1 + 3 * (2 / len(scores)) ** 0.5, 1.5):
        notes.append(
            f"The baseline spreads {square**0.5:.1f} times as widely as the limits assume, so false "
            "alarms are more frequent than stated. `diagnose` allows for that, as does --laney on p or u."
        )
    return notes


def _method(result: ChartResult) -> list[str]:
    chart, rules, arl0 = result.chart, result.design.rules, result.arl0
    spread = "Covariance" if chart.multivariate else f"Sigma {chart.process.sigma[0]:.6g}"
    settings = "".join(f", {name} {value}" for name, value in chart.settings.items())
    listed = "; ".join(f"{rule.name} ({rule.meaning})" for rule in rules) or "none"
    notes = [
        f"{spread}: {result.standards.estimator}.",
        f"Phase {'I' * result.phase}: {result.limits.method}{settings}.",
        f"Run rules: {listed}.",
    ]
    if arl0 is not None:
        notes.append(
            f"On {Chart.assumes if rules else chart.assumes}, the limits{' and rules together' * bool(rules)}"
            f" raise a false alarm about every {arl0:,.0f} rows (alpha {1 / arl0:.2g})."
        )
    return notes
