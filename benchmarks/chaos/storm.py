"""Runs the workload while processes are killed. The seed fixes the requests and the strikes."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.chaos.deployment import Deployment
from benchmarks.chaos.users import User
from benchmarks.chaos.verdict import Verdict
from benchmarks.chaos.workload import Workload
from tests.provider import Provider

USERS = 3
LONGEST_CALM = 3  # seconds between a revival and the next kill
PATIENCE = 90  # seconds without any progress, after which what is left counts as stuck


def storm(
    deployment: Deployment, *, tasks: int, kills: int, seed: int = 1, **settings: object
) -> Verdict:
    rng, verdict = Random(seed), Verdict(kills)
    with ExitStack() as stack:
        provider = stack.enter_context(Provider(delay=0.1, failure_rate=0.2, seed=seed))
        workload = Workload(Random(seed), *stack.enter_context(_served_folder()))
        for name, value in provider.environment.items():
            settings[name.removeprefix("SCANWRIGHT_").lower()] = value
        stack.callback(deployment.stop)
        deployment.start(settings | {"fetch_allow_hosts": "127.0.0.1"})
        users = [User(f"user{number}", deployment.web_nodes) for number in range(USERS)]
        senders = stack.enter_context(ThreadPoolExecutor(USERS))
        for user in users:
            stack.callback(user.gone.set)
        sent = []
        for kill in range(1, kills + 1):
            while len(sent) < tasks * kill / kills:
                sent.append(senders.submit(rng.choice(users).submit, workload.request()))
            time.sleep(rng.uniform(0, LONGEST_CALM))
            verdict.note_finished_steps(deployment)
            deployment.kill(rng)
            deployment.revive()
        for submission in sent:
            submission.result()
        _while_it_moves(lambda: _outstanding(deployment, users))
        verdict.note_finished_steps(deployment)
        for user in users:
            verdict.judge(user)
        verdict.count_calls(deployment, users, [call.prompt for call in provider.calls])
    return verdict


def _outstanding(deployment: Deployment, users: list[User]) -> tuple[int, int]:
    """Tasks that have not ended, and events that have not been heard."""
    [(tasks,)] = deployment.query("SELECT COUNT(*) FROM tasks_task WHERE completed_at IS NULL")
    [(events,)] = deployment.query("SELECT COUNT(*) FROM tasks_logentry")
    return tasks, events - sum(len(user.heard) for user in users)


def _while_it_moves(outstanding: Callable[[], tuple[int, int]]) -> None:
    last, moved_at = None, time.monotonic()
    while any(now := outstanding()) and time.monotonic() < moved_at + PATIENCE:
        if now != last:
            last, moved_at = now, time.monotonic()
        time.sleep(0.2)


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments: object) -> None:
        pass


@contextmanager
def _served_folder() -> Iterator[tuple[Path, str]]:
    with (
        TemporaryDirectory() as folder,
        ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield Path(folder), f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
