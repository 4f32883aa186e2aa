"""What a chaos run needs of the installation that it strikes."""

import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random
from typing import Any, Protocol

from tests.server import Server


class Deployment(Protocol):
    web_nodes: list[Server]

    def start(self, settings: dict[str, object]) -> None:
        """Start everything, with these settings for each Scanwright process."""

    def kill(self, rng: Random) -> None:
        """Kill some process without warning."""

    def revive(self) -> None:
        """Start again what was killed, on the same port."""

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        """Read the database directly."""

    def stop(self) -> None: ...


class OneMachine:
    """The default installation: one server on SQLite."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self.web_nodes: list[Server] = []

    def start(self, settings: dict[str, object]) -> None:
        self.web_nodes.append(Server(self._home, database_url="", **settings))
        self.revive()

    def kill(self, rng: Random) -> None:
        self.stop()

    def revive(self) -> None:
        self.web_nodes[0].start()

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        [path] = self._home.glob("*.sqlite3")
        with closing(sqlite3.connect(path, timeout=30)) as database:
            return database.execute(sql).fetchall()

    def stop(self) -> None:
        for server in self.web_nodes:
            server.kill()
