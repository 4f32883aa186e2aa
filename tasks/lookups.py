"""The reads that every step makes."""

from uuid import UUID

from django.db.models import QuerySet

from tasks.events import Status
from tasks.models import Ledger, Step, Task
from tasks.statements.reading import Prepared


@Prepared
def locked_ledger(owner_id: int) -> QuerySet[Ledger]:
    return Ledger.objects.select_for_update().filter(pk=owner_id)


@Prepared
def task(task_id: UUID) -> QuerySet[Task]:
    return Task.objects.filter(pk=task_id)


@Prepared
def step(step_id: int) -> QuerySet[Step]:
    return Step.objects.filter(pk=step_id)


@Prepared
def waiting_readers(input_task_id: UUID) -> QuerySet[Task]:
    return Task.objects.filter(input_task_id=input_task_id, status=Status.PENDING)
