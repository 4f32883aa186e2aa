"""Finds running steps that will never report back."""

import logging
from collections.abc import Collection
from datetime import datetime, timedelta

from tasks import clock
from tasks.models import Step
from tasks.transitions import attempts
from tasks.workers.presence import Presence

logger = logging.getLogger(__name__)

TAKEN_UP_WITHIN = timedelta(seconds=10)


def recover(presence: Presence, in_hand: Collection[int]) -> set[tuple[int, int]]:
    """Take back the steps of dead workers, and fail those past their deadline.

    `in_hand` has the ids of the steps that this process was running just now. Returns the id and
    attempt of each claim that still stands.
    """
    # Steps first: a worker exists before its claims do, so none of these can look ownerless.
    now = clock.now()
    claims = list(Step.objects.filter(state=Step.State.RUNNING).defer("arguments", "history"))
    alive = presence.living()
    standing = set()
    for claim in claims:
        if claim.worker_id not in alive:
            logger.warning("Resuming %s of task %s: its process died", claim.kind, claim.task_id)
            attempts.reclaim(claim)
        elif claim.due_at and claim.due_at < now:
            logger.warning("%s of task %s passed its deadline", claim.kind, claim.task_id)
            attempts.overrun(claim)
        elif claim.worker_id == presence.id and claim.pk not in in_hand and _is_old(claim, now):
            attempts.hand_back(claim)  # the connection dropped as the claim was committed
        else:
            standing.add((claim.pk, claim.attempt))
    return standing


def _is_old(claim: Step, now: datetime) -> bool:
    return claim.started_at is not None and claim.started_at < now - TAKEN_UP_WITHIN
