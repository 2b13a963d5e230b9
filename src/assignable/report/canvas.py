"""Matplotlib figures that need no screen, show in a notebook, and keep a user's names as text."""

from __future__ import annotations

import io

from matplotlib.figure import Figure


class _NotebookFigure(Figure):
    """A notebook shows a plain Figure only once pyplot is loaded, and pyplot keeps every figure alive."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def new_figure(width: float, height: float) -> Figure:
    """The size is in inches."""
    return _NotebookFigure(figsize=(width, height), dpi=120, layout="constrained")


def literal(text: str) -> str:
    """Matplotlib reads text between dollar signs as a formula."""
    return text.replace("$", r"\$")
