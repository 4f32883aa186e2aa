"""How much work each pool has, and how many threads serve it."""

from collections import Counter
from datetime import datetime

from django.db.models import Count, Min

from tasks import clock
from tasks.models import Step, Worker
from tasks.workers.presence import LEASE


def backlog() -> dict[tuple[str, str], int]:
    """The number of unfinished steps, by pool and state."""
    steps = Step.objects.filter(state__in=Step.OPEN).values_list("pool", "state")
    return {(pool, state): count for pool, state, count in steps.annotate(count=Count("*"))}


def oldest_ready() -> dict[str, datetime]:
    """Since when the step that has been queued longest has waited, by pool."""
    steps = Step.objects.filter(state=Step.State.READY).values_list("pool")
    return dict(steps.annotate(Min("ready_at")))


def threads() -> dict[str, int]:
    """By pool, over all living workers."""
    living = Worker.objects.filter(seen_at__gt=clock.now() - LEASE)
    return sum(map(Counter, living.values_list("threads", flat=True)), Counter[str]())
