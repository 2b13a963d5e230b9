"""Going on with a stream that another model, or an earlier release, has followed so far."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.incidents import gauges, scan
from assignable.incidents.follower import Follower
from assignable.incidents.following import follow
from assignable.incidents.memory import Memory
from assignable.incidents.tracks import Episode, Track
from assignable.process.expectation.model import Adjusted
from assignable.process.innovations import subgroup_means
from assignable.process.model import Process


class Earlier(NamedTuple):
    """A variable's part in an open incident: the incident's alarm, and its subgroup means in data units."""

    alarm: int
    earliest: int
    rows: Array
    means: Array
    condition: str = ""


class Handover(NamedTuple):
    """What a state says that does not depend on its model. Columns are in the new model's order."""

    first_row: int
    rows: int
    values: Array
    times: dict[int, Any]
    open: dict[int, Earlier]
    counted: Array | None = None


def take_over(follower: Follower, handed: Handover) -> Memory:
    """Replay the last rows. An incident that both models see keeps its alarm and the rows of its onset."""
    process, start = follower.watch.process, handed.rows - len(handed.values)
    memory = follower.start(start)
    if len(handed.values):
        readings = np.zeros((len(handed.values), len(process.columns)))
        readings[:, : handed.values.shape[2]] = subgroup_means(handed.values)[0]
        conditions, changes = gauges.watch(process, readings, start + 1, memory.state["watch"]["gauges"])
        follow(
            follower,
            memory,
            follower.watch.judge(_adjusted(handed, process), memory.state, conditions)._replace(
                changes=changes
            ),
        )
    episodes: dict[int, Episode] = {}
    for replayed in memory.episodes:
        known = [handed.open[j].alarm for j in (*replayed.following, *replayed.gauges) if j in handed.open]
        for j, track in (*replayed.following.items(), *replayed.gauges.items()):
            earlier = handed.open.get(j)
            alarm = earlier.alarm if earlier else min(known, default=replayed.alarm)
            episode = episodes.setdefault(alarm, Episode(alarm, alarm, {}, {}, {}))
            if track.condition:
                episode.gauges[j] = (
                    replace(track, earliest=earlier.earliest) if earlier and earlier.condition else track
                )
            elif earlier and j < len(process.names):
                episode.following[j] = _with_earlier_rows(
                    track, earlier, process.mean[j], process.sigma[j] * process.views.scale[j]
                )
                memory.progress[j, scan.ALARM] = episode.following[j].alarm
            else:
                episode.following[j] = track
    memory.first_row, memory.times, memory.episodes = (
        handed.first_row,
        handed.times,
        [episodes[row] for row in sorted(episodes)],
    )
    return memory


def _adjusted(handed: Handover, process: Process) -> Adjusted:
    if (counts := process.expectation.counts) is None:
        return Adjusted(handed.values)
    values, at = handed.values.copy(), counts.columns
    values[:, 0, at] = np.nan if handed.counted is None else counts.scores(*handed.counted[..., at])
    return Adjusted(values, counted=handed.counted)


def _with_earlier_rows(track: Track, earlier: Earlier, mean: float, unit: float) -> Track:
    older = earlier.rows < track.rows[0]
    series = np.full((len(track.series), older.sum()), np.nan, dtype=np.float32)
    series[0], series[2:] = np.clip((earlier.means[older] - mean) / unit, -1e12, 1e12), 0
    rows = np.concatenate([earlier.rows[older], track.rows])
    return replace(
        track,
        earliest=min(earlier.earliest, track.earliest),
        alarm=max(earlier.alarm, int(rows[0])),
        rows=rows,
        series=np.hstack([series, track.series]),
    )
