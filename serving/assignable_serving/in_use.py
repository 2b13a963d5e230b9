"""Marks a Bento as one that a server runs from, so that pruning leaves it alone."""

import os
from contextlib import suppress
from pathlib import Path

# Bentos are pruned by the pipeline, which does not run where there is no flock.
try:
    import fcntl
except ImportError:
    fcntl = None  # type: ignore[assignment]


def mark_in_use(file: Path) -> None:
    """Until this process ends."""
    if fcntl:
        with suppress(OSError):
            fcntl.flock(os.open(file, os.O_RDONLY), fcntl.LOCK_SH)


def is_in_use(file: Path) -> bool:
    if not (fcntl and file.exists()):
        return False
    with file.open("rb+") as opened:
        try:
            fcntl.flock(opened, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False
