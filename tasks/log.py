"""How events are stored in an owner's log, and read back."""

from datetime import datetime

from tasks import events
from tasks.events import Failure, TaskEvent, Value
from tasks.models import LogEntry

_KINDS = {
    kind.name: kind
    for kind in (
        events.TaskAccepted,
        events.TaskStarted,
        events.TaskProgressed,
        events.TaskRetrying,
        events.TaskCompleted,
        events.TaskFailed,
        events.TaskCancelled,
        events.TaskDeleted,
    )
}


class _Content(Value, frozen=True, from_attributes=True):
    """The part of an event that is erased with its task."""

    title: str = ""
    done: int = 0
    total: int = 0
    partial: bool = False
    error: Failure | None = None
    retry_at: datetime | None = None


def to_entry(event: TaskEvent) -> LogEntry:
    return LogEntry.new(
        owner_id=event.owner_id,
        cursor=event.cursor,
        name=event.name,
        task_id=event.task_id,
        kind=event.kind,
        content=_Content.model_validate(event).model_dump(mode="json", exclude_defaults=True),
        at=event.at,
    )


def to_event(entry: LogEntry) -> TaskEvent:
    return _KINDS[entry.name](
        owner_id=entry.owner_id,
        cursor=entry.cursor,
        task_id=entry.task_id,
        kind=entry.kind,
        at=entry.at,
        **dict(_Content.model_validate(entry.content)),
    )
