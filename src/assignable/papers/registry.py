"""The papers that can be reproduced. A new one takes a line here."""

from __future__ import annotations

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from assignable.errors import one_of

if TYPE_CHECKING:
    from assignable.papers.base import Paper

PAPERS = {
    "cheng2023": "assignable.papers.cheng2023.paper:PAPER",
    "wu2023": "assignable.papers.wu2023.paper:PAPER",
    "shao2019": "assignable.papers.shao2019.paper:PAPER",
    "barghash2015": "assignable.papers.barghash2015.paper:PAPER",
    "masood2014": "assignable.papers.masood2014.paper:PAPER",
}


def named_paper(name: str) -> Paper:
    return resolve_name(PAPERS[one_of(PAPERS, name, "paper")])
