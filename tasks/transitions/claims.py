"""Takes the next step from the queue, fairly."""

from collections.abc import Collection
from datetime import timedelta
from functools import cache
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
        self._first_of = cache(
            lambda count: Prepared(lambda owner_id: unclaimed.filter(owner_id=owner_id)[:count])
        )

    def claim(self, most: int) -> list[Step]:
        """Owners take turns. Within an owner, a task's first steps go before another's hundredth.

        This locks steps and not their owners, so many workers claim at once.
        """
        claims: list[Step] = []
        try:
            with transaction.atomic(savepoint=False):
                while (room := most - len(claims)) and (steps := self._next()):
                    alone = room > 1 and steps[0].owner_id == self._last_owner
                    if alone:  # the turn has come straight back, so nobody else waits
                        steps = self._first_of(room)(self._last_owner)
                    claims += self._take(_one_per_key(steps))
                    if alone and len(steps) < room:
                        break
        except IntegrityError:  # another worker took the same exclusive key at the same moment
            return self.claim(most)
        return claims

    def has_work(self) -> bool:
        return self._any.exists()

    def _next(self) -> list[Step]:
        return self._first_past(self._last_owner) or self._first_past(0)

    def _take(self, steps: list[Step]) -> list[Step]:
        now = clock.now()
        for step in steps:
            step.state, step.worker_id = Step.State.RUNNING, self._worker_id
            step.attempt += 1
            step.started_at, step.due_at = now, now + timedelta(seconds=step.time_limit)
            self._last_owner = step.owner_id
        Step.store_all(steps)
        return steps


def _one_per_key(steps: list[Step]) -> list[Step]:
    firsts: dict[str | int, Step] = {}
    for step in steps:
        firsts.setdefault(step.exclusive_key or step.pk, step)
    return list(firsts.values())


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
