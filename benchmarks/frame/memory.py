"""Memory as the operating system counts it."""

from contextlib import suppress
from threading import Event, Thread
from typing import Self

import psutil

INTERVAL = 0.05


def megabytes(pid: int) -> float:
    """What a process and its descendants hold now."""
    total, parent = 0, psutil.Process(pid)
    for process in [parent, *parent.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 2**20


class Peak:
    """The most `megabytes` that a process and its descendants held during a `with` block."""

    def __init__(self, pid: int) -> None:
        self.megabytes, self._done = 0.0, Event()
        self._watcher = Thread(target=self._watch, args=[pid])

    def __enter__(self) -> Self:
        self._watcher.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._done.set()
        self._watcher.join()

    def _watch(self, pid: int) -> None:
        with suppress(psutil.NoSuchProcess):
            self.megabytes = megabytes(pid)
            while not self._done.wait(INTERVAL):
                self.megabytes = max(self.megabytes, megabytes(pid))
