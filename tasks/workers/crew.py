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
from tasks.workers import housekeeping, presence
from tasks.workers.clerk import Clerk
from tasks.workers.retry import RetryListener

logger = logging.getLogger(__name__)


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
        self._sizes = {pool: size for pool, size in _sizes().items() if pool in pools}
        self._presence = presence.Presence(self._sizes)
        self._clerk = Clerk(self._presence, self._sizes, tuple(only))
        self._retry = RetryListener()
        self._tickers = [self._retry, Ticker("lease", self._presence.renew, presence.RENEW_EVERY)]
        if keeps_house:
            self._tickers.append(Ticker("house", housekeeping.keep_house, housekeeping.EVERY))

    def start(self) -> None:
        self._presence.enter()
        dispatch.listens(StepsReady)(self._hear_ready)
        dispatch.listens(StepsAbandoned)(self._hear_abandoned)
        dispatch.listens(StepDeferred)(self._retry.hear)
        dispatch.send(WorkersStarted(pools=frozenset(self._sizes)))
        for ticker in (self._clerk, *self._tickers):
            ticker.tick()
            ticker.start()

    def wake(self, pool: Pool) -> None:
        """Look for work on a pool, if this process serves it."""
        self._clerk.wake(pool)

    def stop_claiming(self) -> None:
        self._clerk.stop_claiming()

    def stop(self, grace: float) -> None:
        """Let running steps end for up to `grace` seconds, and hand the rest back."""
        unfinished = self._clerk.finish(grace)
        for ticker in self._tickers:
            ticker.stop()
        dispatch.disconnect(StepsReady, self._hear_ready)
        dispatch.disconnect(StepsAbandoned, self._hear_abandoned)
        dispatch.disconnect(StepDeferred, self._retry.hear)
        try:
            for execution in unfinished:
                execution.abort()
                attempts.hand_back(execution.claim)
            self._presence.leave()
        except DatabaseError as error:
            logger.error("The next start will recover what could not be handed back: %s", error)
        dispatch.send(WorkersStopped())

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.stop(grace=0)

    def _hear_ready(self, event: StepsReady) -> None:
        self.wake(event.pool)

    def _hear_abandoned(self, event: StepsAbandoned) -> None:
        self._clerk.sweep_now()


def _sizes() -> dict[Pool, int]:
    options = settings.SCANWRIGHT
    return {
        Pool.DOWNLOADS: options.download_threads,
        Pool.FILES: options.file_threads,
        Pool.OCR: options.ocr_threads,
        Pool.AI: options.ai_threads,
        Pool.NOTIFICATIONS: options.notification_threads,
    }
