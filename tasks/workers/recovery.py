"""Finds running steps that will never report back."""

import logging

from tasks import clock
from tasks.models import Step
from tasks.transitions import attempts
from tasks.workers import presence

logger = logging.getLogger(__name__)


def recover() -> set[tuple[int, int]]:
    """Take back the steps of dead workers, and fail those past their deadline.

    Returns the id and attempt of each claim that still stands.
    """
    # Steps first: a worker exists before its claims do, so none of these can look ownerless.
    running = Step.objects.filter(state=Step.State.RUNNING).defer("arguments", "history")
    claims = list(running)
    alive = presence.living()
    standing = set()
    for claim in claims:
        if claim.worker_id not in alive:
            logger.warning("Resuming %s of task %s: its process died", claim.kind, claim.task_id)
            attempts.reclaim(claim)
        elif claim.due_at and claim.due_at < clock.now():
            logger.warning("%s of task %s passed its deadline", claim.kind, claim.task_id)
            attempts.overrun(claim)
        else:
            standing.add((claim.pk, claim.attempt))
    return standing
