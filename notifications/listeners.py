"""The flow of a webhook.

    TaskEnded ─▶ endings past the webhook's cursor ─▶ Deliver, one task each ─▶ a signed POST

The event is only a wake-up. If a crash swallows it, the next start finds the ending in the log.
"""

from django.db import connection

from notifications.models import Delivery, Webhook
from notifications.webhooks import queueing, sending
from tasks import bus
from tasks.events import HousekeepingDue, Output, Run, TaskEnded, Value


@bus.listens(TaskEnded)
def queue_deliveries(event: TaskEnded) -> None:
    # In SQL, since most owners have none, and the ORM's query would add a third to a short task.
    sql = 'SELECT id FROM notifications_webhook WHERE owner_id = %s AND active AND "cursor" < %s'
    with connection.cursor() as rows:
        rows.execute(sql, [event.owner_id, event.cursor])
        behind = rows.fetchall()
    for (webhook_id,) in behind:
        queueing.catch_up(webhook_id)


@bus.listens(HousekeepingDue)
def queue_what_a_crash_left(event: HousekeepingDue) -> None:
    for webhook_id in Webhook.objects.filter(active=True).values_list("pk", flat=True):
        queueing.catch_up(webhook_id)
    queueing.forget_old()


@bus.handles(queueing.Deliver)
def deliver(job: queueing.Deliver, run: Run) -> Output:
    # A deleted webhook takes its deliveries with it, and then nothing is left to send.
    if delivery := Delivery.objects.select_related("webhook").filter(pk=run.task_id).first():
        sending.send(delivery, run)
    return Output(Value())
