"""The table that `classify` returns, built without pandas' slow inference of types."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.internals import create_dataframe_from_blocks

_COLUMNS = pd.Index(["pattern", "variable", "confidence"])
_PLACES = np.array([0, 1]), np.array([2])


def classification_frame(columns: dict[str, list[Any]]) -> pd.DataFrame:
    words = np.array([columns["pattern"], columns["variable"]], dtype=object)
    blocks = list(zip((words, np.array([columns["confidence"]], dtype=float)), _PLACES, strict=True))
    return create_dataframe_from_blocks(blocks, pd.RangeIndex(words.shape[1]), _COLUMNS.view())
