"""Named, bounded thread pools. They hold no backlog: a step is claimed only for an idle thread."""

import threading
from collections.abc import Callable
from queue import SimpleQueue

from django.db import connection

from tasks import connections
from tasks.transitions.claims import Queue
from tasks.workers.execution import Execution


class ThreadPool:
    """Only the clerk's thread calls it."""

    def __init__(self, name: str, size: int, queue: Queue, done: Callable[[Execution], None]):
        self.queue = queue
        self.executions: set[Execution] = set()
        self._name, self._size, self._done = name, size, done
        self._threads = 0
        self._stuck: set[Execution] = set()
        self._inbox: SimpleQueue[Execution | None] = SimpleQueue()

    @property
    def idle(self) -> int:
        return self._size - len(self.executions)

    def run(self, execution: Execution) -> None:
        if self._threads <= len(self.executions) + len(self._stuck):
            name = f"{self._name}-{self._threads + 1}"
            threading.Thread(target=self._work, name=name, daemon=True).start()
            self._threads += 1
        self.executions.add(execution)
        self._inbox.put(execution)

    def forget(self, execution: Execution) -> None:
        self.executions.discard(execution)
        self._stuck.discard(execution)

    def write_off(self, execution: Execution) -> None:
        """A thread cannot be killed, so a stuck one stops counting and another takes its place."""
        self.executions.remove(execution)
        self._stuck.add(execution)

    def close(self) -> None:
        for _ in range(self._threads):
            self._inbox.put(None)

    def _work(self) -> None:
        while execution := self._inbox.get():
            execution.run()
            connections.release()
            self._done(execution)
        connection.close()
