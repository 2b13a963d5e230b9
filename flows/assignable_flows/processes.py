"""Child processes that cannot outlive their owner, even after kill -9.

The owner locks a file. Each child runs under a small guard (this module, as a program) that
waits for the same lock. The system frees the lock however the owner ends, and the guard then kills its whole
process group. Unlike a pipe, a lock also reaches Dask workers that share the folder.
"""

import fcntl
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

GRACE_SECONDS = 15


@contextmanager
def owner_lock(path: Path) -> Iterator[Path]:
    """Processes supervised through `path` live only as long as this block runs."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield path


def is_held(lock: Path) -> bool:
    """Whether the owner of a lock is still running."""
    try:
        with lock.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


@contextmanager
def supervised(command: Sequence[str], lock: Path, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Run a command until it ends, the block ends or the owner's lock is let go. `options` are Popen's."""
    guarded = [sys.executable, "-I", "-S", __file__, str(lock), *command]
    options.setdefault("stdin", subprocess.DEVNULL)
    process = subprocess.Popen(guarded, start_new_session=True, **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGTERM)
                process.wait(GRACE_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _kill_group_after(lock: str) -> None:
    with suppress(FileNotFoundError), Path(lock).open() as file:
        fcntl.flock(file, fcntl.LOCK_SH)
    os.killpg(0, signal.SIGKILL)


def _guard(lock: str, *command: str) -> int:
    threading.Thread(target=_kill_group_after, args=(lock,), daemon=True).start()
    # The guard stays while the command shuts down. A handler, unlike SIG_IGN, is not inherited.
    signal.signal(signal.SIGTERM, lambda *_: None)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(_guard(*sys.argv[1:]))
