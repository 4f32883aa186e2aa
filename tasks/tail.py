"""Follows owners' logs live. A push is only a wake-up: replay and live delivery are one path."""

import asyncio
from collections.abc import AsyncGenerator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache

from tasks import connections, queries
from tasks.dispatch import listens
from tasks.events import ServerStopping, TaskEvent
from tasks.models import Ledger
from tasks.ticker import Ticker

PAGE = 200
POLL_EVERY = 0.5  # seconds; how soon an event that another process committed is noticed

_readers = ThreadPoolExecutor(2, thread_name_prefix="log")


class _Feed:
    """What one owner's followers on one event loop share."""

    def __init__(self, owner_id: int) -> None:
        self.owner_id = owner_id
        self.loop = asyncio.get_running_loop()
        self.followers = 0
        self.head = 0
        self.closed = False
        self.moved = asyncio.Event()
        self._reads: dict[int, asyncio.Future[list[TaskEvent]]] = {}

    def advance(self, head: int) -> None:
        if head > self.head:
            self.head = head
            self._reads.clear()  # they may have begun before this commit
            self.moved.set()
            self.moved = asyncio.Event()

    def close(self) -> None:
        self.closed = True
        self.moved.set()

    async def read(self, after: int) -> list[TaskEvent]:
        """Followers at the same cursor, such as many tabs, share one query."""
        if after not in self._reads:
            self._reads[after] = self.loop.run_in_executor(_readers, _replay, self.owner_id, after)
            self._reads[after].add_done_callback(lambda _: self._reads.pop(after, None))
        return await asyncio.shield(self._reads[after])


_feeds: dict[int, dict[asyncio.AbstractEventLoop, _Feed]] = {}


async def follow(owner_id: int, after: int, idle: float) -> AsyncGenerator[list[TaskEvent]]:
    """Yield the log past `after` in order, and an empty list after `idle` seconds of quiet.

    It ends when the server stops. A follower holds no thread and no database connection.
    """
    _poller()
    loop = asyncio.get_running_loop()
    feed = _feeds.setdefault(owner_id, {}).setdefault(loop, _Feed(owner_id))
    feed.followers += 1
    try:
        while not feed.closed:
            moved = feed.moved
            if events := await feed.read(after):
                after = events[-1].cursor
                yield events
                if len(events) == PAGE:
                    continue
            while not await _within(idle, moved):
                yield []
    finally:
        feed.followers -= 1
        if not feed.followers:
            del _feeds[owner_id][loop]


async def _within(seconds: float, moved: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await moved.wait()
    return moved.is_set()


def _replay(owner_id: int, after: int) -> list[TaskEvent]:
    try:
        return queries.replay(owner_id, after, PAGE)
    finally:
        connections.release()


def followers() -> int:
    return sum(feed.followers for feeds in list(_feeds.values()) for feed in list(feeds.values()))


def advance(owner_id: int, head: int) -> None:
    """Wake the owner's followers, from any thread."""
    for feed in list(_feeds.get(owner_id, {}).values()):
        if head > feed.head:
            feed.loop.call_soon_threadsafe(feed.advance, head)


@listens(TaskEvent)
def wake_followers(event: TaskEvent) -> None:
    advance(event.owner_id, event.cursor)


@listens(ServerStopping)
def dismiss_followers(event: ServerStopping) -> None:
    for feeds in list(_feeds.values()):
        for feed in list(feeds.values()):
            feed.loop.call_soon_threadsafe(feed.close)


def _poll() -> None:
    followed = [owner_id for owner_id, feeds in list(_feeds.items()) if feeds]
    for owner_id, ledger in Ledger.objects.in_bulk(followed).items():
        advance(owner_id, ledger.cursor)


@cache
def _poller() -> None:
    Ticker("log-poll", _poll, POLL_EVERY).start()
