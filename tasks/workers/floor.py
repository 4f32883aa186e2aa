"""Who is running a step in this process right now."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Floor:
    """Any number of threads may be on it, unless one has asked to have it alone."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._present: set[threading.Thread] = set()
        self._soloist: threading.Thread | None = None

    @contextmanager
    def enter(self, alone: bool) -> Iterator[None]:
        me = threading.current_thread()
        with self._changed:
            self._changed.wait_for(lambda: self._soloist is None)
            if alone:
                self._soloist = me
                self._changed.wait_for(lambda: not self._present)
            self._present.add(me)
        try:
            yield
        finally:
            self.dismiss(me)

    def dismiss(self, thread: threading.Thread) -> None:
        with self._changed:
            self._present.discard(thread)
            if self._soloist is thread:
                self._soloist = None
            self._changed.notify_all()

    def wait_until_empty(self, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._present, seconds)
