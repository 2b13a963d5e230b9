"""Whether capability's intervals, ppm and word on stability hold, and a trend's time to its limit."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from scipy import stats
from scipy.signal import lfilter

import assignable
from benchmarks.speed.tables import Sheet, Target

RUNS, TRENDS = 600, 300
INDICES = ("cp", "cpk", "cpm", "pp", "ppk")
OUTSIDE = 0.01


@dataclass(frozen=True)
class Case:
    """A stable process. `between` is the share of the variance that a subgroup's values have in common."""

    law: Any
    phi: float = 0.0
    subgroup: int = 1
    between: float = 0.0
    step: float = 0.0
    blank: float = 0.0
    centred: bool = False

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        rows = count // self.subgroup
        own = autoregressive(self.phi, count, rng).reshape(rows, -1)
        scores = (1 - self.between) ** 0.5 * own + self.between**0.5 * rng.standard_normal((rows, 1))
        # Some laws have no formula for their quantiles, and are slow to draw by way of them.
        dependent = self.phi or self.between
        values = self.law.ppf(stats.norm.cdf(scores.ravel())) if dependent else self.law.rvs(count, rng)
        values = np.round(values / self.step) * self.step if self.step else values
        return np.where(rng.random(count) < self.blank, np.nan, values)

    def truth(self) -> tuple[tuple[float, float], np.ndarray]:
        """The limits, with 1% above the upper one unless the process is centred; and the indices."""
        low, median, high = self.law.ppf(stats.norm.cdf([-3, 0, 3]))
        lower = median - 1.5 * (median - low)
        upper = 2 * median - lower if self.centred else self.law.isf(OUTSIDE)
        pp, ppk = (upper - lower) / (high - low), min((upper - median) / (high - median), 1.5)
        within = (1 - self.between) ** 0.5
        cpm = (upper - lower) / np.hypot(within * (high - low), 6 * (median - (upper + lower) / 2))
        return (lower, upper), np.array([pp / within, ppk / within, cpm, pp, ppk])


NORMAL = stats.norm(10, 1)
NORMAL_CASES = {
    "normal": Case(NORMAL),
    "normal, centred": Case(NORMAL, centred=True),
    "subgroups of 5": Case(NORMAL, subgroup=5),
    "subgroups of 5, a fifth blank": Case(NORMAL, subgroup=5, blank=0.2),
    "subgroups of 5 that differ": Case(NORMAL, subgroup=5, between=0.4),
    "φ = 0.5": Case(NORMAL, phi=0.5),
    "φ = 0.8": Case(NORMAL, phi=0.8),
    "rounded to 1σ": Case(NORMAL, step=1.0),
}
SKEWED_CASES = {
    "lognormal, σ = 0.25": Case(stats.lognorm(0.25)),
    "lognormal, σ = 0.5": Case(stats.lognorm(0.5)),
    "lognormal, σ = 1": Case(stats.lognorm(1.0)),
    "lognormal, σ = 0.5, φ = 0.5": Case(stats.lognorm(0.5), phi=0.5),
    "74 + lognormal, σ = 0.5": Case(stats.lognorm(0.5, 74)),
}
GAMMA_CASES = {"gamma(2)": Case(stats.gamma(2)), "Weibull(1.5)": Case(stats.weibull_min(1.5))}
# None of these is among the families that are fitted.
FOREIGN_CASES = {
    "log-logistic(5)": Case(stats.fisk(5)),
    "beta(2, 8)": Case(stats.beta(2, 8)),
    "t(5)": Case(stats.t(5, 10)),
    "folded normal": Case(stats.foldnorm(0.5)),
}
CASES = NORMAL_CASES | SKEWED_CASES | GAMMA_CASES | FOREIGN_CASES
FAULTS = {
    "step of 1σ, halfway": lambda noise, at: noise + (at > 0.5),
    "step of 2σ, last fifth": lambda noise, at: noise + 2 * (at > 0.8),
    "drift of 2σ": lambda noise, at: noise + 2 * at,
    "one value 6σ out": lambda noise, at: np.where(at == at[len(at) // 3], 6, noise),
    "σ doubled, halfway": lambda noise, at: noise * (1 + (at > 0.5)),
}


def autoregressive(phi: float, count: int, rng: np.random.Generator) -> np.ndarray:
    return lfilter([(1 - phi**2) ** 0.5], [1, -phi], rng.standard_normal(count + 100))[100:]


def measure(name: str, count: int, runs: int = RUNS, **options: Any) -> np.ndarray:
    """The shares of runs in which each interval covers, in which the process is called stable, and in which
    the expected ppm above is within a factor of 1.5; then the median of that ppm over the true one."""
    case, rng, found = CASES[name], np.random.default_rng([2027, count, *name.encode()]), []
    limits, truth = case.truth()
    for _ in range(runs):
        values = case.draw(count, rng)
        study = assignable.capability(values, {"x1": limits}, subgroup=case.subgroup, **options)["x1"]
        ends = np.array([getattr(study, index)[1:] for index in INDICES])
        ratio = study.expected.above / 1e6 / case.law.sf(limits[1])
        found.append(
            [*((ends[:, 0] <= truth) & (truth <= ends[:, 1])), study.stable, 1 / 1.5 < ratio < 1.5, ratio]
        )
    return np.append(np.mean(found, axis=0)[:-1], np.median(found, axis=0)[-1])


def noticed(name: str, count: int) -> float:
    rng, at = np.random.default_rng([2027, count, *name.encode()]), np.linspace(0, 1, count)
    draws = (10 + FAULTS[name](rng.standard_normal(count), at) for _ in range(RUNS // 4))
    return float(np.mean([not assignable.capability(values, "x1=0:20").stable for values in draws]))


def forecasts(phi: float, slope: float, rows: int) -> np.ndarray:
    """A trend has lasted `rows` rows, and needs as many again. The share of runs that are told when it ends,
    the share of those whose range holds the truth, and the medians of the range's ends over the truth."""
    rng, found = np.random.default_rng([2027, rows, round(100 * phi), round(100 * slope)]), []
    trend = slope * np.maximum(np.arange(-49, rows + 1), 0)
    for run in range(TRENDS):
        if run % 30 == 0:
            model = assignable.fit(autoregressive(phi, 200, rng), spec={"x1": (None, 2 * trend[-1])})
        incidents = model.diagnose(trend + autoregressive(phi, len(trend), rng)).leading
        if told := [each.variables[0].reaches_limit for each in incidents if each.variables[0].reaches_limit]:
            found.append(
                [told[0].soonest / rows, np.inf if told[0].latest is None else told[0].latest / rows]
            )
    soonest, latest = np.array(found).T
    return np.array([len(found) / TRENDS, np.mean((soonest <= 1) & (latest >= 1)), *np.median(found, axis=0)])


def run() -> Iterator[Sheet]:
    with ProcessPoolExecutor() as pool:
        yield _coverage(pool)
        sheet = Sheet(
            f"Processes that are called not stable, {RUNS // 4} runs", ("fault", "100 values", "1,000")
        )
        for name in FAULTS:
            sheet.add(name, *(f"{share:.0%}" for share in pool.map(noticed, [name] * 2, (100, 1000))))
        yield sheet
        yield _trends(pool)


def _coverage(pool: ProcessPoolExecutor) -> Sheet:
    header = (
        "data",
        "values",
        "Cp",
        "Cpk",
        "Cpm",
        "Pp",
        "Ppk",
        "stable",
        "ppm within 1.5",
        "median ppm / true",
    )
    sheet = Sheet(f"Capability: coverage of 95% intervals, {RUNS:,} runs", header)
    tasks = [("normal", 30), *product(CASES, (100, 1000))]
    found = dict(zip(tasks, pool.map(measure, *zip(*tasks, strict=True)), strict=True))
    found["subgroups of 5, adjusted intervals", 100] = measure("subgroups of 5", 100, intervals="adjusted")
    for (name, count), figures in found.items():
        sheet.add(name, count, *(f"{share:.1%}" for share in figures[:-1]), f"{figures[-1]:.2f}")
    least = min(found["subgroups of 5", count][: len(INDICES)].min() for count in (100, 1000))
    sheet.targets.append(Target("least coverage of an index in subgroups of 5", least, "at least", 0.93))
    kinds = {"normal": NORMAL_CASES, "lognormal": SKEWED_CASES, "gamma": GAMMA_CASES, "other": FOREIGN_CASES}
    for name, cases in kinds.items():
        for count in (100, 1000):
            mean = np.mean([found[case, count][:5] for case in cases])
            sheet.targets.append(Target(f"mean coverage, {count:,} {name} values", mean, "at least", 0.94))
    worst = max(abs(np.log(found[task][-1])) for task in product(SKEWED_CASES, (100, 1000)))
    sheet.targets.append(
        Target("lognormal: factor between the median ppm and 1%", np.exp(worst), "at most", 1.5)
    )
    return sheet


def _trends(pool: ProcessPoolExecutor) -> Sheet:
    header = (
        "φ",
        "σ a row",
        "rows so far, and to go",
        "forecast given",
        "range covers",
        "median range / true",
    )
    sheet = Sheet(f"When a trend reaches its limit, {TRENDS} runs", header)
    tasks = [(0.0, 0.2, 20), (0.0, 0.05, 80), (0.0, 0.01, 600), (0.7, 0.2, 40), (0.7, 0.05, 150)]
    for (phi, slope, rows), figures in zip(
        tasks, pool.map(forecasts, *zip(*tasks, strict=True)), strict=True
    ):
        given, covered, soonest, latest = figures
        sheet.add(
            f"{phi:g}", f"{slope:g}", rows, f"{given:.0%}", f"{covered:.1%}", f"{soonest:.2f} to {latest:.2f}"
        )
        sheet.targets.append(
            Target(f"trend of {slope:g}σ, φ = {phi:g}: range covers", covered, "at least", 0.93)
        )
    return sheet
