from django.urls import path

from notifications import views
from notifications.webhooks import views as webhooks

app_name = "notifications"

urlpatterns = [
    path("inbox/", views.show_inbox, name="inbox"),
    path("account/webhooks/", webhooks.webhooks, name="webhooks"),
    path("account/webhooks/<uuid:webhook_id>/", webhooks.deliveries, name="deliveries"),
    path("account/webhooks/<uuid:webhook_id>/test/", webhooks.send_test, name="test"),
    path("account/webhooks/<uuid:webhook_id>/delete/", webhooks.delete, name="delete"),
    path("account/deliveries/<uuid:delivery_id>/retry/", webhooks.send_again, name="send-again"),
]
