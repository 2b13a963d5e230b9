"""Checks the settings whose meaning belongs to other parts of the product, before a run spends any time."""

from collections.abc import Iterator
from contextlib import contextmanager

from assignable.classifiers.encodings.registry import named_encoding
from assignable.classifiers.registry import classifier_settings
from assignable.diagnoser.monitors import monitor_class
from assignable.errors import InputError
from assignable.faults.patterns import chosen_patterns
from assignable.monitors.calibration import check_arl0
from assignable.process.model import Process
from assignable.tables.table import Layout
from assignable.workspace.params import Params


def check_choices(params: Params) -> None:
    with _setting("patterns"):
        chosen_patterns(params.patterns)
    with _setting("monitor"):
        monitor_class(params.monitor.name)
        check_arl0(params.monitor.arl0)
    with _setting("data.layout"):
        Layout.from_dict(params.data.layout)
    if params.data.given:
        with _setting("data.given"):
            Process.given(**params.data.given.model_dump())
    with _setting("encode"):
        for name in params.encode:
            named_encoding(name)
    with _setting("classifiers"):
        for name, settings in params.classifiers.items():
            classifier_settings(name, settings or {})


@contextmanager
def _setting(key: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"params.yaml: {key}: {error}") from error
