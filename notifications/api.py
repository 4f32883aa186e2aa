from typing import Annotated

from django.http import HttpRequest
from ninja import Router
from pydantic import Field

from notifications.messages import EventOut
from tasks import bus
from tasks.http import Page, owner_of

router = Router(tags=["Events"])


@router.get("/events", response=Page[EventOut])
def list_events(
    request: HttpRequest,
    after: Annotated[int, Field(ge=0, lt=2**63)] = 0,
    limit: Annotated[int, Field(ge=1, le=1000)] = 200,
) -> Page[EventOut]:
    """Your events past a cursor, oldest first.

    The same log is pushed live by the WebSocket `/ws/notifications?after=CURSOR`, one event per
    message, and as server-sent events by `GET /api/v1/events/stream?after=CURSOR`.
    """
    events = bus.replay(owner_of(request), after, limit + 1)
    cursor = str(events[limit - 1].cursor) if len(events) > limit else None
    return Page(items=[EventOut.of(event) for event in events[:limit]], next=cursor)
