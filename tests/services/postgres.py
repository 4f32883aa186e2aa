import atexit
import hashlib
import shutil
import signal
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path

import psycopg

from tests.services.service import Missing, Service


class Postgres(Service):
    def __init__(self, durable=True):
        """Unless `durable`, a commit does not wait for the disk, which only a power cut shows."""
        self._programs, self._durable = _programs(), durable
        super().__init__()

    def command(self):
        if not (self.folder / "data").exists():
            initdb = [self._programs / "initdb", "--no-sync", "--auth=trust", "-U", "scanwright"]
            initdb += ["--encoding=UTF8", "--locale=C", "data"]
            subprocess.run(initdb, cwd=self.folder, check=True, capture_output=True, **self.user)
        return [
            *(self._programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(self.port)),
            *("--unix-socket-directories=", "--max-connections=200", f"--fsync={self._durable}"),
        ]

    def is_ready(self):
        with suppress(psycopg.OperationalError), self.connect():
            return True

    def remove(self):
        if self.process is not None:  # killed, it would leave its shared memory behind
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait()
        super().remove()

    def url(self, database="postgres"):
        return f"postgres://scanwright@127.0.0.1:{self.port}/{database}"

    def connect(self, database="postgres"):
        return psycopg.connect(self.url(database), autocommit=True)

    def database(self, key):
        """The URL of a database that is this key's own, made on first use."""
        name = "db_" + hashlib.sha256(str(key).encode()).hexdigest()[:16]
        with self.connect() as connection, suppress(psycopg.errors.DuplicateDatabase):
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


@cache
def shared():
    """One server for all of this process's tests. A test that kills one starts its own."""
    server = Postgres(durable=False)
    atexit.register(server.remove)
    return server.start()


def _programs():
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    if not found:
        raise Missing("PostgreSQL is not installed. On Debian: apt-get install postgresql")
    return Path(found).resolve().parent
