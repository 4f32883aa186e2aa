"""The features' door to the kernel: publish and hear events, handle jobs, read the record."""

from django.db import transaction

from tasks import dispatch
from tasks.dispatch import listens
from tasks.events import Event
from tasks.handlers import handles, keeps
from tasks.queries import (
    existing,
    last_cursor,
    outcomes,
    output,
    recall,
    replay,
    snapshot,
    snapshots,
)
from tasks.tail import follow
from tasks.transitions.requests import record

__all__ = [
    "existing",
    "follow",
    "handles",
    "keeps",
    "last_cursor",
    "listens",
    "outcomes",
    "output",
    "publish",
    "recall",
    "replay",
    "snapshot",
    "snapshots",
]


def publish(event: Event) -> None:
    """Record what the event asks for in the caller's transaction, and tell listeners on commit.

    A request that cannot be granted raises `Problem`, and changes nothing.
    """
    with transaction.atomic():
        record(event)
        dispatch.on_commit(event)
