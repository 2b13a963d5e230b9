"""Settings that the libraries read when they are imported: no telemetry, no noise, state in the workspace."""

import atexit
import gc
import json
import os
from functools import cache
from pathlib import Path
from urllib.parse import quote

STATE = ".assignable"

_NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "BENTOML_DO_NOT_TRACK": "true",
    "DVC_NO_ANALYTICS": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "ORT_DISABLE_TELEMETRY": "1",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
}
_NO_NOISE = {
    "DASK_LOGGING__DISTRIBUTED": "error",
    "GIT_PYTHON_REFRESH": "quiet",
    "GLOG_minloglevel": "3",
    "GRPC_VERBOSITY": "NONE",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    # The console only: the Prefect server still receives every record.
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "TF_CPP_MIN_LOG_LEVEL": "3",
}
# Child processes inherit our defaults. This variable lets them tell those from a user's own settings.
_OURS = "ASSIGNABLE_DEFAULTS"


def configure(workspace: Path | None = None) -> None:
    """Call before importing Prefect, MLflow, DVC, BentoML, TensorFlow or ONNX Runtime. A user's own wins."""
    defaults = _NO_TELEMETRY | _NO_NOISE | {"KERAS_BACKEND": "tensorflow"}
    if workspace is not None:
        collect_rarely()
        state = Path(workspace).resolve() / STATE
        defaults |= {
            "BENTOML_HOME": str(state / "bentoml"),
            "DVC_SITE_CACHE_DIR": str(state / "dvc"),
            "KERAS_HOME": str(state / "keras"),
            "MLFLOW_TRACKING_URI": sqlite_url(state / "mlflow" / "mlflow.db"),
            "PREFECT_HOME": str(state / "prefect"),
        }
    ours = json.loads(os.environ.get(_OURS, "{}"))
    for name, value in defaults.items():
        if os.environ.get(name) in (None, ours.get(name)):
            os.environ[name] = ours[name] = value
    os.environ[_OURS] = json.dumps(ours)
    _keep_loopback_off_the_proxy()


@cache
def collect_rarely() -> None:
    """The pipeline's libraries make many lasting objects, which the collector would visit over and over."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def sqlite_url(database: Path, scheme: str = "sqlite") -> str:
    return f"{scheme}:///{quote(str(database), safe='/ ')}"


def _keep_loopback_off_the_proxy() -> None:
    """A proxy is another machine, and cannot reach the servers on this one."""
    if not any(name.lower() in ("http_proxy", "all_proxy") for name in os.environ):
        return
    hosts = (os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or "").split(",")
    if hosts != ["*"]:
        direct = ",".join(dict.fromkeys(filter(None, [*hosts, "127.0.0.1", "localhost"])))
        os.environ.update(no_proxy=direct, NO_PROXY=direct)
