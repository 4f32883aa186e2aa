"""The transaction in which an owner's tasks change, and the events that it leaves."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from uuid import UUID

from django.db import transaction

from tasks import clock, dispatch, log, lookups, queries
from tasks.events import Event, Failure, TaskEvent
from tasks.models import Ledger, LogEntry, Task


class Change:
    """Transitions alter tasks in memory; they are saved once, with the events, at the end."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.now = clock.now()
        self._tasks: dict[UUID, Task] = {}
        self._facts: list[TaskEvent] = []
        self._signals: list[Event] = []

    def task(self, task_id: UUID) -> Task:
        if task_id not in self._tasks:
            self.track(queries.find(self.ledger.owner_id, task_id))
        return self._tasks[task_id]

    def task_if_any(self, task_id: UUID) -> Task | None:
        task = self._tasks.get(task_id) or lookups.task.first(task_id)
        return task and self.track(task)

    def track(self, task: Task) -> Task:
        return self._tasks.setdefault(task.id, task)

    def forget(self, task: Task) -> None:
        del self._tasks[task.id]

    def signal(self, event: Event) -> None:
        if event not in self._signals:
            self._signals.append(event)

    def log(
        self,
        kind: type[TaskEvent],
        task: Task,
        error: Failure | None = None,
        retry_at: datetime | None = None,
    ) -> None:
        if task.quiet:
            return
        self.ledger.cursor += 1
        self._facts.append(
            kind(
                owner_id=task.owner_id,
                cursor=self.ledger.cursor,
                at=self.now,
                task_id=task.id,
                kind=task.kind,
                title=task.title,
                done=task.done,
                total=task.total,
                partial=task.partial,
                error=error,
                retry_at=retry_at,
            )
        )

    def save(self) -> None:
        Task.store_all(self._tasks.values())
        LogEntry.insert_all([log.to_entry(fact) for fact in self._facts])
        self.ledger.store()
        for event in (*self._signals, *self._facts):
            dispatch.on_commit(event)
        self._facts, self._signals = [], []


@contextmanager
def changing(owner_id: int) -> Iterator[Change]:
    """Hold the owner's lock. Do no slow work under it.

    With it, cursors follow commit order, two last branches cannot both miss their join, and a
    task submitted just as its input ends cannot miss the wake-up.
    """
    with transaction.atomic(savepoint=False):
        change = Change(lookups.locked_ledger.first(owner_id) or _open_ledger(owner_id))
        yield change
        change.save()


def _open_ledger(owner_id: int) -> Ledger:
    Ledger.objects.bulk_create([Ledger(owner_id=owner_id)], ignore_conflicts=True)
    return lookups.locked_ledger(owner_id)[0]
