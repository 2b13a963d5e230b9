"""The constants of a likelihood bank, worked out from a process."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from assignable.arrays import Array
from assignable.faults.patterns import PATTERNS
from assignable.monitors.bank import kernel as k
from assignable.monitors.bank.tolerance import plant_tolerance, sampling_tolerance
from assignable.process.model import Process
from assignable.process.tails import cautious_tails

# How the false alarms are shared out. Sums that fade alarm less per unit of weight, so they get more.
_WEIGHTS = {"level": 0.2, "spread": 0.15, "wave": 0.08, "spike": 0.2, "any level": 2.0, "any spread": 0.08}
_SMALLEST_SHIFT = 0.57


class BankConstants(NamedTuple):
    """Matrices to channels, white coordinates and within-subgroup channels; then the kernel's constants."""

    to_channels: Array
    to_white: Array
    to_inside: Array
    table: Array
    white_table: Array
    wave_gain: Array
    weights: Array


def bank_constants(process: Process, patterns: tuple[str, ...], tolerant: bool) -> BankConstants:
    p, directions = len(process.names), process.directions
    contrasts = process.whitener @ directions
    contrasts /= np.linalg.norm(contrasts, axis=0)
    scale, table, wave_power = _describe(process, contrasts)
    white_scale, white_table, _ = _describe(process, np.eye(p))
    usual = plant_tolerance(process, table[k.LEVEL_SCALE] ** -2) if tolerant else sampling_tolerance(process)

    table[k.SHARE] = [1.0] if p == 1 else [*[0.85 / p] * p, max(0.15, 0.7 / p)]
    table[k.LEVEL_SCALE] /= usual.doubt
    white_table[k.LEVEL_SCALE] /= usual.doubt[:p]
    # Correlation magnifies a variable's shift in its channel.
    gains = np.linalg.norm(
        process.whitener @ (np.sqrt(np.diag(process.innovation))[:, None] * directions), axis=0
    )
    # A likelihood ratio for a shift of 2x gains only where the offset is above x.
    table[k.STEP] = np.maximum(_SMALLEST_SHIFT * np.clip(gains, 1, 2), 2 * usual.level * table[k.LEVEL_SCALE])
    table[k.USUAL_SPREAD] = usual.variance
    table[k.TAIL_SCALE] *= np.sqrt(usual.excess_variance)
    white_table[k.LEVEL_SCALE] /= np.sqrt(1 + (2 / k.SMOOTHING - 1) * (usual.level[:p] / 2) ** 2)
    white_table[k.USUAL_SPREAD] = usual.excess_variance[:p]

    fading = 1 - k.WAVE_MEMORY**2
    leak = (
        usual.level[:, None] ** 2 / 2 * fading / np.abs(1 - k.WAVE_MEMORY * np.exp(1j * k.FREQUENCIES)) ** 2
    )
    wave_gain = 0.85 * fading / (wave_power * usual.excess_variance[:, None] * (1 + leak))
    wave_gain[:, -1] /= 1.7  # At two rows a period the sum is real, and so nearly twice as variable.

    inside = np.linalg.solve(process.within, directions)
    inside /= np.sqrt(np.sum(inside * directions, axis=0)) * _allowance(process.rows * (process.subgroup - 1))

    wanted = {term for name in patterns for term in PATTERNS[name].detectors}
    signal = 6 + 4 * np.sqrt(p)
    usual_sum = p * (1 + 3 * np.sqrt(2 / p / process.freedom) + 1 / process.rows) if process.rows else 0
    weights = [weight * (term.removeprefix("any ") in wanted) for term, weight in _WEIGHTS.items()]
    weights += [1 + 2.5 / np.sqrt(p), signal / (signal + p), usual_sum]
    whitener = process.whitener
    return BankConstants(
        whitener @ contrasts / scale,
        whitener / white_scale,
        inside,
        table,
        white_table,
        wave_gain,
        np.array(weights),
    )


def _allowance(freedom: int) -> float:
    """How much larger than its estimate a standard deviation is taken to be."""
    return 1 + 0.5 / np.sqrt(freedom) if freedom else 1.0


def _describe(process: Process, contrasts: Array) -> tuple[Array, Array, Array]:
    """For each column of contrasts: its scale, its constants, and its in-control power at each frequency."""
    count = contrasts.shape[1]
    table = np.zeros((k.TABLE_ROWS, count))
    table[[k.CLIP, k.LEVEL_SCALE, k.TAIL, k.TAIL_SCALE]] = np.array([[4.0, 1.0, 200.0, 1.0]]).T
    if not len(process.residuals):
        return np.ones(count), table, np.ones((count, len(k.FREQUENCIES)))
    values = process.residuals @ contrasts
    # The floor keeps an exact relation between variables from magnifying rounding error.
    scale = np.maximum(np.sqrt(np.mean(values**2, axis=0)), 0.8) * _allowance(process.freedom)
    values /= scale
    tail, tail_scale = cautious_tails(values)
    if process.health.outlier_prone:
        tail = np.minimum(tail, 3)
    table[k.TAIL] = np.minimum(tail, process.freedom)
    table[k.TAIL_SCALE] = np.maximum(tail_scale, np.sqrt(np.maximum(tail - 2, 0.5) / tail))
    table[k.CLIP] = np.maximum(4 - 6 / tail, 2.0)
    clipped = np.clip(values, -table[k.CLIP], table[k.CLIP])
    table[k.CENTRE] = (clipped - values).mean(axis=0)
    periodogram = np.abs(np.fft.fft(clipped, axis=0)) ** 2 / len(values)
    slow = [_excess_power(periodogram, np.zeros(1), memory)[:, 0] for memory in (0.9, 0.98)]
    table[k.LEVEL_SCALE] = np.maximum(*slow) ** -0.5
    return scale, table, _excess_power(periodogram, k.FREQUENCIES, k.WAVE_MEMORY)


def _excess_power(periodogram: Array, frequencies: Array, memory: float) -> Array:
    """The power that fading sums see in each column, against white noise: 1 unless clearly more."""
    angles = np.linspace(0, 2 * np.pi, len(periodogram), endpoint=False)[:, None]
    response = np.abs(1 - memory * np.exp(1j * (angles - frequencies))) ** -2
    response /= response.sum(axis=0)
    power = periodogram.T @ response
    error = np.sqrt(np.sum(response**2, axis=0) * np.where(np.sin(frequencies) < 1e-9, 2, 1))
    # Blend from 1 to the estimate as it goes from 2.5 to 4.5 standard errors above 1.
    return 1 + (power - 1) * np.clip(((power - 1) / error - 2.5) / 2, 0, 1)
