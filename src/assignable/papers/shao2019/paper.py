"""Shao and Lin (2019): which variables' variance rose, after a signal on the |S| chart."""

from collections.abc import Callable
from functools import partial

import numpy as np

from assignable.charts.kinds.generalized_variance import GeneralizedVariance
from assignable.classifiers.accuracy import Accuracy, score_predictions
from assignable.classifiers.encodings.scatter import Scatter
from assignable.classifiers.wishart import wishart_scores
from assignable.papers.base import PRODUCT, Cell, Measure, Outcome, Paper, Unit
from assignable.papers.results import Results
from assignable.papers.shao2019.published import AVERAGES, BY_COMBINATION
from assignable.papers.shao2019.tasks import COMBINATIONS, CORRELATIONS, TEST, Setting, View, recipe
from assignable.papers.trials import accuracy_measure, mean_measure
from assignable.report.diagrams.panels import Curves, Figure

_METHODS = ("TDNN", "ANN", "SVM", "MARS")
_SUMMARY = {5: "10", 9: "11"}
# (method, variables) -> the paper's table of that method on each combination.
_DETAIL = {(method, p): str(2 + 2 * k + (p == 9)) for k, method in enumerate(_METHODS) for p in _SUMMARY}
_SIX = "accuracy from six"
_VIEWS: dict[str, View] = {"accuracy": "single", _SIX: "alike"}
_SIGNAL = "signal rate"

_TABLES = {
    **{
        table: f"{method} on each fault combination of {p} variables (%)"
        for (method, p), table in _DETAIL.items()
    },
    **{table: f"Mean over the ten fault combinations of {p} variables (%)" for p, table in _SUMMARY.items()},
    "chart": "Subgroups beyond the |S| chart's three-sigma limits, by the number of inflated variables (%)",
}


def _combination_cell(method: str, setting: Setting, number: int) -> Cell:
    where = f"C{setting.variables}-{number}, {setting.name}"
    return Cell(_DETAIL[method, setting.variables], method, "accuracy", where)


def _published() -> dict[Cell, float]:
    published = {}
    for (method, p), table in _DETAIL.items():
        for k, correlation in enumerate(CORRELATIONS):
            setting = Setting(p, correlation)
            average = AVERAGES[_SUMMARY[p]][k][_METHODS.index(method)]
            published[Cell(_SUMMARY[p], method, "accuracy", setting.name)] = average
            for number, value in enumerate(BY_COMBINATION[table][k], start=1):
                published[_combination_cell(method, setting, number)] = value
    return published


def _mean(setting: Setting, method: str, metric: str, scores: list[Accuracy], windows: int | None) -> Measure:
    """The combinations have test sets of one size, so their mean accuracy is the pooled one."""
    pooled = Accuracy(scores[0].classes, np.sum([score.confusion for score in scores], axis=0))
    return accuracy_measure(Cell(_SUMMARY[setting.variables], method, metric, setting.name), pooled, windows)


def _paper_method(setting: Setting, method: str, quick: bool, repeat: int) -> Outcome:
    name, settings, view = recipe(method, setting.variables, quick)
    scores = []
    for combination in COMBINATIONS[setting.variables]:
        trained = setting.task(combination, view, repeat).fit(name, **settings)
        scores.append(trained.score(setting.data(combination, TEST, view, repeat)))
    measures = [_mean(setting, method, "accuracy", scores, trained.windows)]
    if method in _METHODS:
        measures += [
            accuracy_measure(_combination_cell(method, setting, number), score)
            for number, score in enumerate(scores, start=1)
        ]
    return Outcome(measures)


def _product(setting: Setting, repeat: int) -> Outcome:
    measures, chosen = [], []
    for metric, view in _VIEWS.items():
        scores = []
        for combination in COMBINATIONS[setting.variables]:
            trained = setting.task(combination, view, repeat).fit_best(["wishart", "likelihood"])
            scores.append(trained.score(setting.data(combination, TEST, view, repeat)))
            chosen.append(trained.choice()["classifier"])
        measures.append(_mean(setting, PRODUCT, metric, scores, trained.windows))
    return Outcome(measures, {f"chosen for {setting.variables} variables, {setting.name}": chosen})


def _ceiling(setting: Setting, repeat: int) -> Outcome:
    """The likelihood of the true covariances."""

    def score(combination: str, view: View) -> Accuracy:
        test = setting.data(combination, TEST, view, repeat)
        covariances = np.stack([setting.covariance(int(k)) for k in combination])
        best = wishart_scores(Scatter()(setting.process, test.windows), covariances).argmax(axis=1)
        return score_predictions(test.labels, np.array(test.classes)[best])

    return Outcome(
        [
            _mean(setting, "ceiling", metric, [score(c, view) for c in COMBINATIONS[setting.variables]], None)
            for metric, view in _VIEWS.items()
        ]
    )


def _chart(variables: int, quick: bool, repeat: int) -> Outcome:
    """Equations 5 and 6. The rates do not depend on ρ, which scales |S| and its limits alike."""
    setting, rng = Setting(variables, CORRELATIONS[1]), np.random.default_rng((variables, repeat))
    chart, measures = GeneralizedVariance(setting.process), []
    for k in range(variables + 1):
        subgroups = setting.family(k).draw(setting.process, 2000 if quick else 20000, 1, rng).windows
        beyond = chart.score(subgroups)[0][:, 0] > 3
        measures.append(
            mean_measure(Cell("chart", f"{variables} variables", _SIGNAL, str(k)), 100.0 * beyond)
        )
    return Outcome(measures)


def _units(quick: bool) -> list[Unit]:
    units = []
    for p, summary in _SUMMARY.items():
        for setting in (Setting(p, correlation) for correlation in CORRELATIONS):
            work: dict[str, Callable[[int], Outcome]] = {
                method: partial(_paper_method, setting, method, quick)
                for method in ("TDNN", "TDNN, shuffled", *_METHODS[1:])
            }
            work |= {PRODUCT: partial(_product, setting), "ceiling": partial(_ceiling, setting)}
            units += [
                Unit(
                    f"{p} variables, rho {setting.correlation}, {method}",
                    (summary, _DETAIL.get((method, p), summary)),
                    job,
                )
                for method, job in work.items()
            ]
        units.append(Unit(f"{p} variables, chart", ("chart",), partial(_chart, p, quick)))
    return units


def _figures(results: Results) -> list[Figure]:
    panels = [
        Curves(f"{p} variables", lines, y_label="accuracy (%)")
        for p, table in _SUMMARY.items()
        if (lines := results.curves(table, "accuracy"))
    ]
    if rates := results.curves("chart", _SIGNAL):
        panels.append(Curves("The |S| chart", rates, "inflated variables", "subgroups that signal (%)"))
    return [Figure("accuracy", "Naming the inflated variables; only the TDNN sees six subgroups", panels)]


PAPER = Paper(
    "shao2019",
    "Shao and Lin (2019), Using a time delay neural network approach to diagnose the out-of-control signals "
    "for a multivariate normal process with variance shifts.",
    _TABLES,
    _published(),
    _units,
    _figures,
)
