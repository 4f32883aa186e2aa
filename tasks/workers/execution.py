"""Runs one claimed step on the current thread. Whatever happens becomes its answer."""

import logging
from time import monotonic

from tasks import connections, handlers, queries, secrets
from tasks.context import current_task
from tasks.errors import Problem
from tasks.events import Aborted, FanOut, Output, Run
from tasks.faults import explain
from tasks.models import Step, Task
from tasks.transitions.attempts import Answer

logger = logging.getLogger(__name__)


class Execution:
    answer: Answer  # once it has run

    def __init__(self, claim: Step, task: Task) -> None:
        self.claim = claim
        self._sealed_secret = task.sealed_secret
        self._run = Run(task_id=claim.task_id, owner_id=claim.owner_id)
        self._deadline = monotonic() + claim.time_limit

    @property
    def overdue(self) -> bool:
        return monotonic() > self._deadline

    def abort(self) -> None:
        self._run.abort()

    def run(self) -> None:
        token, began = current_task.set(self.claim.task_id), monotonic()
        self.answer = Answer(self.claim, self._value(), self._run)
        logger.debug("%s ran for %.3f s", self.claim.kind, monotonic() - began)
        current_task.reset(token)

    def _value(self) -> Output | FanOut | Problem:
        try:
            return self._call_handler()
        except Problem as problem:
            logger.warning("%s failed: %s: %s", self.claim.kind, problem.code, problem)
            return problem
        except BaseException as error:  # a library may call sys.exit(), or panic
            if not isinstance(error, Aborted) and not self._run.aborted:
                logger.exception("%s failed", self.claim.kind)
            return explain(error)

    def _call_handler(self) -> Output | FanOut:
        step = self.claim
        job = handlers.load(step.kind, step.arguments)
        self._run.secret = secrets.unseal(self._sealed_secret)
        if step.policy or step.after:
            inputs = step.branches() if step.policy else step.siblings(step.after)
            self._run.inputs = queries.to_outcomes(inputs)
            connections.release()
        return handlers.call(job, self._run)
