"""Cheng et al. (2023): a two-channel CNN on windows of the T² chart."""

from functools import partial

import numpy as np

from assignable.classifiers.encodings.recurrence import recurrence_plot
from assignable.classifiers.encodings.series import T2
from assignable.papers.base import PRODUCT, Cell, Paper, Unit
from assignable.papers.cheng2023 import experiments
from assignable.papers.cheng2023.tasks import (
    CLASSES,
    METHODS,
    ROWS,
    SIGMA1_ONE,
    SIGMA2_ONE,
    SIGMA2_TWO,
    TUNED,
)
from assignable.papers.results import Results
from assignable.report.diagrams.panels import Curves, Figure, Heatmap

_TABLES = {
    "5": "Σ1, fault in variable 1, onsets 1 to 6 (%)",
    "6": "Σ1, fault in variable 1, trained on onsets 1 to 6, tested on 2 to 10 (%)",
    "7": "Σ2, fault in variable 1, onsets 1 to 6 (%)",
    "8": "Σ2, fault in variable 1, trained on onsets 1 to 6, tested on 2 to 10 (%)",
    "9": "Σ2, fault in variables 1 and 3, onsets 1 to 6 (%)",
    "10": "Σ2, fault in variables 1 and 3, trained on onsets 1 to 6, tested on 2 to 10 (%)",
    "10a": "The paper's Figure 10a: accuracy by training windows, onsets 1 to 6 (%)",
    "10b": "The paper's Figure 10b: accuracy by training windows, tested on onsets 2 to 10 (%)",
    "11": "Imbalanced training data, by the scarcest pattern, tested on onsets 2 to 10 (%)",
    "12": "The paper's Figures 11 and 12: the first moving window that names a fault starting at row 33",
    "search": "Table 5's task, with settings searched on validation data (%)",
}
_ACCURACY = {
    "5": (94.15, 91.86, 95.57, 95.83, 97.24),
    "6": (87.08, 91.28, 92.11, 94.52, 96.67),
    "7": (92.26, 92.14, 95.20, 96.05, 97.26),
    "8": (88.14, 90.20, 91.47, 93.39, 96.81),
    "9": (96.96, 96.15, 97.60, 98.49, 99.09),
    "10": (94.77, 95.96, 96.10, 97.93, 98.70),
}
_IMBALANCE = {
    "trend": (94.21, 96.84),
    "cycle": (93.17, 95.76),
    "shift": (95.30, 96.83),
    "mixture": (93.20, 96.12),
}
_FIRST_WINDOW = {"trend": (21, 20, 21, 18, 15), "shift": (25, 23, 23, 22, 16)}
_NETWORKS = METHODS[3:]


def _published() -> dict[Cell, float]:
    lines = [(table, METHODS, "accuracy", "", values) for table, values in _ACCURACY.items()]
    return {
        Cell(table, method, metric, setting): value
        for table, methods, metric, setting, values in [
            *lines,
            *(("11", _NETWORKS, "micro F1", scarce, values) for scarce, values in _IMBALANCE.items()),
            *(("12", METHODS, "first window", pattern, values) for pattern, values in _FIRST_WINDOW.items()),
        ]
        for method, value in zip(methods, values, strict=True)
    }


def _units(quick: bool) -> list[Unit]:
    units = []
    for case, tables in ((SIGMA1_ONE, ("5", "6")), (SIGMA2_ONE, ("7", "8")), (SIGMA2_TWO, ("9", "10"))):
        units += [
            Unit(
                f"table {tables[0]}, {method}",
                tables,
                partial(experiments.compare, case, tables, method, quick),
            )
            for method in (*METHODS, TUNED, PRODUCT)
        ]
        units.append(
            Unit(f"table {tables[0]}, ceilings", tables, partial(experiments.ceilings, case, tables))
        )
    units += [
        Unit(
            f"{windows} windows, {method}",
            ("10a", "10b"),
            partial(experiments.data_size, windows, method, quick),
        )
        for windows in ((1500, 3000) if quick else range(1500, 9001, 1500))
        for method in (*METHODS, PRODUCT)
    ]
    units += [
        Unit(f"scarce {scarce}, {method}", ("11",), partial(experiments.imbalance, scarce, method, quick))
        for scarce in (("trend",) if quick else _IMBALANCE)
        for method in (*_NETWORKS, PRODUCT)
    ]
    units += [
        Unit(f"moving window, {method}", ("12",), partial(experiments.moving_window, method, quick))
        for method in (*METHODS, PRODUCT)
    ]
    return units + [
        Unit(f"search, {method}", ("search",), partial(experiments.search, method, quick))
        for method in (("SVC",) if quick else METHODS)
    ]


def _gallery() -> Figure:
    rng, process, rows = np.random.default_rng(0), SIGMA1_ONE.process, np.arange(1, ROWS + 1)
    windows = np.concatenate([family.draw(process, 1, ROWS, rng).windows for family in SIGMA1_ONE.families()])
    t2 = T2()(process, windows)[..., 0]
    panels: list[Curves | Heatmap] = []
    for what, series in (("variable 1", windows[:, :, 0, 0]), ("T²", t2)):
        panels += [
            Curves(f"{name}: {what}", {name: (rows, y)}) for name, y in zip(CLASSES, series, strict=True)
        ]
    panels += [Heatmap("recurrence plot", plot) for plot in recurrence_plot(t2)]
    panels += [Heatmap("thresholded at 20%", plot) for plot in recurrence_plot(t2, threshold=0.2)]
    return Figure("gallery", "The five patterns on Σ1", panels, columns=len(CLASSES))


def _figures(results: Results) -> list[Figure]:
    details = results.details
    confusions = [
        Heatmap(f"Table {table}: {method}", np.sum(details[key], axis=0), CLASSES)
        for table in ("5", "6")
        for method in ("SVC", *_NETWORKS, PRODUCT)
        if (key := f"confusion {table} {method}") in details
    ]
    sizes = [
        Curves(f"Tested on onsets {onsets}", lines, "training windows", "accuracy (%)")
        for table, onsets in (("10a", "1 to 6"), ("10b", "2 to 10"))
        if (lines := results.curves(table, "accuracy"))
    ]
    moving = []
    for pattern in _FIRST_WINDOW:
        shares = {
            method: (np.arange(1, experiments.LAST_WINDOW + 1), np.mean(details[key], axis=0))
            for method in (*METHODS, PRODUCT)
            if (key := f"named {pattern} {method}") in details
        }
        if shares:
            moving.append(Curves(pattern, shares, "window", "streams named rightly (%)"))
    return [
        _gallery(),
        Figure("confusion", "Test windows of all repeats", confusions, columns=4),
        Figure("data-size", "Accuracy by the size of the training set, on Σ2", sizes),
        Figure("moving-window", "A fault that starts at row 33, on Σ3", moving),
    ]


PAPER = Paper(
    "cheng2023",
    "Cheng et al. (2023), Multivariate process control chart pattern classification using multi-channel deep "
    "convolutional neural networks.",
    _TABLES,
    _published(),
    _units,
    _figures,
)
