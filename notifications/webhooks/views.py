from uuid import UUID

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from pydantic import BaseModel

from notifications.models import Delivery, Webhook
from notifications.webhooks import log, queueing, registry
from tasks import bus
from tasks.events import Problem, RetryRequested
from tasks.http import owner_of, validated

PAGE = 25


class WebhookForm(forms.Form):
    url = forms.CharField(
        label=_("URL"), widget=forms.URLInput({"placeholder": "https://example.com/scanwright"})
    )


class Place(BaseModel):
    after: UUID | None = None


@login_required
@never_cache
def webhooks(request: HttpRequest) -> HttpResponse:
    form, secret = WebhookForm(request.POST or None), ""
    if form.is_valid():
        try:
            secret = registry.register(owner_of(request), form.cleaned_data["url"]).secret
        except Problem as problem:
            form.add_error("url", problem.failure.message)
        else:
            form = WebhookForm()
    owned = Webhook.objects.filter(owner=owner_of(request))
    context = {"form": form, "secret": secret, "webhooks": owned}
    return render(request, "notifications/webhooks.html", context)


@login_required
def deliveries(request: HttpRequest, webhook_id: UUID) -> HttpResponse:
    webhook = registry.find(owner_of(request), webhook_id)
    page = log.page(webhook, validated(Place, request.GET.dict()).after, PAGE)
    under_way = any(delivery.status and not delivery.status.ended for delivery in page.items)
    context = {"webhook": webhook, "page": page, "under_way": under_way}
    return render(request, "notifications/deliveries.html", context)


@login_required
@require_POST
def send_test(request: HttpRequest, webhook_id: UUID) -> HttpResponse:
    queueing.queue_test(registry.find(owner_of(request), webhook_id))
    return redirect("notifications:deliveries", webhook_id)


@login_required
@require_POST
def send_again(request: HttpRequest, delivery_id: UUID) -> HttpResponse:
    delivery = get_object_or_404(Delivery, pk=delivery_id, webhook__owner=owner_of(request))
    bus.publish(RetryRequested(owner_id=owner_of(request), task_id=delivery.id))
    return redirect("notifications:deliveries", delivery.webhook_id)


@login_required
@require_POST
def delete(request: HttpRequest, webhook_id: UUID) -> HttpResponse:
    registry.find(owner_of(request), webhook_id).delete()
    return redirect("notifications:webhooks")
