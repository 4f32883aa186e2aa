"""The one thread of a process that moves steps between the database and the pools.

Each round records the answers that have come in, and claims a step for each idle thread. Under
load, many steps so share a transaction; on an idle pool, none waits for another.
"""

import logging
import threading
from collections import deque
from collections.abc import Collection, Mapping
from contextlib import nullcontext, suppress
from time import monotonic, sleep
from uuid import UUID

from django.db import InterfaceError, OperationalError, connection, transaction

from tasks.events import Pool
from tasks.ticker import Ticker
from tasks.transitions import attempts
from tasks.transitions.claims import Queue
from tasks.workers import recording, recovery
from tasks.workers.execution import Execution
from tasks.workers.pools import ThreadPool
from tasks.workers.presence import Presence

logger = logging.getLogger(__name__)

SWEEP_EVERY = 0.5
GATHER = 0.008  # seconds


class Clerk(Ticker):
    def __init__(self, presence: Presence, sizes: Mapping[Pool, int], only: Collection[UUID]):
        super().__init__("clerk", self._round, SWEEP_EVERY)
        self._presence = presence
        self._pools = {
            pool: ThreadPool(pool, size, Queue(presence.id, [pool], only), self._hear)
            for pool, size in sizes.items()
        }
        suspects = Queue(presence.id, list(sizes), only, suspects=True)
        self._alone = ThreadPool("alone", 1, suspects, self._hear)
        self._all = [self._alone, *self._pools.values()]
        self._arrivals: deque[Execution] = deque()
        self._answers: list[attempts.Answer] = []
        self._wanted: set[Pool] = set()  # where steps may be ready
        self._suspect_waits = False
        self._calls = deque([0.0, 0.0], maxlen=2)  # when other threads last brought new steps
        self._sweep_at = 0.0
        self._claiming = True
        self._drained = threading.Event()

    def wake(self, pool: Pool) -> None:
        if pool in self._pools:
            self._wanted.add(pool)
            if threading.current_thread() is not self._thread:
                self._calls.append(monotonic())
            self.tick()

    def sweep_now(self) -> None:
        self._sweep_at = 0
        self.tick()

    def stop_claiming(self) -> None:
        self._claiming = False
        self.tick()

    def finish(self, grace: float) -> list[Execution]:
        """Stop once all answers are recorded, or after `grace` seconds. Returns what still runs."""
        self.stop_claiming()
        self._drained.wait(grace)
        self.stop()
        for pool in self._all:
            pool.close()
        with suppress(OperationalError, InterfaceError):
            self._record()
        return self._running()

    def _hear(self, execution: Execution) -> None:
        self._arrivals.append(execution)
        self.tick()

    def _running(self) -> list[Execution]:
        return [execution for pool in self._all for execution in list(pool.executions)]

    def _round(self) -> None:
        if monotonic() < self._calls[0] + GATHER:
            sleep(GATHER)  # requests are pouring in: let more of their steps share a commit
        try:
            self._record()
            if monotonic() >= self._sweep_at:
                self._sweep()
            if self._claiming:
                self._hand_out()
            elif not self._running():
                self._drained.set()
        except (OperationalError, InterfaceError) as error:
            logger.error("Work waits for the database: %s", error)

    def _record(self) -> None:
        """An answer may have cost money, so it is held until the database can take it."""
        while self._arrivals:
            execution = self._arrivals.popleft()
            self._answers.append(execution.answer)
            self._wanted.add(Pool(execution.claim.pool))  # a step may have waited for its key
            for pool in self._all:
                pool.forget(execution)
        recording.record(self._answers)

    def _sweep(self) -> None:
        """The safety net under every signal: it makes this process agree with the rows."""
        self._sweep_at = monotonic() + SWEEP_EVERY
        self._wanted.update(self._pools)
        self._suspect_waits = bool(self._pools)
        standing = recovery.recover(self._presence, {e.claim.lease for e in self._running()})
        for pool in self._all:
            for execution in [e for e in pool.executions if e.claim.lease not in standing]:
                execution.abort()
                if execution.overdue:
                    claim = execution.claim
                    logger.warning("A thread is stuck in %s of task %s", claim.kind, claim.task_id)
                    pool.write_off(execution)

    def _hand_out(self) -> None:
        """A step that was caught in repeated crashes runs with nothing beside it."""
        self._suspect_waits = self._suspect_waits and self._alone.queue.has_work()
        if self._suspect_waits and not self._running():
            self._fill(self._alone)
        if self._suspect_waits or self._alone.executions:
            return
        for name, pool in self._pools.items():
            if name in self._wanted and pool.idle:
                self._wanted.discard(name)
                if pool.queue.has_work():  # which, unlike a claim, takes no lock
                    self._fill(pool)

    def _fill(self, pool: ThreadPool) -> None:
        # Where rows have locks, holding a step's while waiting for its owner's could deadlock.
        with nullcontext() if connection.features.has_select_for_update else transaction.atomic():
            started = attempts.start(pool.queue.claim(pool.idle))
        for claim, task in started:
            pool.run(Execution(claim, task))
