"""Follows owners' logs live. A push is only a wake-up: replay and live delivery are one path."""

import asyncio
import logging
from collections.abc import AsyncGenerator
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context
from functools import cache

from tasks import connections, queries
from tasks.dispatch import listens
from tasks.events import ServerStopping, TaskEvent
from tasks.models import Ledger
from tasks.ticker import Ticker

logger = logging.getLogger(__name__)

PAGE = 200
POLL_EVERY = 0.5  # seconds; how soon an event that another process committed is noticed
CROWD, GATHER = 200, 0.008  # followers of one log, and seconds

_readers = ThreadPoolExecutor(2, thread_name_prefix="log")


class _Feed:
    """Reads one owner's log once for all followers on a loop, and keeps their one idle timer."""

    def __init__(self, owner_id: int, cursor: int, idle: float) -> None:
        self.owner_id, self.cursor, self.idle = owner_id, cursor, idle
        self.loop = asyncio.get_running_loop()
        self.followers = 0
        self.closed = False
        self.behind = asyncio.Event()
        self.turn = asyncio.Event()
        self._newest: list[TaskEvent] = []
        self._pump = self.loop.create_task(self._keep_up(), context=Context())

    async def past(self, after: int) -> list[TaskEvent]:
        """Only a follower that lags behind the newest page costs a query of its own."""
        if self._newest and (skip := after + 1 - self._newest[0].cursor) >= 0:
            return self._newest[skip:]
        return await self._read(after)

    def close(self) -> None:
        self.closed = True
        self._pump.cancel()
        self._wake()

    async def _keep_up(self) -> None:
        self.behind.set()
        while True:
            try:
                async with asyncio.timeout(self.idle):
                    await self.behind.wait()
            except TimeoutError:
                self._wake()
            else:
                await self._read_on()

    async def _read_on(self) -> None:
        # Events come in bursts. Waking a crowd twice takes longer than waiting for the rest.
        if self.followers >= CROWD:
            await asyncio.sleep(GATHER)
        self.behind.clear()
        try:
            events = await self._read(self.cursor)
        except Exception:
            logger.exception("Cannot read the log; the next poll tries again")
            return
        if events:
            self._newest, self.cursor = events, events[-1].cursor
            self._wake()
        if len(events) == PAGE:
            self.behind.set()

    def _read(self, after: int) -> asyncio.Future[list[TaskEvent]]:
        return self.loop.run_in_executor(_readers, _replay, self.owner_id, after)

    def _wake(self) -> None:
        self.turn.set()
        self.turn.clear()


_feeds: dict[int, dict[tuple[asyncio.AbstractEventLoop, float], _Feed]] = {}


async def follow(owner_id: int, after: int, idle: float) -> AsyncGenerator[list[TaskEvent]]:
    """Yield the log past `after` in order, and an empty list within `idle` seconds of quiet.

    It ends when the server stops. A follower holds no thread and no database connection.
    """
    _poller()
    feeds, key = _feeds.setdefault(owner_id, {}), (asyncio.get_running_loop(), idle)
    feed = feeds.get(key) or feeds.setdefault(key, _Feed(owner_id, after, idle))
    feed.followers += 1
    try:
        while not feed.closed:
            if after < feed.cursor and (events := await feed.past(after)):
                after = events[-1].cursor
                yield events
                continue
            await feed.turn.wait()
            if after >= feed.cursor and not feed.closed:
                yield []
    finally:
        feed.followers -= 1
        if not feed.followers:
            feeds.pop(key).close()


def followers() -> int:
    return sum(feed.followers for feed in _all_feeds())


def advance(owner_id: int, head: int) -> None:
    """Wake the owner's followers, from any thread."""
    for feed in list(_feeds.get(owner_id, {}).values()):
        if head > feed.cursor:
            feed.loop.call_soon_threadsafe(feed.behind.set)


@listens(TaskEvent)
def wake_followers(event: TaskEvent) -> None:
    advance(event.owner_id, event.cursor)


@listens(ServerStopping)
def dismiss_followers(event: ServerStopping) -> None:
    for feed in _all_feeds():
        feed.loop.call_soon_threadsafe(feed.close)


def _all_feeds() -> list[_Feed]:
    return [feed for feeds in list(_feeds.values()) for feed in list(feeds.values())]


def _replay(owner_id: int, after: int) -> list[TaskEvent]:
    try:
        return queries.replay(owner_id, after, PAGE)
    finally:
        connections.release()


def _poll() -> None:
    followed = {feed.owner_id for feed in _all_feeds()}
    for owner_id, head in Ledger.objects.filter(pk__in=followed).values_list("pk", "cursor"):
        advance(owner_id, head)


@cache
def _poller() -> None:
    Ticker("log-poll", _poll, POLL_EVERY).start()
