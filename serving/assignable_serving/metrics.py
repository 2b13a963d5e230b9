"""Prometheus metrics about the process being watched. BentoML adds those about requests."""

from typing import Any

from prometheus_client import Counter

_ROWS = Counter("assignable_rows", "Rows judged.", ["endpoint"])
_OUT_OF_CONTROL = Counter(
    "assignable_out_of_control_answers", "Answers that held a minor or major incident.", ["endpoint"]
)


def count(endpoint: str, answer: dict[str, Any]) -> None:
    if "incidents" in answer:
        _ROWS.labels(endpoint).inc(answer["rows"])
        _OUT_OF_CONTROL.labels(endpoint).inc(not answer["in_control"])


def model_gauges(fingerprint: str, reload_failed: bool) -> str:
    """As text, because a gauge shared among workers would keep a series for every model ever served."""
    return (
        "# HELP assignable_model_info The model being served.\n"
        "# TYPE assignable_model_info gauge\n"
        f'assignable_model_info{{fingerprint="{fingerprint}"}} 1\n'
        "# HELP assignable_reload_failed 1 while the model file holds a model that cannot be used.\n"
        "# TYPE assignable_reload_failed gauge\n"
        f"assignable_reload_failed {reload_failed:d}\n"
    )
