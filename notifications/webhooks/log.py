"""A webhook's delivery log, as the API and the page show it."""

from datetime import datetime
from typing import Self
from uuid import UUID

from django.db.models import Q
from pydantic import BaseModel, Field

from notifications.models import Call, Delivery, Webhook
from tasks import bus
from tasks.events import Problem, Status, TaskSnapshot
from tasks.http import ErrorOut, Page


class CallOut(BaseModel):
    at: datetime
    seconds: float
    http_status: int | None
    error: ErrorOut | None

    @classmethod
    def of(cls, call: Call) -> Self:
        return cls.model_validate(vars(call) | {"error": ErrorOut.of(call.error)})


class DeliveryOut(BaseModel):
    id: UUID = Field(
        description="The `webhook-id` header. `POST /tasks/{id}/retry` sends it again."
    )
    type: str
    task_id: UUID | None = Field(description="The task that ended.")
    status: Status | None = Field(description="Null once the record of the sending has expired.")
    created_at: datetime
    attempts: list[CallOut]

    @classmethod
    def of(cls, delivery: Delivery, sending: TaskSnapshot | None) -> Self:
        attempts = [CallOut.of(call) for call in delivery.calls.all()]
        status = sending.status if sending else None
        return cls.model_validate(vars(delivery) | {"status": status, "attempts": attempts})


def page(webhook: Webhook, after: UUID | None, limit: int) -> Page[DeliveryOut]:
    """Newest first."""
    deliveries = webhook.deliveries.order_by("-created_at", "-id").prefetch_related("calls")
    if after:
        last = webhook.deliveries.filter(pk=after).first()
        if last is None:
            raise Problem("invalid_cursor", "Pass `after` exactly as `next` gave it.")
        deliveries = deliveries.filter(created_at__lte=last.created_at)
        deliveries = deliveries.filter(Q(created_at__lt=last.created_at) | Q(id__lt=after))
    found = list(deliveries[: limit + 1])
    sendings = bus.snapshots(webhook.owner_id, [delivery.id for delivery in found])
    items = [DeliveryOut.of(delivery, sendings.get(delivery.id)) for delivery in found[:limit]]
    return Page(items=items, next=str(items[-1].id) if len(found) > limit else None)
