"""Several machines on loopback: each process has its own home, and shares only the services."""

import secrets
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import cycle
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.frame.run import Unavailable
from tests.server import Server, Worker
from tests.services.postgres import Postgres
from tests.services.redis import Redis
from tests.services.s3 import ObjectStore
from tests.services.service import Missing

LONGEST_OUTAGE = 2  # seconds


class Cluster:
    def __init__(self, folder: Path, *, web_nodes: int = 2, workers: int = 2) -> None:
        self._folder, self._counts = folder, (web_nodes, workers)
        self.postgres, self.redis, self.store = Postgres(), Redis(), ObjectStore()
        self.web_nodes: list[Server] = []
        self.workers: list[Worker] = []
        self._running = ExitStack()

    def start(self, settings: dict[str, object]) -> None:
        for service in (self.postgres, self.redis, self.store):
            self._running.enter_context(service)
        self._settings = settings | self.store.bucket("scans")
        self._settings |= {"database_url": self.postgres.url(), "redis_url": self.redis.url}
        self._settings["secret_key"] = secrets.token_hex(32)
        web_nodes, workers = self._counts
        self.web_nodes += [self.machine(Server, "--no-workers") for _ in range(web_nodes)]
        self.workers += [self.machine(Worker) for _ in range(workers)]
        with ThreadPoolExecutor() as threads:  # all at once, so that they race to migrate
            list(threads.map(Server.start, self.web_nodes + self.workers))
        first, others = self.workers[:1], self.workers[1:]
        self._victims = cycle(
            [*first, self.redis, self.postgres, *others, self.store, *self.web_nodes]
        )

    def machine(self, kind: type[Server], *arguments: str, **settings: object) -> Any:
        """Another process with a home of its own, not yet started."""
        home = self._folder / secrets.token_hex(4)
        server = kind(home, arguments=arguments, **self._settings | settings)
        self._running.callback(server.kill)
        return server

    def kill(self, rng: Random) -> None:
        self._victim = next(self._victims)
        self._victim.kill()
        time.sleep(rng.uniform(0.5, LONGEST_OUTAGE))

    def revive(self) -> None:
        self._victim.start()

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        with self.postgres.connect() as connection:
            return connection.execute(sql).fetchall()

    def stop(self) -> None:
        self._running.close()


@contextmanager
def required() -> Iterator[None]:
    """Skips a benchmark whose services are not installed."""
    try:
        yield
    except Missing as missing:
        raise Unavailable(str(missing)) from None
