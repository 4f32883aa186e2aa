"""The inbox is a view of the log: the endings of tasks, and a cursor for how far they are read."""

from django.db import transaction

from notifications.models import Inbox
from tasks import bus
from tasks.events import TaskCancelled, TaskCompleted, TaskEvent, TaskFailed

ENDINGS = (TaskCompleted, TaskFailed, TaskCancelled)
MOST_COUNTED = 100  # every page shows the count, which must not cost more the longer one is away


def page(owner_id: int, before: int | None, limit: int) -> tuple[list[TaskEvent], int | None]:
    """Endings, newest first, and the cursor of the next page."""
    found = bus.recall(owner_id, before, limit + 1, ENDINGS)
    return found[:limit], found[limit - 1].cursor if len(found) > limit else None


def read_through(owner_id: int) -> int:
    return Inbox.objects.filter(pk=owner_id).values_list("read_through", flat=True).first() or 0


def unread(owner_id: int) -> int:
    read = read_through(owner_id)
    return sum(event.cursor > read for event in bus.recall(owner_id, None, MOST_COUNTED, ENDINGS))


@transaction.atomic
def mark_read(owner_id: int, through: int) -> None:
    """Never backwards, and never ahead of the log, which would hide what is still to come."""
    through = min(through, bus.last_cursor(owner_id))
    Inbox.objects.get_or_create(owner_id=owner_id)
    Inbox.objects.filter(pk=owner_id, read_through__lt=through).update(read_through=through)
