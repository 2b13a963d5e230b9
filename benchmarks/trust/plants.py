"""Public data sets with known answers."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import assignable
from assignable.diagnoser.result import Result
from benchmarks.speed.tables import Sheet, Target


def after_baseline(table: pd.DataFrame, rows: int) -> Result:
    return assignable.fit(table[:rows]).diagnose(table, baseline_rows=rows)


def tennessee_eastman(data: Path) -> Sheet:
    folder = data / "tennessee_eastman"
    diagnoser = assignable.fit(folder / "d00.csv")
    normal = diagnoser.diagnose(folder / "d00_te.csv")
    cut = np.quantile(normal.score, 0.99)
    sheet = Sheet(
        "Tennessee Eastman", ("fault", "detected at 1% false alarms", "in alarm by default", "leads")
    )
    rates = []
    for number in range(1, 22, 2):
        result = diagnoser.diagnose(folder / f"d{number:02}_te.csv")
        rates.append(np.mean(result.score[160:] > cut))
        lead = next((i.variables[0].name for i in result.incidents if i.alarm_row > 160), "")
        sheet.add(number, f"{rates[-1]:.3f}", f"{result.alarm[160:].mean():.3f}", lead)
    sheet.targets += [
        Target("Tennessee Eastman: incidents on d00_te", len(normal.incidents), "at most", 5),
        Target("Tennessee Eastman: rows in alarm on d00_te", normal.alarm.mean(), "at most", 0.03),
        Target("Tennessee Eastman: mean detection", np.mean(rates), "at least", 0.72),
    ]
    return sheet


def skab(data: Path) -> Sheet:
    alarms, labels = [], []
    for file in sorted((data / "skab").glob("*_*.csv")):
        table = pd.read_csv(file)
        alarms.append(after_baseline(table.drop(columns=["anomaly", "changepoint"]), 400).alarm[400:])
        labels.append(table["anomaly"][400:] > 0)
    alarm, label = np.concatenate(alarms), np.concatenate(labels)
    f1, false = 2 * np.sum(alarm & label) / (alarm.sum() + label.sum()), alarm[~label].mean()
    free = after_baseline(pd.read_csv(data / "skab" / "anomaly-free.csv"), 2000).alarm[2000:].mean()
    sheet = Sheet("SKAB", ("files", "F1", "false alarms", "anomaly-free rows in alarm"))
    sheet.add(len(alarms), f"{f1:.3f}", f"{false:.1%}", f"{free:.1%}")
    sheet.targets += [
        Target("SKAB: F1", f1, "at least", 0.8),
        Target("SKAB: false alarms", false, "at most", 0.13),
        Target("SKAB: anomaly-free rows in alarm", free, "at most", 0.05),
    ]
    return sheet


def short_series(data: Path) -> Sheet:
    nile = after_baseline(pd.read_csv(data / "nile" / "nile.csv"), 25).incidents
    series_a = after_baseline(pd.read_csv(data / "series_a" / "series_a.csv"), 100).incidents
    sheet = Sheet("Short series", ("series", "incidents"))
    sheet.add("Nile", "; ".join(f"{i.pattern} {i.variables[0].direction} from {i.onset_time}" for i in nile))
    sheet.add("Series A", len(series_a))
    drops = [int(i.onset_time) for i in nile if (i.pattern, i.variables[0].direction) == ("shift", "down")]
    sheet.targets += [
        Target(
            "Nile: years from 1899", min((abs(year - 1899) for year in drops), default=np.inf), "at most", 2
        ),
        Target("Series A: incidents", len(series_a), "at most", 2),
    ]
    return sheet


def run(data: Path) -> Iterator[Sheet]:
    yield from (tennessee_eastman(data), skab(data), short_series(data))
