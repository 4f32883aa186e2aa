"""Everything that one process runs in order to work on tasks."""

import logging
from collections.abc import Collection
from typing import Self
from uuid import UUID

from django.conf import settings
from django.db import DatabaseError

from tasks import dispatch
from tasks.events import (
    Pool,
    StepDeferred,
    StepsAbandoned,
    StepsReady,
    WorkersStarted,
    WorkersStopped,
)
from tasks.ticker import Ticker
from tasks.transitions import attempts
from tasks.transitions.claims import Queue
from tasks.workers import housekeeping, presence, recovery
from tasks.workers.floor import Floor
from tasks.workers.pools import ThreadPool
from tasks.workers.retry import RetryListener

logger = logging.getLogger(__name__)

SWEEP_EVERY = 0.5


class Crew:
    """Started by the server, worker or command that needs it; as a context manager, for a block."""

    def __init__(
        self,
        pools: Collection[Pool] = tuple(Pool),
        *,
        only: Collection[UUID] = (),
        keeps_house: bool = False,
    ) -> None:
        """With `only`, it leaves all other tasks alone: a command exits when its own have ended."""
        sizes = {pool: size for pool, size in _sizes().items() if pool in pools}
        self._only = tuple(only)
        self._presence = presence.Presence(sizes)
        self._floor = Floor()
        self._pools = {pool: self._pool(pool, size, [pool]) for pool, size in sizes.items()}
        alone = [self._pool("alone", 1, list(sizes), suspects=True)] if sizes else []
        self._all = [*alone, *self._pools.values()]
        self._retry = RetryListener()
        self._sweeper = Ticker("sweep", self._sweep, SWEEP_EVERY)
        renewer = Ticker("lease", self._presence.renew, presence.RENEW_EVERY)
        self._tickers = [self._retry, self._sweeper, renewer]
        if keeps_house:
            self._tickers.append(Ticker("house", housekeeping.keep_house, housekeeping.EVERY))

    def start(self) -> None:
        self._presence.enter()
        dispatch.listens(StepsReady)(self._wake_pool)
        dispatch.listens(StepsAbandoned)(self._sweep_now)
        dispatch.listens(StepDeferred)(self._retry.hear)
        dispatch.send(WorkersStarted(pools=frozenset(self._pools)))
        for ticker in self._tickers:
            ticker.tick_in(0)
            ticker.start()

    def wake(self, pool: Pool) -> None:
        """Look for work on a pool, if this process serves it."""
        if pool in self._pools:
            self._pools[pool].wake()

    def stop_claiming(self) -> None:
        for pool in self._all:
            pool.stop()

    def stop(self, grace: float) -> None:
        """Let running steps end for up to `grace` seconds, and hand the rest back."""
        self.stop_claiming()
        self._floor.wait_until_empty(grace)
        for ticker in self._tickers:
            ticker.stop()
        dispatch.disconnect(StepsReady, self._wake_pool)
        dispatch.disconnect(StepsAbandoned, self._sweep_now)
        dispatch.disconnect(StepDeferred, self._retry.hear)
        try:
            for execution in [e for pool in self._all for e in list(pool.executions)]:
                attempts.hand_back(execution.claim)
                execution.abort()
            self._presence.leave()
        except DatabaseError as error:
            logger.error("The next start will recover what could not be handed back: %s", error)
        dispatch.send(WorkersStopped())

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.stop(grace=0)

    def _pool(self, name: str, size: int, serves: list[Pool], suspects: bool = False) -> ThreadPool:
        queue = Queue(self._presence.id, serves, self._only, suspects)
        return ThreadPool(name, size, queue, self._floor)

    def _wake_pool(self, event: StepsReady) -> None:
        self.wake(event.pool)

    def _sweep_now(self, event: StepsAbandoned) -> None:
        self._sweeper.tick_in(0)

    def _sweep(self) -> None:
        """The safety net under every signal: it makes this process agree with the rows."""
        # Listed before the rows are read, so that a newer claim is not mistaken for a lapsed one.
        executions = [(pool, e) for pool in self._all for e in list(pool.executions)]
        standing = recovery.recover(self._presence, {e.claim.pk for _, e in executions})
        for pool, execution in executions:
            if (execution.claim.pk, execution.claim.attempt) not in standing:
                execution.abort()
                if execution.overdue:
                    pool.write_off(execution)
        for pool in self._all:
            pool.wake_if_needed()


def _sizes() -> dict[Pool, int]:
    options = settings.SCANWRIGHT
    return {
        Pool.DOWNLOADS: options.download_threads,
        Pool.FILES: options.file_threads,
        Pool.OCR: options.ocr_threads,
        Pool.AI: options.ai_threads,
        Pool.NOTIFICATIONS: options.notification_threads,
    }
