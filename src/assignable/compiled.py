"""Loops that run as plain Python on little work and as machine code on much."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

import numpy as np


class Kernel:
    """One function with two ways to run. Call it as `function(*arguments, work=inner_steps)`.

    Work adds up over calls, so a stream fed row by row is compiled too once that pays.
    """

    # Interpreting this many inner steps takes about as long as importing Numba and loading a cached kernel.
    threshold = 200_000

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.compiled: Any = None
        self.interpreted = 0

    def __call__(self, *arguments: Any, work: int) -> Any:
        if self.compiled is None:
            self.interpreted += work
            if self.interpreted < self.threshold:
                with np.errstate(all="ignore"):
                    return self.function(*arguments)
            self.compiled = _compile(self.function)
        return self.compiled(*arguments)


def _compile(function: Callable[..., Any]) -> Any:
    import numba

    compiled: Any = numba.njit(
        cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc", "nsz", "arcp"}
    )(function)
    build = compiled._compiler.compile

    def announce(*arguments: Any) -> Any:
        # Numba reaches its compiler only when the cache on disk has nothing.
        task = function.__name__.strip("_").replace("_", " ")
        print(f"Compiling '{task}' (once per installation, a few seconds) ...", file=sys.stderr)
        return build(*arguments)

    compiled._compiler.compile = announce
    return compiled


kernel = Kernel


def compile_from_now_on() -> None:
    """For a server, whose warm-up should pay for compiling rather than some later request."""
    Kernel.threshold = 0
