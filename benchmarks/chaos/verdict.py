"""Counts each way in which a chaos run could have broken a guarantee."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from benchmarks.chaos.deployment import Deployment
from benchmarks.chaos.users import User
from benchmarks.frame.table import Row

FAULTS = LOST, STUCK, REPEATED, HALF, GAPS, MISENDED = (
    "tasks lost or doubled",
    "tasks stuck",
    "finished steps repeated",
    "half reports",
    "gaps in events",
    "tasks not ended exactly once",
)
ENDINGS = ("task.completed", "task.failed", "task.cancelled")
SECTIONS = 5


@dataclass
class Verdict:
    kills: int = 0
    faults: dict[str, int] = field(default_factory=lambda: dict.fromkeys(FAULTS, 0))
    outcomes: Counter[str] = field(default_factory=Counter)  # by error code, or else by status
    interrupted: int = 0
    _finished: set[tuple[int, int]] = field(default_factory=set)

    def note_finished_steps(self, deployment: Deployment) -> None:
        """A step that is ever seen finished must stay so, at the same attempt."""
        sql = "SELECT id, attempt FROM tasks_step WHERE state IN ('completed', 'fanned_out')"
        finished = set(deployment.query(sql))
        self.faults[REPEATED] += len(self._finished - finished)
        self._finished = finished

    def judge(self, user: User) -> None:
        tasks = {task["id"]: task for task in user.all("/tasks")}
        self.faults[LOST] += len(tasks.keys() ^ user.accepted.keys())
        self.faults[STUCK] += sum(not task["completed_at"] for task in tasks.values())
        for task in tasks.values():
            self.outcomes[task["error"]["code"] if task["error"] else task["status"]] += 1
            if task["kind"] == "report":
                whole = SECTIONS if task["status"] == "completed" else 0
                self.faults[HALF] += len(user.get(f"/reports/{task['id']}")["sections"]) != whole
        self._judge_events(user, tasks)

    def _judge_events(self, user: User, tasks: dict[str, Any]) -> None:
        log = user.all("/events")
        for events in (log, user.heard):
            self.faults[GAPS] += abs(len(events) - len(log))
            self.faults[GAPS] += sum(e["cursor"] != n for n, e in enumerate(events, start=1))
        endings = Counter(event["task_id"] for event in log if event["type"] in ENDINGS)
        self.faults[MISENDED] += sum(endings[task_id] != 1 for task_id in tasks)

    def count_calls(self, deployment: Deployment, users: list[User], prompts: list[str]) -> None:
        """The provider's own record: it has no call that the attempts on record do not explain."""
        sql = "SELECT task_id, SUM(attempt) FROM tasks_step WHERE pool = 'ai' GROUP BY task_id"
        attempts = {str(task).replace("-", ""): count for task, count in deployment.query(sql)}
        for user in users:
            for task_id, request in user.accepted.items():
                calls = sum(request.word in prompt for prompt in prompts)
                self.faults[REPEATED] += max(calls - attempts.get(task_id.replace("-", ""), 0), 0)
        [(self.interrupted,)] = deployment.query("SELECT SUM(crashes) FROM tasks_step")

    def rows(self, name: str) -> Iterator[Row]:
        ended = ", ".join(f"{count} {outcome}" for outcome, count in self.outcomes.most_common())
        faults = ", ".join(f"{count} {fault}" for fault, count in self.faults.items())
        yield Row(
            f"{name}: {self.outcomes.total():,} tasks, {self.kills} kills",
            "faults",
            [sum(self.faults.values())],
            at_most=0,
            notes=f"{faults}. {self.interrupted} running steps were killed. Outcomes: {ended}.",
        )
