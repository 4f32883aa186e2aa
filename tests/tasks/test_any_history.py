"""Whatever happens in whatever order, every task ends once, and finished work is kept."""

import itertools
import random
import re
from contextlib import suppress

import pytest

from tasks import bus
from tasks.events import CancelRequested, Policy, Problem, RetryRequested
from tasks.models import Ledger, Step
from tasks.transitions import attempts
from tests.tasks.toys import Hand, Word, branch, fan, final, passing, state, story, submit


class Plans:
    """Random nested plans, whose steps fail at random until `calm`."""

    def __init__(self, rng, script):
        self.rng, self.script, self.calm = rng, script, False
        self.names = (f"s{n}" for n in itertools.count())
        self.succeeded = set()

    def make(self, depth=0):
        """A plan, and the answer that it gives when nothing fails."""
        branches, answers = [], {}
        for _ in range(self.rng.randint(1, 3)):
            after = tuple(key for key in answers if self.rng.random() < 0.3)
            name, answer = self._step(depth, [answers[key] for key in after])
            fallback = Word(text="spare") if self.rng.random() < 0.2 else None
            branches.append(branch(name, after=after, fallback=fallback))
            answers[name] = answer
        then, answer = self._step(depth, list(answers.values()))
        return fan(*branches, then=then, policy=self.rng.choice(list(Policy))), answer

    def _step(self, depth, inputs):
        name, plan = next(self.names), None
        answer = f"{name}({','.join(inputs)})" if inputs else name
        if depth < 2 and self.rng.random() < 0.25:
            plan, answer = self.make(depth + 1)
        self.script.set(name, *[lambda run: self._fault() or plan] * 200)
        return name, answer

    def _fault(self):
        return not self.calm and self.rng.choice([passing(), final(), *[None] * 7])


def ask(kind, owner, task_id):
    with suppress(Problem):
        bus.publish(kind(owner_id=owner.id, task_id=task_id))


@pytest.mark.parametrize("seed", range(12))
def test_tasks_end_once_and_a_retry_gives_the_whole_answer(owner, hand, script, seed):
    plans = Plans(rng := random.Random(seed), script)
    answers = {submit(owner, plan): answer for plan, answer in (plans.make() for _ in range(3))}
    hands, running = [hand, Hand(suspects=True)], []
    for _ in range(70):
        move = rng.choices(["claim", "answer", "lose", "ask"], [10, 8, 1, 2])[0]
        if move == "claim":
            running += filter(None, [hands[0].claim() or hands[1].claim()])
        elif move == "ask":
            kind = rng.choice([CancelRequested, RetryRequested, RetryRequested, RetryRequested])
            ask(kind, owner, rng.choice(list(answers)))
        elif running and move == "answer":
            running.pop(rng.randrange(len(running)))()
        elif running:  # it stays in the list, and so answers late
            lose = rng.choice([attempts.reclaim, attempts.overrun, attempts.hand_back])
            lose(rng.choice(running).claim)

    def drain():
        while running:
            running.pop()()
            running.extend(filter(None, [hands[0].claim() or hands[1].claim()]))
        while execution := hands[0].claim() or hands[1].claim():
            execution()
        assert not Step.objects.filter(state__in=Step.OPEN).exists()
        assert Ledger.objects.get().open_tasks == 0

    drain()
    plans.calm = True
    leaves = Step.objects.filter(state="completed", policy="", after=[], error_code="")
    finished = {step.pk: step.attempt for step in leaves}
    for task_id in answers:
        ask(RetryRequested, owner, task_id)
    drain()

    assert {task: state(owner, task).result["text"] for task in answers} == answers
    assert all(step.attempt == finished[step.pk] for step in leaves.filter(pk__in=finished))
    events = bus.replay(owner.id, 0, 10_000)
    assert [event.cursor for event in events] == [*range(1, len(events) + 1)]
    assert all(0 <= event.done <= event.total for event in events)
    life = r"(requested (started (progressed |retrying )*)?(completed|failed|cancelled) )+"
    for task_id in answers:
        assert re.fullmatch(life, " ".join([*story(owner, task_id), ""]))
