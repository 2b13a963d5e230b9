"""Matplotlib figures that need no screen, show in a notebook, and keep a user's names as text."""

import io

from matplotlib import font_manager, rcParams
from matplotlib.figure import Figure

# Common fonts for the scripts that Matplotlib's own lacks: Chinese, Japanese, Korean, Thai and Devanagari.
_OTHER_SCRIPTS = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "Noto Sans Thai", "Noto Sans Devanagari", "WenQuanYi Zen Hei"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Leelawadee UI", "Nirmala UI", "Arial Unicode MS"),
)


class _NotebookFigure(Figure):
    """A notebook shows a plain Figure only once pyplot is loaded, and pyplot keeps every figure alive."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def new_figure(width: float, height: float) -> Figure:
    """The size is in inches."""
    return _NotebookFigure(figsize=(width, height), dpi=120, layout="constrained")


def font_families() -> list[str]:
    """The user's font, then any for other scripts: Matplotlib takes each letter where it finds it."""
    installed = set(font_manager.get_font_names())
    return [*rcParams["font.family"], *(name for name in _OTHER_SCRIPTS if name in installed)]


def literal(text: str) -> str:
    """Matplotlib reads text between dollar signs as a formula."""
    return text.replace("$", r"\$")
