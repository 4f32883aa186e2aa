"""Takes the next step from the queue, fairly."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from tasks import clock
from tasks.events import Pool
from tasks.models import SUSPECT_AFTER, Step


@dataclass
class Queue:
    """The ready steps that one pool of one worker may take."""

    worker_id: UUID
    pools: Collection[Pool]
    only_tasks: Collection[UUID] = ()
    suspects: bool = False  # the steps caught in repeated crashes, instead of all others
    _last_owner: int = 0

    def claim(self) -> Step | None:
        """Owners take turns. Within an owner, a task's first steps go before another's hundredth.

        This locks one step and not its owner, so many workers claim at once.
        """
        steps = self._steps().select_for_update(skip_locked=True, of=["self"])
        steps = steps.select_related("task").order_by("owner_id", "rank", "pk")
        try:
            with transaction.atomic():
                step = steps.filter(owner_id__gt=self._last_owner).first() or steps.first()
                if step is not None:
                    self._take(step)
                return step
        except IntegrityError:  # another worker took the same exclusive key at the same moment
            return self.claim()

    def has_work(self) -> bool:
        return self._steps().exists()

    def _take(self, step: Step) -> None:
        step.state, step.worker_id = Step.State.RUNNING, self.worker_id
        step.attempt += 1
        step.started_at = clock.now()
        step.due_at = step.started_at + timedelta(seconds=step.time_limit)
        step.save(update_fields=["state", "worker_id", "attempt", "started_at", "due_at"])
        self._last_owner = step.owner_id

    def _steps(self) -> QuerySet[Step]:
        rival = Step.objects.filter(
            state=Step.State.RUNNING,
            owner_id=OuterRef("owner_id"),
            exclusive_key=OuterRef("exclusive_key"),
        )
        return Step.objects.filter(
            Q(exclusive_key="") | ~Exists(rival),
            Q(crashes__gte=SUSPECT_AFTER) if self.suspects else Q(crashes__lt=SUSPECT_AFTER),
            Q(task__in=self.only_tasks) if self.only_tasks else Q(),
            state=Step.State.READY,
            pool__in=self.pools,
        )
