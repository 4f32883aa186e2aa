"""What follows when a step ends for good: for its siblings, its join, its task and other tasks."""

from tasks import lookups
from tasks.events import (
    Failure,
    Policy,
    Problem,
    Status,
    StepsAbandoned,
    TaskCancelled,
    TaskCompleted,
    TaskFailed,
    TaskProgressed,
)
from tasks.models import Step, Task
from tasks.transitions.change import Change
from tasks.transitions.planning import queue_or_hold

State = Step.State

_ENDINGS = {
    Status.COMPLETED: TaskCompleted,
    Status.FAILED: TaskFailed,
    Status.CANCELLED: TaskCancelled,
}


def complete_step(change: Change, task: Task, step: Step, output: object) -> None:
    step.state, step.output = State.COMPLETED, output
    step.store()
    if step.join_id is None:
        end_task(change, task, Status.COMPLETED)
        return
    for follower in _waiting_for(step):
        _count_down(change, follower)
    _branch_ended(change, task, step)


def fail_step(change: Change, task: Task, step: Step, error: Failure) -> None:
    step.error, task.partial = error, True
    if step.fallback is not None:
        complete_step(change, task, step, step.fallback)
        return
    step.state = State.FAILED
    step.store()
    if step.join_id is None:
        end_task(change, task, Status.FAILED, error)
    elif (join := _join_of(step)).policy == Policy.ALL_OR_NOTHING:
        _cancel_branches(change, join)
        fail_step(change, task, join, error)
    else:
        # One at a time: failing a follower fails its own followers, which may be next here.
        while followers := _waiting_for(step):
            fail_step(change, task, followers[0], error)
        _branch_ended(change, task, step)


def end_task(change: Change, task: Task, status: Status, error: Failure | None = None) -> None:
    task.status, task.error, task.completed_at = status, error, change.now
    task.sealed_secret = ""
    if status is Status.COMPLETED:
        task.done = task.total
    else:
        task.partial, task.result = False, None
        task.steps.filter(state__in=Step.OPEN).update(state=State.CANCELLED)
        change.signal(StepsAbandoned())
    change.ledger.open_tasks -= 1
    change.log(_ENDINGS[status], task, error)
    for reader in lookups.waiting_readers(task.id):
        follow_input(change, change.track(reader), task)


def follow_input(change: Change, reader: Task, source: Task) -> None:
    """If the task that `reader` waits for has ended, start `reader`, or fail it in turn."""
    first = Step.in_fan_out(reader.id, None).filter(state=State.WAITING, rank=1).first()
    if first is None or not source.ended:
        return
    if source.status == Status.COMPLETED:
        _count_down(change, first)
    else:
        problem = Problem(
            "input_failed",
            "The task that this one reads did not complete. Retry that one, and then this one.",
        )
        fail_step(change, reader, first, problem.failure.model_copy(update={"cause": source.error}))


def _branch_ended(change: Change, task: Task, branch: Step) -> None:
    join = _join_of(branch)
    # The last branch leaves its unit of progress to the join, so that a file counts as done only
    # once it can be read. The task's own last step is no unit.
    if join.awaited > 1 or join.join_id is None:
        task.done += 1
        change.log(TaskProgressed, task, branch.error)
    if join.awaited == 1 and branch.state != State.COMPLETED and not _any_succeeded(join):
        fail_step(change, task, join, _nothing_succeeded(join))
    else:
        _count_down(change, join)


def _join_of(branch: Step) -> Step:
    return lookups.step(branch.join_id or 0)[0]


def _waiting_for(step: Step) -> list[Step]:
    return list(step.siblings(step.before).filter(state=State.WAITING)) if step.before else []


def _any_succeeded(join: Step) -> bool:
    return join.branches().filter(state=State.COMPLETED).exists()


def _count_down(change: Change, step: Step) -> None:
    step.awaited -= 1
    queue_or_hold(change, step)
    step.store()


def _nothing_succeeded(join: Step) -> Failure:
    branches = list(join.branches().only("label", "failure").order_by("position"))
    errors = [branch.error for branch in branches if branch.error]
    if len({(error.code, error.template) for error in errors}) == 1:
        return errors[0]
    problem = Problem(
        "nothing_succeeded",
        "All {count} parts failed. The first was {label}:",
        count=len(branches),
        label=branches[0].label,
        retryable=any(error.retryable for error in errors),
    )
    return problem.failure.model_copy(update={"cause": errors[0]})


def _cancel_branches(change: Change, join: Step) -> None:
    unfinished = join.branches().filter(state__in=Step.OPEN)
    for inner_join in unfinished.exclude(policy=""):
        _cancel_branches(change, inner_join)
    unfinished.update(state=State.CANCELLED)
    change.signal(StepsAbandoned())
