"""How far each reader has come in the log. What happened, only the log itself holds."""

from base64 import b64encode
from urllib.parse import urlsplit
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from tasks import outbound
from tasks.events import Failure


class Inbox(models.Model):
    owner = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+"
    )
    read_through = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.owner_id} at {self.read_through}"


class Webhook(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", verbose_name=_("owner")
    )
    url = models.TextField()  # its path or query may be a credential: show others only `host`
    cursor = models.PositiveBigIntegerField()  # every ending up to here has its delivery
    active = models.BooleanField(_("active"), default=True)
    created_at = models.DateTimeField(_("created"), auto_now_add=True)

    class Meta:
        verbose_name = _("webhook")
        verbose_name_plural = _("webhooks")
        ordering = ["created_at"]

    def __str__(self) -> str:
        return self.host

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def address(self) -> str:
        """For its owner's eyes."""
        return outbound.without_credentials(self.url)

    @property
    def secret(self) -> str:
        """Derived from the installation's key, so that the database alone cannot forge a call."""
        key = salted_hmac("notifications.webhook", self.id.hex, algorithm="sha256").digest()
        return f"whsec_{b64encode(key).decode()}"


class Delivery(models.Model):
    """One message to one webhook. It shares its id with the task that sends it."""

    TEST = "webhook.test"

    id = models.UUIDField(_("sending task"), primary_key=True, default=uuid4)
    webhook = models.ForeignKey(
        Webhook,
        models.CASCADE,
        db_index=False,
        related_name="deliveries",
        verbose_name=_("webhook"),
    )
    type = models.CharField(_("type"), max_length=32)
    cursor = models.PositiveBigIntegerField(null=True)  # of the event; a test has none
    task_id = models.UUIDField(_("task"), null=True, db_index=True)
    created_at = models.DateTimeField(_("created"), auto_now_add=True, db_index=True)

    class Meta:
        verbose_name = _("delivery")
        verbose_name_plural = _("deliveries")
        indexes = [models.Index(fields=["webhook", "created_at"], name="delivery_by_webhook")]

    def __str__(self) -> str:
        return str(self.id)


class Call(models.Model):
    """One try at a delivery."""

    delivery = models.ForeignKey(Delivery, models.CASCADE, related_name="calls")
    at = models.DateTimeField(_("started"))
    seconds = models.FloatField(_("seconds"))
    http_status = models.PositiveSmallIntegerField(_("HTTP status"), null=True)
    failure = models.JSONField(null=True)

    class Meta:
        verbose_name = _("attempt")
        verbose_name_plural = _("attempts")
        ordering = ["pk"]

    def __str__(self) -> str:
        return str(self.http_status or "")

    @property
    def error(self) -> Failure | None:
        return Failure.model_validate(self.failure) if self.failure else None
