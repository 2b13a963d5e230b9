"""What a stream remembers between updates, and its form as JSON."""

from __future__ import annotations

from base64 import b64decode, b64encode
from dataclasses import dataclass
from typing import Any

import numpy as np

from assignable.arrays import Array, State
from assignable.errors import InputError, StaleStateError
from assignable.incidents.episodes import GAP, ROWS_AFTER, ROWS_BEFORE, later_rows
from assignable.tables.table import stamp_text

_MEASUREMENTS = "values", "later"
_MOST_LAGS = 64
_MOST_ROWS_HELD = ROWS_BEFORE + ROWS_AFTER + _MOST_LAGS + 1


@dataclass(frozen=True, eq=False)
class Episode:
    """A run of alarms, as row numbers, with the measurements from row `first` on.

    The onset is no earlier than `earliest` and probably after `likely`. `last` is the latest row in alarm,
    and `end` the last that seems disturbed. `later` has the measurements of `later_rows`.
    """

    first: int
    earliest: int
    likely: int
    alarm: int
    end: int
    last: int
    values: Array
    later: Array


@dataclass(frozen=True, eq=False)
class Memory:
    """After `rows` rows: the monitor's state, the latest measurements and scores, and any open episode."""

    rows: int
    monitor: State | None
    values: Array
    scores: Array
    times: dict[int, Any]
    previous_end: int
    episode: Episode | None

    @classmethod
    def empty(cls, columns: int, rows: int = 0) -> Memory:
        return cls(rows, None, np.zeros((0, 1, columns)), np.zeros(0), {}, rows, None)


def to_json(memory: Memory, fingerprint: str, columns: tuple[str, ...]) -> dict[str, Any]:
    episode = memory.episode
    return {
        "model": fingerprint,
        "columns": list(columns),
        "rows": memory.rows,
        "monitor": memory.monitor and {name: _pack(value) for name, value in memory.monitor.items()},
        "values": _pack(memory.values),
        "scores": _pack(memory.scores),
        "times": {str(row): stamp_text(stamp) for row, stamp in memory.times.items()},
        "previous_end": memory.previous_end,
        "episode": episode
        and vars(episode) | {name: _pack(getattr(episode, name)) for name in _MEASUREMENTS},
    }


def from_json(
    state: Any, fingerprint: str, columns: tuple[str, ...], blank_state: State, any_model: bool
) -> tuple[Memory, bool]:
    """The checked memory, and whether this very model made it."""
    try:
        same = state["model"] == fingerprint
        if not (same or any_model):
            raise StaleStateError(
                "This state was made by another model. Start a new stream, without a state."
            )
        order = [state["columns"].index(name) if name in state["columns"] else -1 for name in columns]
        episode = state["episode"]
        memory = Memory(
            state["rows"],
            _monitor_state(state["monitor"], blank_state) if same and state["monitor"] is not None else None,
            _columns(_unpack(state["values"]), order),
            _unpack(state["scores"]),
            {int(row): stamp_text(time) for row, time in state["times"].items()},
            state["previous_end"],
            None
            if episode is None
            else Episode(
                **episode | {name: _columns(_unpack(episode[name]), order) for name in _MEASUREMENTS}
            ),
        )
        if not _consistent(memory):
            raise ValueError("its parts do not agree")
    except StaleStateError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError("This is not a stream's state. Pass back the last state unchanged.") from error
    return memory, same


def _columns(values: Array, order: list[int]) -> Array:
    """The values in this model's order; -1 stands for a column that the other model did not have."""
    return np.where(np.array(order) < 0, np.nan, values[:, :, order])


def _monitor_state(packed: dict[str, Any], blank_state: State) -> State:
    # Compiled loops do not check their bounds, so every shape must be the monitor's own.
    state = {name: _unpack(packed[name]).astype(like.dtype) for name, like in blank_state.items()}
    if any(state[name].shape != like.shape for name, like in blank_state.items()):
        raise ValueError("an array has the wrong shape")
    return state


def _consistent(memory: Memory) -> bool:
    rows, episode = memory.rows, memory.episode
    numbers = [rows, memory.previous_end, *(list(vars(episode).values())[:-2] if episode else ())]
    if not all(type(number) is int and 0 <= number <= rows < 2**53 for number in numbers):
        return False
    held = [memory.values, *([episode.values, episode.later] if episode else [])]
    if any(values.ndim != 3 or not values.shape[1] or len(values) > _MOST_ROWS_HELD for values in held):
        return False
    if memory.scores.shape != (len(memory.values),) or len(memory.values) > rows:
        return False
    return episode is None or (
        numbers[2:] == sorted(numbers[2:])
        and rows - episode.last <= GAP
        and len(episode.later) == len(later_rows(episode.alarm, episode.last))
        and episode.first + len(episode.values) - 1 == min(episode.alarm + ROWS_AFTER, rows)
    )


def _pack(array: Array) -> dict[str, Any]:
    return {"shape": list(array.shape), "data": b64encode(array.astype("<f8").tobytes()).decode()}


def _unpack(packed: dict[str, Any]) -> Array:
    return np.frombuffer(b64decode(packed["data"]), dtype="<f8").reshape(packed["shape"])
