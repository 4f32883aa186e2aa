"""Waits for a task to end, for callers who would rather not follow events themselves."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing, suppress
from uuid import UUID

from asgiref.sync import async_to_sync

from tasks import connections, queries
from tasks.events import TaskEnded, TaskEvent, TaskSnapshot
from tasks.tail import follow


def wait(
    owner_id: int,
    task_id: UUID,
    seconds: float | None = None,
    watch: Callable[[TaskEvent], object] = lambda event: None,
) -> TaskSnapshot:
    """The task once it has ended, or as it stands after `seconds`. `watch` sees its events."""

    async def until_ended(cursor: int) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds), aclosing(follow(owner_id, cursor, 60)) as log:
                async for events in log:
                    for event in (event for event in events if event.task_id == task_id):
                        watch(event)
                        if isinstance(event, TaskEnded):
                            return

    cursor = queries.last_cursor(owner_id)  # first, so that an end just after the look is heard
    task = queries.snapshot(owner_id, task_id)
    if task.status.ended:
        return task
    connections.release()
    async_to_sync(until_ended)(cursor)
    return queries.snapshot(owner_id, task_id)
