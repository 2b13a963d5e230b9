"""Storage of scikit-learn and sktime models that runs no code when loaded."""

from __future__ import annotations

import zipfile
from pathlib import Path
from typing import Any

from assignable.errors import InputError

_FILE = "estimator.skops"
# Beyond what skops trusts by itself. A file that names any other type is refused.
TRUSTED = [
    "sklearn.tree._tree.Tree",
    "sktime.classification.interval_based._tsf.TimeSeriesForestClassifier",
]


def save_estimator(estimator: Any, folder: Path) -> None:
    import skops.io

    skops.io.dump(estimator, folder / _FILE, compression=zipfile.ZIP_DEFLATED, compresslevel=1)


def load_estimator(folder: Path) -> Any:
    import skops.io
    from skops.io.exceptions import UntrustedTypesFoundException

    try:
        return skops.io.load(folder / _FILE, trusted=TRUSTED)
    except UntrustedTypesFoundException as error:
        raise InputError(f"The saved classifier holds something that is not a model. {error}") from error
