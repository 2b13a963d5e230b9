"""Public data sets with known answers."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import assignable
from assignable.diagnoser.result import Result
from assignable.incidents.incident import Incident
from benchmarks.speed.tables import Sheet, Target


def after_baseline(table: pd.DataFrame, rows: int) -> Result:
    return assignable.fit(table[:rows]).diagnose(table, baseline_rows=rows)


def major(result: Result) -> list[Incident]:
    return [incident for incident in result.incidents if incident.severity == "major"]


def rows_of(incidents: list[Incident], rows: int) -> np.ndarray:
    """Whether each row lies between the onset and the end of one of the incidents."""
    inside = np.zeros(rows, dtype=bool)
    for incident in incidents:
        inside[incident.onset_row - 1 : incident.end_row] = True
    return inside


def machine_temperature(data: Path) -> Sheet:
    result = after_baseline(pd.read_csv(data / "nab" / "machine_temperature.csv"), 2000)
    falls = rows_of(
        [each for each in major(result) if each.variables[0].direction == "down"], len(result.score)
    )
    sheet = Sheet("A machine's temperature", ("marked rows", "in a major fall", "in alarm"))
    for name, first, last in (("shutdown", 3704, 4270), ("failure", 19233, 19799)):
        fall, alarm = falls[first - 1 : last], result.alarm[first - 1 : last]
        sheet.add(name, f"{fall.mean():.0%}", f"{alarm.mean():.0%}")
        sheet.targets.append(Target(f"machine's {name}: rows in a major fall", fall.sum(), "at least", 1))
    sheet.add(
        f"all, with {len(major(result))} major incidents",
        f"{falls[2000:].mean():.0%}",
        f"{result.alarm[2000:].mean():.0%}",
    )
    sheet.targets.append(Target("machine's failure: share in alarm", alarm.mean(), "at least", 0.5))
    return sheet


def daily_cycles(data: Path) -> Sheet:
    sheet = Sheet("Daily cycles", ("file", "marked rows", "first alarm that is more than weak"))
    for name, window in (
        ("normal", range(0)),
        ("jumpsup", range(2788, 3191)),
        ("flatmiddle", range(2680, 3083)),
    ):
        result = after_baseline(pd.read_csv(data / "nab" / f"daily_{name}.csv"), 2016)
        first = min((incident.alarm_row for incident in result.leading), default=None)
        sheet.add(name, f"{window[0]} to {window[-1]}" if window else "none", first or "none")
        sheet.targets.append(
            Target(f"daily_{name}: right", first in window if window else first is None, "at least", 1)
        )
    return sheet


def cracking_unit(data: Path) -> Sheet:
    folder, faults = data / "fccu", {"valve_leak": {"v19"}, "exchanger_fouling": {"v8", "v22", "v28"}}
    sheet = Sheet("A cracking unit", ("baseline", "file", "major in rows 3 to 120", "first three by row 150"))
    for baseline in ("normal_steady", "normal_varying"):
        diagnoser = assignable.fit(folder / f"{baseline}.csv")
        for name, moved in faults.items():
            table = pd.read_csv(folder / f"{name}.csv")
            early = [each for each in major(diagnoser.diagnose(table)) if 3 <= each.alarm_row <= 120]
            found = [
                each
                for each in diagnoser.diagnose(table[:150]).leading
                if each.severity == "major" and each.alarm_row > 120
            ]
            leads = [finding.name for incident in found[:1] for finding in incident.variables[:3]]
            sheet.add(baseline, name, len(early), ", ".join(leads))
            sheet.targets += [
                Target(f"{name} on {baseline}: major too early", len(early), "at most", 0),
                Target(f"{name} on {baseline}: named by row 150", bool(moved & set(leads)), "at least", 1),
            ]
    false = sum((each.end_row or 3) > 2 for each in major(diagnoser.diagnose(folder / "normal_steady.csv")))
    sheet.add(baseline, "normal_steady", f"{false} in all", "")
    sheet.targets.append(Target("normal_steady on normal_varying: major", false, "at most", 0))
    return sheet


def tennessee_eastman(data: Path) -> Sheet:
    folder = data / "tennessee_eastman"
    diagnoser = assignable.fit(folder / "d00.csv")
    normal, plain = (
        diagnoser.diagnose(folder / "d00_te.csv"),
        pd.read_csv(folder / "detection_rates.csv", index_col=0)["plain_t2"],
    )
    cut = np.quantile(normal.score, 0.99)
    sheet = Sheet(
        "Tennessee Eastman",
        ("fault", "detected at 1% false alarms", "plain T²", "major incidents", "the gravest"),
    )
    rates = pd.Series(0.0, index=plain.index)
    for number in plain.index:
        result = diagnoser.diagnose(folder / f"d{number:02}_te.csv")
        rates[number] = np.mean(result.score[160:] > cut)
        gravest = (
            f"{each.severity}, from row {each.onset_row}, {each.variables[0].name}" for each in result.leading
        )
        sheet.add(
            number, f"{rates[number]:.3f}", f"{plain[number]:.3f}", len(major(result)), next(gravest, "none")
        )
    sheet.targets += [
        Target("Tennessee Eastman: major incidents on d00_te", len(major(normal)), "at most", 0),
        Target("Tennessee Eastman: mean detection", rates.mean(), "at least", 0.73),
        Target("Tennessee Eastman: furthest behind plain T²", (plain - rates).max(), "at most", 0.03),
    ]
    return sheet


def skab(data: Path) -> Sheet:
    flags, labels = [], []
    for file in sorted((data / "skab").glob("*_*.csv")):
        table = pd.read_csv(file)
        result = after_baseline(table.drop(columns=["anomaly", "changepoint"]), 400)
        flags.append(rows_of([each for each in major(result) if each.pattern != "wander"], len(table))[400:])
        labels.append(table["anomaly"][400:] > 0)
    flag, label = np.concatenate(flags), np.concatenate(labels)
    f1, false = 2 * np.sum(flag & label) / (flag.sum() + label.sum()), flag[~label].mean()
    free = len(major(after_baseline(pd.read_csv(data / "skab" / "anomaly-free.csv"), 2000)))
    sheet = Sheet("SKAB", ("files", "F1", "false alarms", "major incidents in the anomaly-free file"))
    sheet.add(len(flags), f"{f1:.3f}", f"{false:.1%}", free)
    sheet.targets += [
        Target("SKAB: F1", f1, "at least", 0.78),
        Target("SKAB: false alarms", false, "at most", 0.15),
        Target("SKAB: major incidents in the anomaly-free file", free, "at most", 8),
    ]
    return sheet


def short_series(data: Path) -> Sheet:
    nile = after_baseline(pd.read_csv(data / "nile" / "nile.csv"), 25).leading
    series_a = after_baseline(pd.read_csv(data / "series_a" / "series_a.csv"), 100).incidents
    high = (
        after_baseline(pd.read_csv(data / "shop_floor" / "placement.csv"), 95)
        .alarm[[117, 139, 148, 152]]
        .sum()
    )
    sheet = Sheet("Short series", ("series", "found"))
    sheet.add("Nile", "; ".join(f"{i.pattern} {i.variables[0].direction} from {i.onset_time}" for i in nile))
    sheet.add("Series A", f"{len(series_a)} incidents")
    sheet.add("placement", f"{high} of the four high rows")
    drops = [int(i.onset_time) for i in nile if (i.pattern, i.variables[0].direction) == ("shift", "down")]
    sheet.targets += [
        Target(
            "Nile: years from 1899", min((abs(year - 1899) for year in drops), default=np.inf), "at most", 2
        ),
        Target("Series A: incidents", len(series_a), "at most", 2),
        Target("placement: high rows in alarm", high, "at least", 4),
    ]
    return sheet


def run(data: Path) -> Iterator[Sheet]:
    for part in (machine_temperature, daily_cycles, cracking_unit, tennessee_eastman, skab, short_series):
        yield part(data)
