"""Summaries from a slow model, with one worker and with four, on PostgreSQL and Redis."""

from collections.abc import Iterator
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from benchmarks.chaos.cluster import Cluster, required
from benchmarks.frame.run import Run
from benchmarks.frame.table import Row
from tests.provider import Provider
from tests.server import Client, Worker

TASKS = 64
CALL_TIME = 2  # seconds
THREADS = 4  # few, so that all the processes together stay waiting and not computing


def summarise(api: Client, count: int) -> float:
    """Tasks a second, from the first one's acceptance to the last one's end."""
    texts = (f"The shop {uuid4().hex} sells bread." for _ in range(count))
    accepted = [api.post("/summaries", json={"text": text}) for text in texts]
    tasks = [api.wait(response) for response in accepted]
    assert all(task["status"] == "completed" for task in tasks)
    began = min(datetime.fromisoformat(task["created_at"]) for task in tasks)
    ended = max(datetime.fromisoformat(task["completed_at"]) for task in tasks)
    return count / (ended - began).total_seconds()


def rates(run: Run, cluster: Cluster, workers: int) -> list[float]:
    while len(cluster.workers) < workers:
        cluster.workers.append(cluster.machine(Worker, "--pools", "ai,files").start())
    api = cluster.web_nodes[0].api
    summarise(api, workers * THREADS)  # each thread makes its first call
    return run.repeat(lambda: summarise(api, TASKS))


def rows(run: Run) -> Iterator[Row]:
    with required(), TemporaryDirectory() as folder, ExitStack() as stack:
        provider = stack.enter_context(Provider(delay=CALL_TIME))
        cluster = Cluster(Path(folder), web_nodes=1, workers=0)
        stack.callback(cluster.stop)
        cluster.start({"llm_url": provider.url, "llm_model": "slow", "ai_threads": THREADS})
        one, four = rates(run, cluster, 1), rates(run, cluster, 4)
    yield Row(
        "Summaries with 4 workers",
        "tasks/s",
        four,
        peer="1 worker",
        theirs=one,
        at_least=3.5,
        notes=f"{TASKS} tasks through REST, {THREADS} threads a worker, {CALL_TIME} s a call.",
    )
