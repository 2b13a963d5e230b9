"""Loops that run as plain Python on little work and as machine code on much."""

import hashlib
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from assignable.arrays import atomic_write

# Never "nnan" or "ninf": Numba shares its helpers among all kernels of a process, so one kernel compiled with
# them can take the tests for NaN out of the next.
_FAST_MATH = ("contract", "reassoc", "nsz", "arcp")


class Kernel:
    """One function with two ways to run. Call it as `function(*arguments, work=inner_steps)`.

    Work adds up over all calls of all kernels, so a stream fed row by row is compiled too once that pays.
    """

    # Interpreting this many inner steps takes about as long as importing Numba and loading a cached kernel.
    allowance = 300_000

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.compiled: Any = None

    def __call__(self, *arguments: Any, work: int) -> Any:
        if self.compiled is None:
            Kernel.allowance -= work
            if Kernel.allowance > 0:
                with np.errstate(all="ignore"):
                    return self.function(*arguments)
            self.compiled = self._compile()
        return self.compiled(*arguments)

    def _compile(self) -> Any:
        import numba
        from numba.core import event

        # Numba bakes global constants into the code that it caches, and would not notice when one changes.
        used = (self.function.__globals__.get(name) for name in self.function.__code__.co_names)
        constants = b"".join(
            np.asarray(each).tobytes() for each in used if isinstance(each, int | float | np.ndarray)
        )
        self.function.__qualname__ += f"_{zlib.crc32(constants + repr(_FAST_MATH).encode()):08x}"
        if folder := numba.config.CACHE_DIR:  # type: ignore[attr-defined]
            _file_by_content(self.function, Path(folder))
        compiled: Any = numba.njit(nogil=True, error_model="numpy", fastmath={*_FAST_MATH})(self.function)
        try:
            compiled.enable_caching()
            when = "once per installation"
        except RuntimeError:
            when = "each time, until NUMBA_CACHE_DIR names a writable folder"
        task = self.function.__name__.strip("_").replace("_", " ")

        class Announcer(event.Listener):
            """Numba starts a compilation only when its cache on disk has nothing."""

            def on_start(self, started: Any) -> None:
                if started.data["dispatcher"] is compiled:
                    print(f"Compiling '{task}' ({when}, a few seconds) ...", file=sys.stderr)

            def on_end(self, ended: Any) -> None: ...

        event.register("numba:compile", Announcer())
        return compiled


kernel = Kernel


def _file_by_content(function: Callable[..., Any], cache: Path) -> None:
    """Numba files machine code under the source's path, and each Bento has its own copy of the source.

    So the function is given one path for all copies that read the same.
    """
    with suppress(OSError):
        source = Path(function.__code__.co_filename)
        text = source.read_bytes()
        key = hashlib.sha256(function.__module__.encode() + b"\0" + text).hexdigest()[:16]
        if not (shared := cache.absolute() / "sources" / key / source.name).exists():
            with atomic_write(shared) as scratch:
                scratch.write_bytes(text)
        function.__code__ = function.__code__.replace(co_filename=str(shared))


def compile_from_now_on() -> None:
    """For a server, whose warm-up should pay for compiling rather than some later request."""
    Kernel.allowance = 0
