"""A named background thread that does one thing at intervals, or sooner when asked."""

import heapq
import logging
import threading
from collections.abc import Callable
from time import monotonic

from django.db import connection

from tasks import connections

logger = logging.getLogger(__name__)


class Ticker:
    def __init__(self, name: str, action: Callable[[], object], every: float | None) -> None:
        self._action, self._every = action, every
        self._times: list[float] = []
        self._changed = threading.Condition()
        self._stopped = False
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def tick(self) -> None:
        if self._times[:1] != [0]:  # or one is due already
            self._ask_for(0)

    def tick_in(self, seconds: float) -> None:
        self._ask_for(monotonic() + seconds)

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify()
        self._thread.join(timeout=5)

    def _ask_for(self, time: float) -> None:
        with self._changed:
            heapq.heappush(self._times, time)
            self._changed.notify()

    def _run(self) -> None:
        while self._wait():
            try:
                self._action()
            except Exception:
                logger.exception("This round failed; the next will make up for it")
            connections.release()
        connection.close()

    def _wait(self) -> bool:
        regular = monotonic() + (self._every or threading.TIMEOUT_MAX / 2)
        with self._changed:
            while (
                not self._stopped and (left := min([regular, *self._times[:1]]) - monotonic()) > 0
            ):
                self._changed.wait(left)
            while self._times and self._times[0] <= monotonic():
                heapq.heappop(self._times)
            return not self._stopped
