"""Faults that anyone would see in a plot. Each kind draws its own sizes, lengths, signs and variables."""

from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import assignable
from assignable.diagnoser.result import Result
from assignable.incidents.incident import Incident
from benchmarks.speed.tables import Sheet, Target

SEEDS, BASELINE = 100, 200
Rng = np.random.Generator
KINDS: dict[str, tuple[Callable[[Rng], bool], float]] = {}


def kind(share: float = 0.95) -> Callable:
    """Registers a trial, by its docstring, with the share of seeds in which it must come out right."""

    def register(trial: Callable[[Rng], bool]) -> Callable[[Rng], bool]:
        KINDS[trial.__name__] = trial, share
        return trial

    return register


def noise(rng: Rng, rows: int, variables: int | None = None, phi: float = 0.0) -> pd.DataFrame:
    """Columns a, b, ... with σ = 1, independent or with correlation 0.5. Apart from the
    product's simulator."""
    p, rho = variables or int(rng.choice([1, 2, 5])), rng.choice([0.0, 0.5])
    values = rng.standard_normal((rows + 500, p)) @ np.linalg.cholesky(rho + (1 - rho) * np.eye(p)).T
    values = lfilter([np.sqrt(1 - phi**2)], [1, -phi], values, axis=0)[500:]
    return pd.DataFrame(values, columns=list("abcdefgh")[:p], index=range(1, rows + 1))


def diagnose(table: pd.DataFrame, baseline: int = BASELINE, **options: object) -> Result:
    table = table.reset_index(drop=True)
    return assignable.fit(table[:baseline], **options).diagnose(table, baseline_rows=baseline)


def either_way(rng: Rng) -> tuple[int, str]:
    return ((1, "up"), (-1, "down"))[rng.integers(2)]


def found(
    result: Result, name: str = "a", lasts: bool = True, severity: str = "major", **fields: object
) -> list[Incident]:
    """The incidents that this variable leads. A field is a value, or a collection of those allowed."""

    def fits(incident: Incident) -> bool:
        facts = vars(incident) | {"direction": incident.variables[0].direction}
        return all(
            facts[key] in (want if isinstance(want, range | tuple) else (want,))
            for key, want in fields.items()
        )

    return [
        each
        for each in result.incidents
        if (each.variables[0].name, each.severity, each.end_row is None) == (name, severity, lasts)
        and fits(each)
    ]


def near(row: int, within: int) -> range:
    return range(row - within, row + within + 1)


def majors(result: Result) -> int:
    return sum(each.severity == "major" for each in result.incidents)


@kind()
def step_in_a_slow_variable(rng: Rng) -> bool:
    """φ 0.95 or 0.98, a 10σ step: a shift, within 2 rows, that lasts"""
    (sign, way), onset = either_way(rng), int(rng.integers(210, 300))
    table = noise(rng, onset + int(rng.integers(30, 600)), phi=rng.choice([0.95, 0.98]))
    table.loc[onset:, "a"] += sign * rng.uniform(10, 14)
    return bool(found(diagnose(table), pattern="shift", direction=way, onset_row=near(onset, 2)))


@kind()
def drift_in_a_slow_variable(rng: Rng) -> bool:
    """the same, a drift to 20σ: a trend or wander that lasts"""
    (sign, way), rows = either_way(rng), int(rng.integers(300, 600))
    table = noise(rng, 220 + rows, phi=rng.choice([0.95, 0.98]))
    table.loc[221:, "a"] += np.linspace(0, 20 * sign, rows)
    return bool(found(diagnose(table), pattern=("trend", "wander"), direction=way))


@kind(0.85)
def healthy_slow_variables(rng: Rng) -> bool:
    """the same, healthy, 500 rows after 500: in control"""
    return diagnose(noise(rng, 1000, phi=rng.choice([0.95, 0.98])), 500).in_control


@kind()
def running_total(rng: Rng) -> bool:
    """a running total stops, or halves or doubles its rate: from that row, and lasts"""
    rates, factor = (
        10 + rng.uniform(0.1, 0.5) * rng.standard_normal(int(rng.integers(80, 300))),
        rng.choice([0, 0.5, 2]),
    )
    rates[60:] *= factor
    result = diagnose(pd.DataFrame({"a": np.round(5000 + rates.cumsum(), 1)}), 50)
    return bool(found(result, onset_row=61, direction="up" if factor > 1 else "down"))


@kind()
def up_then_down(rng: Rng) -> bool:
    """+3σ, then -3σ: two incidents, and the open one says so"""
    (sign, way), turn, size = either_way(rng), int(rng.integers(260, 400)), rng.uniform(3, 5)
    table = noise(rng, turn + int(rng.integers(40, 200)))
    table.loc[221:, "a"] -= sign * size
    table.loc[turn:, "a"] += 2 * sign * size
    result = diagnose(table)
    first = found(result, lasts=False, pattern="shift", end_row=near(turn - 1, 3))
    return bool(first and found(result, direction=way, onset_row=near(turn, 3))) and majors(result) == 2


@kind()
def small_then_large(rng: Rng) -> bool:
    """+2σ, then +10σ: two onsets, each within 3 rows"""
    (sign, way), second = either_way(rng), int(rng.integers(260, 400))
    table = noise(rng, second + int(rng.integers(20, 200)))
    table.loc[201:, "a"] += sign * 2
    table.loc[second:, "a"] += sign * rng.uniform(6, 12)
    result = diagnose(table)
    first = [each for each in result.incidents if each.severity != "weak" and each.onset_row in near(201, 3)]
    return bool(first and found(result, pattern="shift", direction=way, onset_row=near(second, 3)))


@kind()
def faults_during_a_fault(rng: Rng) -> bool:
    """during a shift in a, a 15σ spike in b and fourfold scatter in c: an incident each"""
    table, (spike, scatter) = (
        noise(rng, 520, int(rng.integers(3, 7))),
        rng.permutation([280, 400]) + rng.integers(30),
    )
    table.loc[221:, "a"] += either_way(rng)[0] * rng.uniform(3, 10)
    table.loc[spike, "b"] += either_way(rng)[0] * 15
    table.loc[scatter:, "c"] *= 4
    result = diagnose(table)
    spiked = found(result, "b", lasts=False, pattern="spike", onset_row=spike)
    return bool(
        found(result, pattern="shift")
        and spiked
        and found(result, "c", pattern="variance", onset_row=near(scatter, 10))
    )


@kind()
def two_spikes(rng: Rng) -> bool:
    """a 5σ spike in a, and soon after a 20σ spike in b: both"""
    table, second = noise(rng, 300, int(rng.integers(2, 5))), 240 + int(rng.integers(5, 20))
    table.loc[240, "a"], table.loc[second, "b"] = either_way(rng)[0] * 5, either_way(rng)[0] * 20
    result = diagnose(table)
    first = [
        each
        for each in result.incidents
        if each.variables[0].name == "a" and each.onset_row <= 240 <= (each.end_row or 0)
    ]
    return bool(first and found(result, "b", lasts=False, pattern="spike", onset_row=second))


@kind()
def outlier_in_the_baseline(rng: Rng) -> bool:
    """one 6σ value in a baseline of 100, and later four of 7σ: all four alarm"""
    table, sign, rows = (
        noise(rng, 200, int(rng.choice([1, 2]))),
        either_way(rng)[0],
        np.array([120, 141, 150, 175]),
    )
    table.loc[rng.integers(1, 101), "a"], table.loc[rows, "a"] = 6 * sign, 7 * sign
    return bool(diagnose(table, 100).alarm[rows - 1].all())


@kind()
def error_codes_in_the_baseline(rng: Rng) -> bool:
    """up to five of 25 baseline rows read 99999: they are named, and a later shift is found"""
    table, rows = noise(rng, 45), np.sort(rng.choice(np.arange(1, 26), rng.integers(1, 6), replace=False))
    table.loc[rows, "a"] = rng.choice([99999, -9999])
    table.loc[31:, "a"] += 10
    result = diagnose(table, 25)
    health = result.model.process.health
    named = {*health.outliers, *(row for first, last, _ in health.unstable for row in range(first, last + 1))}
    return set(rows) <= named and bool(found(result, pattern="shift", onset_row=31))


@kind()
def spike_after_a_short_baseline(rng: Rng) -> bool:
    """12σ after a baseline of 10 rows, or 9σ after 25: an alarm"""
    baseline, size = ((10, 12), (25, 9))[rng.integers(2)]
    table = noise(rng, baseline + 10, 1)
    table.loc[baseline + 5, "a"] = either_way(rng)[0] * size
    return bool(diagnose(table, baseline).alarm[baseline + 4])


@kind()
def frozen(rng: Rng) -> bool:
    """a value repeats exactly: frozen within 10 rows"""
    table, onset = (
        noise(rng, 400, phi=rng.choice([0, 0.9])).round(rng.choice([2, 9])),
        int(rng.integers(220, 380)),
    )
    table.loc[onset:, "a"] = rng.choice([table.loc[onset - 1, "a"], 0.0, -30.0])
    return bool(found(diagnose(table.loc[: onset + 9]), pattern="frozen")) and bool(
        found(diagnose(table), pattern="frozen", onset_row=near(onset, 1))
    )


@kind()
def coarse_gauges_and_slow_analysers(rng: Rng) -> bool:
    """a gauge with steps of 1 to 3σ, and an analyser that holds its value for 2 to 20 rows: nothing major"""
    table, step, hold = noise(rng, 900, 3, rng.choice([0, 0.8])), rng.uniform(1, 3), int(rng.integers(2, 21))
    table["a"] = np.round(table["a"] / step + rng.random()) * step
    table["b"] = table["b"].where(table.index % hold == 1).ffill()
    return not majors(diagnose(table, 400))


@kind()
def missing(rng: Rng) -> bool:
    """one variable or all go blank for 20 rows or more: missing, and the verdict says which"""
    table, rows = noise(rng, 400, int(rng.integers(2, 5))), int(rng.integers(20, 150))
    table.loc[241 : 240 + rows, table.columns if rng.integers(2) else ["a"]] = np.nan
    result = diagnose(table.assign(time=pd.date_range("2027-01-01", periods=400, freq="min")))
    said = "Not checked" in result.verdict and not result.in_control
    return said and bool(found(result, lasts=False, pattern="missing", onset_row=241, end_row=240 + rows))


@kind()
def less_variance(rng: Rng) -> bool:
    """σ falls to a third: variance, down, minor"""
    table = noise(rng, int(rng.integers(320, 600)))
    table.loc[231:, "a"] /= 3
    return bool(found(diagnose(table), severity="minor", pattern="variance", direction="down"))


@kind()
def blanks_in_a_shift(rng: Rng) -> bool:
    """a 4σ shift with blanks in it, or that then goes blank: a shift"""
    table, (sign, way) = noise(rng, 300, int(rng.integers(2, 5))), either_way(rng)
    table.loc[231:, "a"] += 4 * sign
    table.loc[
        rng.choice(np.arange(233, 301), 4) if rng.integers(2) else slice(rng.integers(245, 290), None), "a"
    ] = np.nan
    return bool(found(diagnose(table), pattern="shift", direction=way, onset_row=near(231, 2)))


def cyclic(rng: Rng, periods: int) -> tuple[pd.DataFrame, int]:
    """A sine or a square wave, with or without time stamps; and the rows in its first seven periods."""
    period = rng.choice([96, 48, 144, rng.uniform(60, 130)])
    table = 0.3 * noise(rng, int(periods * period), int(rng.integers(1, 3)))
    wave = np.sin(2 * np.pi * table.index / period + rng.uniform(0, 6))
    table["a"] += 5 * (np.tanh(4 * wave) if rng.integers(2) else wave)
    if rng.integers(2):
        table["time"] = pd.date_range("2027-01-01", periods=len(table), freq="15min")
    return table, int(7 * period)


@kind()
def shift_in_a_cycle(rng: Rng) -> bool:
    """a cycle of amplitude 5 and noise 0.3, then a shift of 1.5: found within 10 rows"""
    (table, baseline), (sign, way) = cyclic(rng, 11), either_way(rng)
    onset = baseline + int(rng.integers(1, 100))
    table.loc[onset:, "a"] += 1.5 * sign
    return bool(
        found(
            diagnose(table, baseline), pattern="shift", direction=way, alarm_row=range(onset - 10, onset + 10)
        )
    )


@kind()
def healthy_cycles(rng: Rng) -> bool:
    """the same, healthy, in a file that begins anywhere in the cycle: in control"""
    table, baseline = cyclic(rng, 30)
    return (
        assignable.fit(table[:baseline])
        .diagnose(table[baseline + rng.integers(200) :].reset_index(drop=True))
        .in_control
    )


def loaded(rng: Rng) -> pd.DataFrame:
    load = np.repeat(rng.uniform(0, 10, 200), rng.integers(10, 60, 200))[:700] * np.linspace(1, 2, 700)
    table = noise(rng, 700)
    return table.assign(a=table["a"] + 3 * load, load=load)


@kind()
def shift_under_a_load(rng: Rng) -> bool:
    """a = 3 × load + noise, with the load as context, then a 3σ shift: a shift in a"""
    table, (sign, way), onset = loaded(rng), either_way(rng), int(rng.integers(220, 400))
    table.loc[onset:, "a"] += 3 * sign
    return bool(found(diagnose(table.loc[: onset + 100], context=["load"]), pattern="shift", direction=way))


@kind()
def steps_in_the_load(rng: Rng) -> bool:
    """the same, healthy, with loads beyond the baseline's: in control"""
    return diagnose(loaded(rng), context=["load"]).in_control


@kind()
def long_healthy_files(rng: Rng) -> bool:
    """100, 3,000 or 100,000 healthy rows after 500, independent or φ 0.8: in control"""
    return diagnose(
        noise(rng, 500 + rng.choice([100, 3000, 100_000]), phi=rng.choice([0, 0.8])), 500
    ).in_control


@kind(1.0)
def only_the_patterns_asked_for(rng: Rng) -> bool:
    """a trend or a cycle, with patterns=["shift"]: no other shape is named"""
    table, since = noise(rng, 400), np.arange(180)
    table.loc[221:, "a"] += since * 0.1 if rng.integers(2) else 5 * np.sin(since / 5)
    incidents = diagnose(table, patterns=["shift"]).incidents
    return {finding.pattern for each in incidents for finding in each.variables} == {"shift"}


def trial(name: str, seed: int) -> bool:
    return KINDS[name][0](np.random.default_rng([seed, *name.encode()]))


def delays_beside_a_random_walk(seed: int) -> list[float]:
    """Mean rows until a 1σ shift in one of five variables is an incident: alone, and with
    a walk as a sixth."""
    rng, delays = np.random.default_rng([11, seed]), []
    baseline, walk = noise(rng, BASELINE, 5), rng.standard_normal(BASELINE).cumsum()
    models = assignable.fit(baseline), assignable.fit(baseline.assign(walk=walk))
    mixing = np.linalg.cholesky(np.round(2 * baseline.corr().to_numpy()) / 2).T
    for _ in range(10):
        table = pd.DataFrame(rng.standard_normal((250, 5)) @ mixing, columns=baseline.columns)
        table.loc[100:, "a"] += 1
        table["walk"] = walk[-1] + rng.standard_normal(250).cumsum()
        delays.append([_rows_until_named(model, table) for model in models])
    return np.mean(delays, axis=0).tolist()


def _rows_until_named(diagnoser: assignable.Diagnoser, table: pd.DataFrame) -> int:
    live = diagnoser.stream()
    live.update(table[:100])
    for row in range(100, len(table)):
        lasting = (
            finding for each in live.update(table[row : row + 1]).incidents for finding in each.variables
        )
        if any(finding.name == "a" and finding.end_row is None for finding in lasting):
            break
    return row - 99


def run() -> Iterator[Sheet]:
    sheet = Sheet(f"Plain faults, {SEEDS} seeds of each", ("kind", "right"))
    with ProcessPoolExecutor() as pool:
        for name, (function, share) in KINDS.items():
            right = np.mean(list(pool.map(trial, [name] * SEEDS, range(SEEDS))))
            sheet.add(function.__doc__, f"{right:.0%}")
            sheet.targets.append(Target(name.replace("_", " "), right, "at least", share))
        alone, beside = np.mean(list(pool.map(delays_beside_a_random_walk, range(SEEDS // 4))), axis=0)
    sheet.add(
        "rows to a 1σ shift in one of five variables, and with a random walk as a sixth",
        f"{alone:.1f}, {beside:.1f}",
    )
    sheet.targets.append(
        Target("delay beside a random walk, over that without", beside / alone, "at most", 1.25)
    )
    yield sheet
