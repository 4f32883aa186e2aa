"""Takes the next step from the queue, fairly."""

from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from tasks import clock
from tasks.events import Pool
from tasks.models import SUSPECT_AFTER, Step
from tasks.statements.reading import Prepared


class Queue:
    """The ready steps that one pool of one worker may take."""

    def __init__(
        self,
        worker_id: UUID,
        pools: Collection[Pool],
        only_tasks: Collection[UUID] = (),
        suspects: bool = False,
    ) -> None:
        """With `suspects`, it holds the steps caught in repeated crashes instead of all others."""
        self._worker_id, self._last_owner = worker_id, 0
        ready = _ready(pools, only_tasks, suspects).order_by("owner_id", "rank", "pk")
        unclaimed = ready.select_for_update(skip_locked=True)
        self._any = Prepared(lambda: ready.order_by().only("pk")[:1])
        self._first_past = Prepared(lambda owner_id: unclaimed.filter(owner_id__gt=owner_id)[:1])

    def claim(self, most: int) -> list[Step]:
        """Owners take turns. Within an owner, a task's first steps go before another's hundredth.

        This locks steps and not their owners, so many workers claim at once.
        """
        claims: list[Step] = []
        try:
            with transaction.atomic(savepoint=False):
                while len(claims) < most and (step := self._next()):
                    self._take(step)
                    claims.append(step)
        except IntegrityError:  # another worker took the same exclusive key at the same moment
            return self.claim(most)
        return claims

    def has_work(self) -> bool:
        return self._any.exists()

    def _next(self) -> Step | None:
        return self._first_past.first(self._last_owner) or self._first_past.first(0)

    def _take(self, step: Step) -> None:
        step.state, step.worker_id = Step.State.RUNNING, self._worker_id
        step.attempt += 1
        step.started_at = clock.now()
        step.due_at = step.started_at + timedelta(seconds=step.time_limit)
        step.store()
        self._last_owner = step.owner_id


def _ready(pools: Collection[Pool], only_tasks: Collection[UUID], suspects: bool) -> QuerySet[Step]:
    rival = Step.objects.filter(
        state=Step.State.RUNNING,
        owner_id=OuterRef("owner_id"),
        exclusive_key=OuterRef("exclusive_key"),
    )
    return Step.objects.filter(
        Q(exclusive_key="") | ~Exists(rival),
        Q(crashes__gte=SUSPECT_AFTER) if suspects else Q(crashes__lt=SUSPECT_AFTER),
        Q(task__in=only_tasks) if only_tasks else Q(),
        state=Step.State.READY,
        pool__in=pools,
    )
