"""Turns plans into step rows, and queues a step once nothing stands before it."""

from collections import defaultdict

from tasks.events import FanOut, Job, Pool, StepsReady, Value
from tasks.models import Step, Task
from tasks.transitions.change import Change

LABEL_LENGTH = 200


def plan(change: Change, task: Task, work: Job | FanOut, place: Step) -> Step:
    """Create the steps for `work`. The last, which is returned, stands where `place` does."""
    fan_out = work if isinstance(work, FanOut) else FanOut(then=work)
    join = _step(
        task,
        fan_out.then,
        join_id=place.join_id,
        key=place.key,
        position=place.position,
        label=place.label,
        before=place.before,
        fallback=place.fallback,
        policy=fan_out.policy if fan_out.branches else "",
        awaited=len(fan_out.branches) + place.awaited,
    )
    queue_or_hold(change, join)
    join.store()
    Step.insert_all(_branches(change, task, fan_out, join))
    if count := len(fan_out.branches):
        # They replace the one unit of progress that `place` stood for, unless that is counted.
        task.total = max(task.total - 1, task.done) + count
    return join


def queue_or_hold(change: Change, step: Step) -> None:
    if step.awaited:
        step.state = Step.State.WAITING
    else:
        step.state, step.ready_at, step.due_at = Step.State.READY, change.now, None
        change.signal(StepsReady(pool=Pool(step.pool)))


def stored(value: Value | None) -> object:
    return None if value is None else value.model_dump(mode="json")


def one_line(text: str) -> str:
    """A title or label that fits its column. PostgreSQL refuses NUL."""
    return " ".join(text.replace("\0", " ").split())[:LABEL_LENGTH]


def _branches(change: Change, task: Task, fan_out: FanOut, join: Step) -> list[Step]:
    followers = defaultdict(list)
    for branch in fan_out.branches:
        for key in set(branch.after):
            followers[key].append(branch.key)
    steps = [
        _step(
            task,
            branch.job,
            join_id=join.pk,
            key=branch.key,
            position=position,
            label=one_line(branch.label),
            after=list(branch.after),
            before=followers[branch.key],
            awaited=len(set(branch.after)),
            fallback=stored(branch.fallback),
        )
        for position, branch in enumerate(fan_out.branches)
    ]
    for step in steps:
        queue_or_hold(change, step)
    return steps


def _step(task: Task, job: Job, **place: object) -> Step:
    task.step_count += 1
    return Step.new(
        task_id=task.id,
        owner_id=task.owner_id,
        rank=task.step_count,
        kind=job.kind,
        arguments=stored(job),
        pool=job.pool,
        time_limit=job.deadline(),
        exclusive_key=job.exclusive_key(),
        **place,
    )
