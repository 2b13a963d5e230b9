"""Naming the pattern and the variable in windows that are already cut."""

from typing import Any

import numpy as np

from assignable.arrays import Array
from assignable.classifiers.base import Classifier
from assignable.classifiers.likelihood import LikelihoodClassifier
from assignable.diagnoser.columns import Columns
from assignable.errors import InputError
from assignable.faults.patterns import NORMAL, are_patterns
from assignable.likelihood.attribution import attribute
from assignable.tables.measurements import LARGEST


def classify_windows(
    windows: Any, columns: Columns, likelihood: LikelihoodClassifier, classifier: Classifier
) -> dict[str, list[Any]]:
    """Columns pattern, variable (None for a normal window) and confidence."""
    values = _checked(windows, columns)
    names, variables = likelihood.classes, columns.process.names
    # The likelihood takes any length, so it stands in for a classifier of the same patterns.
    if are_patterns(classifier.classes) and classifier.window not in (None, values.shape[1]):
        classifier = likelihood
    named: dict[str, list[Any]] = {"pattern": [], "variable": [], "confidence": []}
    opinions = None if classifier is likelihood or not len(values) else iter(classifier.predict_proba(values))
    for batch, evidence in likelihood.evidence(values):
        for window, posterior in enumerate(evidence.posterior(likelihood.matcher.prior.shares[-1])):
            probabilities = posterior if opinions is None else next(opinions)
            best = int(probabilities.argmax())
            label, variable = classifier.classes[best], None
            if label.lower() != NORMAL:
                index = names.index(label) if label in names else int(posterior[:-1].argmax())
                channel = int(evidence.table[window, :, index].argmax())
                if channel >= len(variables):
                    channel = attribute(batch, evidence, window, names[index])[0].variable
                variable = variables[channel]
            named["pattern"].append(label)
            named["variable"].append(variable)
            named["confidence"].append(float(probabilities[best]))
    return named


def _checked(windows: Any, columns: Columns) -> Array:
    process = columns.process
    names = columns.as_read
    # Tied columns may be left out, unless something is foreseen of the measurements.
    p = len(names) if process.expectation else len(process.names)
    try:
        values = np.asarray(windows, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError("Windows must be an array of numbers, all of one length.") from error
    if values.ndim == 2 and len(names) == 1:
        values = values.reshape(1, -1, 1) if values.shape[1] == 1 else values[..., None]
    if values.ndim not in (3, 4) or values.shape[-1] not in (p, len(names)) or 0 in values.shape[1:]:
        raise InputError(
            f"Windows must have the shape (windows, time, {len(names)}), for {', '.join(names[:12])}; "
            f"these have the shape {values.shape}."
        )
    if values.ndim == 3 and process.subgroup > 1:
        raise InputError(f"This process has subgroups: give windows of shape (windows, time, subgroup, {p}).")
    values = values if values.ndim == 4 else values[:, :, None]
    finite = np.abs(values) <= LARGEST
    if not finite.all():
        if len(wrong := np.argwhere(np.abs(values) > LARGEST)):
            raise InputError(f"Window {wrong[0, 0] + 1} has a value that is infinite or too large.")
        if not finite.any(axis=(1, 2, 3)).all():
            raise InputError(f"Window {finite.any(axis=(1, 2, 3)).argmin() + 1} has no values.")
    if values.shape[-1] < len(names):
        return values
    return process.adjusted_windows(columns.arrange(values))
