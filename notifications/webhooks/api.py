from datetime import datetime
from typing import Annotated
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from ninja import Router, Schema, Status
from pydantic import Field

from notifications.models import Webhook
from notifications.webhooks import log, queueing, registry
from tasks.http import Page, TaskOut, accepted, owner_of

router = Router(tags=["Webhooks"])


class WebhookIn(Schema):
    url: str


class WebhookOut(Schema):
    id: UUID
    url: str = Field(description="Without its password and query.")
    active: bool = Field(description="False once the receiver has answered 410 Gone.")
    created_at: datetime

    @staticmethod
    def resolve_url(webhook: Webhook) -> str:
        return webhook.address


class NewWebhookOut(WebhookOut):
    secret: str = Field(description="For a Standard Webhooks library. It is shown only here.")


@router.post("/webhooks", response={201: NewWebhookOut})
def add_webhook(request: HttpRequest, body: WebhookIn) -> Status[Webhook]:
    """From now on, get a signed POST whenever one of your tasks ends."""
    return Status(201, registry.register(owner_of(request), body.url))


@router.get("/webhooks", response=Page[WebhookOut])
def list_webhooks(request: HttpRequest) -> dict[str, object]:
    """Your webhooks, oldest first."""
    return {"items": list(Webhook.objects.filter(owner=owner_of(request))), "next": None}


@router.delete("/webhooks/{webhook_id}", response={204: None})
def delete_webhook(request: HttpRequest, webhook_id: UUID) -> Status[None]:
    """Erase the webhook and its log. What was still to be sent is dropped."""
    registry.find(owner_of(request), webhook_id).delete()
    return Status(204, None)


@router.post("/webhooks/{webhook_id}/test", response={202: TaskOut})
def send_test(request: HttpRequest, webhook_id: UUID) -> HttpResponse:
    """Send a message of type `webhook.test`. The answer is the task that sends it."""
    return accepted(request, queueing.queue_test(registry.find(owner_of(request), webhook_id)).id)


@router.get("/webhooks/{webhook_id}/deliveries", response=Page[log.DeliveryOut])
def list_deliveries(
    request: HttpRequest,
    webhook_id: UUID,
    after: UUID | None = None,
    limit: Annotated[int, Field(ge=1, le=500)] = 50,
) -> Page[log.DeliveryOut]:
    """The messages of the last 30 days with each attempt, newest first."""
    return log.page(registry.find(owner_of(request), webhook_id), after, limit)
