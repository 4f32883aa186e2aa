"""Named, bounded thread pools. They hold no queue: an idle thread claims a row."""

import itertools
import logging
import threading

from django.db import connection

from tasks import connections
from tasks.transitions.claims import Queue
from tasks.workers.execution import Execution
from tasks.workers.floor import Floor

logger = logging.getLogger(__name__)


class ThreadPool:
    def __init__(self, name: str, size: int, queue: Queue, floor: Floor) -> None:
        self._name, self._size, self._queue, self._floor = name, size, queue, floor
        self._threads: set[threading.Thread] = set()
        self._numbers = itertools.count(1)
        self._idle = 0
        self._woken = False
        self._stopped = False
        self._changed = threading.Condition()
        self.executions: set[Execution] = set()

    def wake(self) -> None:
        """Have one more thread look for work, if the pool has or may start one."""
        with self._changed:
            self._woken = True
            if self._idle:
                self._changed.notify()
            elif len(self._threads) < self._size and not self._stopped:
                name = f"{self._name}-{next(self._numbers)}"
                thread = threading.Thread(target=self._work, name=name, daemon=True)
                self._threads.add(thread)
                thread.start()

    def wake_if_needed(self) -> None:
        if self._queue.has_work():
            self.wake()

    def write_off(self, execution: Execution) -> None:
        """A thread cannot be killed, so a stuck one leaves the pool and another takes its place."""
        logger.warning("%s is stuck in %s", execution.thread.name, execution.claim.kind)
        with self._changed:
            self._threads.discard(execution.thread)
            self.executions.discard(execution)
        self._floor.dismiss(execution.thread)

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()

    def _work(self) -> None:
        while self._wait():
            try:
                while self._on_duty() and self._run_one():
                    pass
            except Exception:
                logger.exception("Cannot reach the queue; the next sweep tries again")
            connections.release()
        connection.close()

    def _on_duty(self) -> bool:
        return not self._stopped and threading.current_thread() in self._threads

    def _wait(self) -> bool:
        with self._changed:
            self._idle += 1
            self._changed.wait_for(lambda: self._woken or not self._on_duty())
            self._idle -= 1
            if on_duty := self._on_duty():
                self._woken = False
            return on_duty

    def _run_one(self) -> bool:
        if not self._queue.has_work():
            return False  # found without taking a lock, or clearing the floor
        with self._floor.enter(alone=self._queue.suspects):
            if self._stopped:
                return False
            step = self._queue.claim()
            if step is None:
                return False
            execution = Execution(step)
            self.executions.add(execution)
            try:
                self.wake()  # where there was one step, there may be more
                execution()
            finally:
                self.executions.discard(execution)
            return True
