"""Runs one claimed step on the current thread, and commits whatever comes of it."""

import logging
import threading
from time import monotonic

from django.db import InterfaceError, OperationalError

from tasks import connections, handlers, lookups, queries, secrets
from tasks.context import current_task
from tasks.events import Aborted, FanOut, Output, Problem, Run, Status
from tasks.faults import explain
from tasks.models import Step
from tasks.transitions import attempts

logger = logging.getLogger(__name__)


class Execution:
    def __init__(self, claim: Step) -> None:
        self.claim = claim
        self.thread = threading.current_thread()
        self._run = Run(task_id=claim.task_id, owner_id=claim.owner_id)
        self._deadline = monotonic() + claim.time_limit
        self._aborted = threading.Event()

    @property
    def overdue(self) -> bool:
        return monotonic() > self._deadline

    def abort(self) -> None:
        self._aborted.set()
        self._run.abort()

    def __call__(self) -> None:
        token = current_task.set(self.claim.task_id)
        try:
            began = monotonic()
            self._commit(self._answer())
            logger.debug("%s ran for %.3f s", self.claim.kind, monotonic() - began)
        finally:
            current_task.reset(token)

    def _answer(self) -> Output | FanOut | Problem:
        try:
            return self._call_handler()
        except Problem as problem:
            logger.warning("%s failed: %s: %s", self.claim.kind, problem.code, problem)
            return problem
        except Exception as error:
            if not isinstance(error, Aborted) and not self._aborted.is_set():
                logger.exception("%s failed", self.claim.kind)
            return explain(error)

    def _call_handler(self) -> Output | FanOut:
        step = self.claim
        if (task := lookups.task.first(step.task_id)) is None:
            raise Aborted
        if task.status != Status.PROCESSING:
            attempts.start(step)
        job = handlers.load(step.kind, step.arguments)
        self._run.secret = secrets.unseal(task.sealed_secret)
        if step.policy or step.after:
            inputs = step.branches() if step.policy else step.siblings(step.after)
            self._run.inputs = queries.to_outcomes(inputs)
        connections.release()
        return handlers.call(job, self._run)

    def _commit(self, answer: Output | FanOut | Problem) -> None:
        """The answer may have cost money, so it is held until the database can take it."""
        while True:
            try:
                attempts.finish(self.claim, answer, self._run)
            except (OperationalError, InterfaceError) as error:
                logger.error("Cannot save the result of %s yet: %s", self.claim.kind, error)
                connections.release()
                if self._aborted.wait(1):
                    return
            except Exception as error:
                logger.exception("The result of %s cannot be saved", self.claim.kind)
                attempts.finish(self.claim, explain(error), self._run)
                return
            else:
                return
