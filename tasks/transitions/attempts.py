"""The life of one attempt at a step, from its claim to its answer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby

from django.conf import settings

from tasks import handlers, lookups
from tasks.events import (
    AttemptEnded,
    Failure,
    FanOut,
    Output,
    Problem,
    Run,
    Status,
    StepDeferred,
    StepsAbandoned,
    TaskProgressed,
    TaskRetrying,
    TaskStarted,
)
from tasks.faults import Outage
from tasks.models import SUSPECT_AFTER, Attempt, Step, Task
from tasks.transitions.change import Change, changing
from tasks.transitions.endings import complete_step, fail_step
from tasks.transitions.planning import plan, queue_or_hold, stored

State = Step.State

FATAL_CRASHES = SUSPECT_AFTER + 3
LONGEST_DELAY = 3600  # seconds, whatever another service's Retry-After asks for
KEPT_ATTEMPTS = 50


@dataclass(frozen=True)
class Answer:
    claim: Step
    value: Output | FanOut | Problem
    run: Run | None = None


def start(claims: Iterable[Step]) -> list[tuple[Step, Task]]:
    """Show that the tasks are being worked on. A claim whose task has just ended is dropped."""
    started = []
    for owner_id, own in groupby(sorted(claims, key=_owner), _owner):
        with changing(owner_id) as change:
            for claim in own:
                if (task := change.task_if_any(claim.task_id)) and not task.ended:
                    _mark_processing(change, task)
                    started.append((claim, task))
    return started


def finish(answers: Sequence[Answer]) -> None:
    """Commit one owner's answers with all that follows from them, except where a claim lapsed."""
    with changing(answers[0].claim.owner_id) as change:
        for answer in answers:
            task = change.task_if_any(answer.claim.task_id)
            if task and answer.run:  # tokens are paid for even when the answer comes too late
                task.input_tokens += answer.run.input_tokens
                task.output_tokens += answer.run.output_tokens
            if task and (step := _still_held(answer.claim)):
                _settle(change, task, step, answer)


def overrun(claim: Step) -> None:
    problem = Problem(
        "step_timeout",
        "The work did not finish within {seconds} seconds.",
        seconds=f"{claim.time_limit:g}",
        retryable=True,
    )
    finish([Answer(claim, problem)])


def hand_back(claim: Step) -> None:
    """Return the step to the queue through no fault of its own, as at a shutdown."""
    with changing(claim.owner_id) as change:
        if step := _still_held(claim):
            _close(change, step, None)
            _requeue(change, step)
            change.signal(StepsAbandoned())


def reclaim(claim: Step) -> None:
    """The step's process died. Only a step that keeps dying with nothing beside it is blamed."""
    problem = Problem("crashed", "The process stopped abruptly while it worked on this.")
    with changing(claim.owner_id) as change:
        if step := _still_held(claim):
            _close(change, step, problem.failure)
            step.crashes += 1
            if step.crashes >= FATAL_CRASHES:
                fail_step(change, change.task(step.task_id), step, problem.failure)
            else:
                _requeue(change, step)


def requeue_if_due(deferred: Step) -> None:
    with changing(deferred.owner_id) as change:
        due = Step.objects.filter(pk=deferred.pk, state=State.RETRYING, due_at__lte=change.now)
        if step := due.first():
            _requeue(change, step)


def _owner(claim: Step) -> int:
    return claim.owner_id


def _still_held(claim: Step) -> Step | None:
    """The step as it is now, if this attempt is still the one that counts."""
    step = lookups.step.first(claim.pk)
    return step if step and step.state == State.RUNNING and step.lease == claim.lease else None


def _mark_processing(change: Change, task: Task) -> None:
    if task.status == Status.PENDING:
        task.status, task.started_at = Status.PROCESSING, task.started_at or change.now
        change.log(TaskStarted, task)
    elif task.status == Status.RETRYING and not task.steps.filter(state=State.RETRYING).exists():
        task.status = Status.PROCESSING


def _settle(change: Change, task: Task, step: Step, answer: Answer) -> None:
    error = answer.value.failure if isinstance(answer.value, Problem) else None
    _close(change, step, error, answer.run)
    match answer.value:
        case Output(value, result):
            if step.join_id is None:
                task.result = stored(result) or {}
            complete_step(change, task, step, stored(value))
        case FanOut():
            _fan_out(change, task, step, answer.value)
        case Problem():
            _retry_or_fail(change, task, step, answer.value)
        case _:
            raise TypeError(f"The handler of {step.kind} must return an Output or a FanOut.")


def _close(change: Change, step: Step, error: Failure | None, run: Run | None = None) -> None:
    attempt = Attempt(
        ready_at=step.ready_at or change.now,
        started_at=step.started_at or change.now,
        ended_at=change.now,
        error=error,
        input_tokens=run.input_tokens if run else 0,
        output_tokens=run.output_tokens if run else 0,
    )
    step.history = [*step.history, attempt.model_dump(mode="json")][-KEPT_ATTEMPTS:]
    ended = AttemptEnded(
        pool=step.pool,
        waited=(attempt.started_at - attempt.ready_at).total_seconds(),
        ran=(attempt.ended_at - attempt.started_at).total_seconds(),
        error_code=error.code if error else "",
        input_tokens=attempt.input_tokens,
        output_tokens=attempt.output_tokens,
    )
    change.signal(ended)
    step.waited += ended.waited
    step.ran += ended.ran
    step.error, step.due_at = None, None


def _requeue(change: Change, step: Step) -> None:
    queue_or_hold(change, step)
    step.store()


def _fan_out(change: Change, task: Task, step: Step, fan_out: FanOut) -> None:
    step.state = State.FANNED_OUT
    step.store()
    plan(change, task, fan_out, place=step)
    if len(fan_out.branches) > 1:
        change.log(TaskProgressed, task)


def _retry_or_fail(change: Change, task: Task, step: Step, problem: Problem) -> None:
    delay = _delay(step, problem)
    step.failures += not isinstance(problem, Outage)
    if delay is None:
        fail_step(change, task, step, problem.failure)
        return
    due_at = change.now + timedelta(seconds=delay)
    step.state, step.error, step.due_at = State.RETRYING, problem.failure, due_at
    step.store()
    task.status = Status.RETRYING
    change.log(TaskRetrying, task, problem.failure, retry_at=due_at)
    change.signal(StepDeferred(due_at=due_at))


def _delay(step: Step, problem: Problem) -> float | None:
    """Seconds until the next try, or None if there is to be none."""
    if isinstance(problem, Outage):
        return problem.retry_after
    if not problem.failure.retryable:
        return None
    delays = handlers.backoff(step.kind) or settings.SCANWRIGHT.retry_delays
    if step.failures >= len(delays):
        return None
    return max(delays[step.failures], min(problem.retry_after or 0, LONGEST_DELAY))
