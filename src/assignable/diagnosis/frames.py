"""Small DataFrames, made quickly."""

from __future__ import annotations

from typing import Any

import pandas as pd


def small_frame(columns: dict[str, list[Any]]) -> pd.DataFrame:
    return pd.DataFrame(columns)
