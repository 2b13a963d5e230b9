"""What commands print, and where they may write."""

import os
import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from assignable.errors import InputError
from assignable.terminal import printable


def print_json(document: Any) -> None:
    """Strict JSON in UTF-8: NumPy's types are plain numbers, and NaN is null."""
    import orjson

    sys.stdout.flush()
    options = orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    sys.stdout.buffer.write(orjson.dumps(document, default=lambda array: array.tolist(), option=options))


def print_paragraph(text: str, first: str = "") -> None:
    """Wraps for a terminal only, so that redirected output keeps one statement to a line."""
    width = min(shutil.get_terminal_size().columns, 110) if sys.stdout.isatty() else sys.maxsize
    wrapper = textwrap.TextWrapper(width, first, " " * len(first), break_on_hyphens=False)
    print(wrapper.fill(printable(text)))


def print_notes(notes: Sequence[str]) -> None:
    if notes:
        print("\nNotes")
    for note in notes:
        print_paragraph(note, "  - ")


def print_next(done: str, *arguments: str) -> None:
    print(printable(f"{done} Next:\n  assignable {shlex.join(arguments)}"))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], indent: str = "  ") -> None:
    lines = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        print(indent + "  ".join(map(str.ljust, line, widths, strict=True)).rstrip())


@contextmanager
def progress(message: str) -> Iterator[None]:
    """Shows what is going on, on standard error, while a person is watching."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(Text(printable(message))):
        yield


def check_outputs(outputs: Iterable[str | Path | None], inputs: Iterable[str | Path | None] = ()) -> None:
    """Refuses, before any work is done, an output that cannot be written or would replace an input."""
    sources = [Path(path) for path in inputs if path is not None and Path(path).exists()]
    taken: set[Path] = set()
    for path in (Path(output) for output in outputs if output is not None):
        if path.is_dir():
            raise InputError(f"Cannot write {path}: it is a folder. Give a file's name.")
        # An output is written beside its place and then renamed, which would replace a device or a pipe.
        if (path.exists() and not path.is_file()) or path.parent == Path("/dev"):
            raise InputError(f"Cannot write {path}: it is not an ordinary file.")
        if path.exists() and any(path.samefile(source) for source in sources):
            raise InputError(f"Cannot write {path}: it is an input of this command. Choose another name.")
        if not path.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError(f"Cannot write {path}: permission denied.")
        if path.resolve() in taken:
            raise InputError(f"Cannot write {path} twice. Give each output its own name.")
        taken.add(path.resolve())
