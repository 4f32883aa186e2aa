from typing import Annotated

from django.http import HttpRequest, HttpResponse
from ninja import Router, Schema, Status
from pydantic import Field

from notifications import inbox
from notifications.messages import Cursor, EventOut
from notifications.webhooks import api as webhooks
from tasks import bus
from tasks.http import Page, json_response, owner_of

router = Router(tags=["Events"])
router.add_router("", webhooks.router)


class InboxOut(Page[EventOut]):
    read_through: int = Field(description="Events past this cursor are unread.")
    unread: int = Field(description=f"Counted up to {inbox.MOST_COUNTED}.")


class ReadIn(Schema):
    through: Cursor


@router.get("/events", response=Page[EventOut])
def list_events(
    request: HttpRequest, after: Cursor = 0, limit: Annotated[int, Field(ge=1, le=1000)] = 200
) -> HttpResponse:
    """Your events past a cursor, oldest first.

    The same log is pushed live by the WebSocket `/ws/notifications?after=CURSOR`, one event per
    message, and as server-sent events by `GET /api/v1/events/stream?after=CURSOR`.
    """
    events = bus.replay(owner_of(request), after, limit + 1)
    cursor = str(events[limit - 1].cursor) if len(events) > limit else None
    return json_response(Page(items=[EventOut.of(event) for event in events[:limit]], next=cursor))


@router.get("/inbox", response=InboxOut)
def list_inbox(
    request: HttpRequest,
    after: Cursor | None = None,
    limit: Annotated[int, Field(ge=1, le=500)] = 50,
) -> InboxOut:
    """How your tasks ended, newest first."""
    owner_id = owner_of(request)
    events, cursor = inbox.page(owner_id, after, limit)
    return InboxOut(
        items=[EventOut.of(event) for event in events],
        next=str(cursor) if cursor else None,
        read_through=inbox.read_through(owner_id),
        unread=inbox.unread(owner_id),
    )


@router.post("/inbox/read", response={204: None})
def mark_read(request: HttpRequest, body: ReadIn) -> Status[None]:
    """Mark everything up to a cursor as read, on all your devices."""
    inbox.mark_read(owner_of(request), body.through)
    return Status(204, None)
