"""One stage's entry in dvc.lock, replaced as text.

DVC parses and writes the whole file for each stage that ends, which takes longer than many a stage.
"""

import re

_HEAD = "schema: '2.0'\nstages:\n"
_ENTRY = re.compile(r"  ([\w@.-]+):\n(?:(?:    .*)?\n)+")


def with_entry(record: str, news: str) -> str | None:
    """Both are the text of a dvc.lock. None if one is not laid out as DVC does it, and needs parsing."""
    old, new = _entries(record), _entries(news)
    return _HEAD + "".join((old | new).values()) if old and new else None


def _entries(text: str) -> dict[str, str] | None:
    entries = {found[1]: found[0] for found in _ENTRY.finditer(text)}
    has_anchors = re.search(r"(?:- |: )&\w", text)
    return entries if text == _HEAD + "".join(entries.values()) and not has_anchors else None
