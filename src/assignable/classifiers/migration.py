"""Reads the skops files in which saved models 1 and 2 hold forests and support vector machines.

Only their numbers are taken. No class that a file names is imported, so no library's version matters.
"""

import io
import json
import zipfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np


def stored_estimator(folder: Path) -> Any:
    """An object with the attributes of the fitted estimator."""
    with zipfile.ZipFile(folder / "estimator.skops") as archive:

        def value(node: dict[str, Any]) -> Any:
            match node["__loader__"]:
                case "ObjectNode":
                    return SimpleNamespace(**value(node["content"]))
                case "TreeNode":
                    return _tree(value(node["content"]))
                case "DictNode":
                    return {key: value(item) for key, item in node["content"].items()}
                case "ListNode":
                    return [value(item) for item in node["content"]]
                case "NdArrayNode" if node["type"] == "numpy":
                    return np.load(io.BytesIO(archive.read(node["file"])), allow_pickle=False)
            return None

        return value(json.loads(archive.read("schema.json")))


def _tree(state: dict[str, Any]) -> SimpleNamespace:
    nodes = state["nodes"]
    return SimpleNamespace(
        children_left=nodes["left_child"],
        children_right=nodes["right_child"],
        feature=nodes["feature"],
        threshold=nodes["threshold"],
        value=state["values"],
    )
