"""Names of columns: how they are tidied, matched and listed."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from assignable.errors import InputError

UNNAMED = "Unnamed: "  # pandas's spelling, so that its files and its DataFrames are treated alike

_INVISIBLE = dict.fromkeys([0, 0xFEFF, 0x200B, 0x200E, 0x200F, 0x2060])
_LONGEST_SHOWN = 60


def tidy(name: object) -> str:
    return " ".join(unicodedata.normalize("NFC", str(name)).translate(_INVISIBLE).split())


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """What is left of a name without letter case, spaces and underscores."""
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", tidy(name)).casefold())


def words(name: str) -> list[str]:
    """'SampleNo. (line 2)' gives ['sample', 'no']: no accents, and nothing in brackets."""
    bare = re.sub(r"[(\[].*?[)\]]", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    letters = (c for c in unicodedata.normalize("NFKD", bare.casefold()) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+|#", "".join(letters))


def column_name(heading: object, position: int) -> str:
    """Excel holds the heading 1 as 1.0, and pandas stores an index without a name as __index_level_0__."""
    name = "" if heading is None else tidy(f"{heading:g}" if isinstance(heading, float) else heading)
    return name if name and not name.startswith("__index_level_") else f"{UNNAMED}{position}"


def numbered(count: int) -> tuple[str, ...]:
    return tuple(f"x{position}" for position in range(1, count + 1))


class NameIndex:
    """Finds a column by its name. An exact spelling wins, so that 'd' and 'D' can both be columns."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._exact: dict[str, list[int]] = {}
        self._folded: dict[str, list[int]] = {}
        for position, name in enumerate(names):
            self._exact.setdefault(name, []).append(position)
            self._folded.setdefault(fold(name), []).append(position)

    def find(self, name: str) -> int | None:
        found = self._exact.get(name) or self._exact.get(tidy(name)) or self._folded.get(fold(name), [])
        if len(found) > 1:
            places = listed([str(position + 1) for position in found])
            raise InputError(f"columns {places} have the same name, {quoted(name)}. Rename all but one.")
        return found[0] if found else None

    def spelt(self, wanted: Sequence[str], advice: str = "") -> tuple[str, ...]:
        """Those names as they stand here."""
        return tuple(self.names[at] for at in self.require(wanted, advice))

    def require(self, wanted: Sequence[str], advice: str = "") -> list[int]:
        found = [self.find(name) for name in wanted]
        if absent := [quoted(name) for name, at in zip(wanted, found, strict=True) if at is None]:
            present = listed([quoted(name) for name in self.names])
            raise InputError(f"there is no column {listed(absent)}. The columns are {present}.{advice}")
        positions = [at for at in found if at is not None]
        if len(set(positions)) < len(positions):
            twice = next(at for at in positions if positions.count(at) > 1)
            raise InputError(f"column {quoted(self.names[twice])} is asked for twice.")
        return positions


def quoted(cell: object) -> str:
    text = str(cell)
    return repr(text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "...")


def listed(items: Sequence[object], most: int = 12) -> str:
    shown = ", ".join(map(str, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def rows_named(indices: Iterable[int], noun: str = "row") -> str:
    """Positions counted from 0, as a user counts them: 'rows 3, 7'."""
    numbers = [index + 1 for index in indices]
    return f"{noun}{'' if len(numbers) == 1 else 's'} {listed(numbers, most=5)}"


def named_groups(names: Sequence[str], most: int = 8, noun: str = "group") -> str:
    return f"{noun}{'s' * (len(names) > 1)} {listed(names, most)}"


def by_note(notes: dict[str, list[str]], groups: int, most: int = 12, noun: str = "group") -> list[str]:
    """Each note once, after the groups that it holds for. `groups` is how many there are in all."""
    holders: dict[str, list[str]] = {}
    for name, own in notes.items():
        for note in own:
            holders.setdefault(note, []).append(name)
    commonest = sorted(holders, key=lambda note: -len(holders[note]))
    said = []
    for note in commonest[:most]:
        names = holders[note]
        who = f"every {noun}" if len(names) == groups > 1 else named_groups(names, noun=noun)
        said.append(f"{who[0].upper()}{who[1:]}: {note}")
    rest = len(holders) - len(said)
    return said + [f"There are {rest:,} more notes on single {noun}s."] * (rest > 0)
