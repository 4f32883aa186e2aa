"""An owner's webhooks."""

from uuid import UUID

from pydantic import HttpUrl, ValidationError

from notifications.models import Webhook
from tasks import bus, outbound
from tasks.events import Problem

MOST_WEBHOOKS = 20


def register(owner_id: int, url: str) -> Webhook:
    """It hears of the tasks that end from now on."""
    try:
        url = str(HttpUrl(url))
    except ValidationError:
        raise Problem(
            "invalid_url", "This is not a URL that begins with http:// or https://."
        ) from None
    outbound.check(url)
    if Webhook.objects.filter(owner=owner_id).count() >= MOST_WEBHOOKS:
        raise Problem(
            "too_many_webhooks",
            "You have {limit} webhooks, the most allowed. Delete one first.",
            limit=MOST_WEBHOOKS,
        )
    return Webhook.objects.create(owner_id=owner_id, url=url, cursor=bus.last_cursor(owner_id))


def find(owner_id: int, webhook_id: UUID) -> Webhook:
    if webhook := Webhook.objects.filter(owner=owner_id, pk=webhook_id).first():
        return webhook
    raise Problem("not_found", "There is no such webhook. It may be deleted.", http_status=404)
