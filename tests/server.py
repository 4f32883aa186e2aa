"""The real `scanwright` command in its own process, for tests and benchmarks."""

import os
import re
import subprocess
import sys
import threading
from functools import cached_property
from pathlib import Path

import httpx
from websockets.sync.client import connect

ROOT = Path(__file__).parents[1]


def database_for(home):
    """The URL of the home's own database with `TEST_DATABASE=postgres`, and else none: SQLite."""
    if os.environ.get("TEST_DATABASE") != "postgres":
        return ""
    from tests.services import postgres

    return postgres.shared().database(home)


class Server:
    """Keyword arguments are settings: `ai_threads=1` sets `SCANWRIGHT_AI_THREADS`.

    It uses the suite's kind of database. With `database_url=""` that is always SQLite.
    """

    command = "serve"

    def __init__(self, home, *, arguments=(), **options):
        self.home, self.arguments, self.port = Path(home), arguments, 0
        if "database_url" not in options:
            options["database_url"] = database_for(home)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("SCANWRIGHT_")}
        named = {f"SCANWRIGHT_{name.upper()}": str(value) for name, value in options.items()}
        self.environment = (
            inherited | named | {"SCANWRIGHT_HOME": str(home), "PYTHONPATH": str(ROOT)}
        )
        self.environment["AWS_EC2_METADATA_DISABLED"] = "true"
        self.environment.pop("DJANGO_SETTINGS_MODULE", None)
        self.process, self._collector, self.output = None, None, ""
        self._printed = threading.Condition()

    def start(self):
        """Start, or start again on the same port, and return once requests are accepted."""
        if self._collector:  # or the last process's end would be taken for this one's
            self._collector.join(10)
        seen = len(self.output)
        self.process = self.spawn(
            self.command, "--port", str(self.port), *self.arguments, stderr=subprocess.STDOUT
        )
        self._collector = threading.Thread(target=self._collect, args=[self.process], daemon=True)
        self._collector.start()
        self.port = int(self.wait_for_output(r"[Ll]istening on \S+:(\d+)", seen)[1])
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    def spawn(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        command = [sys.executable, str(ROOT / "manage.py"), *map(str, arguments)]
        return subprocess.Popen(command, env=self.environment, **options)

    def run(self, *arguments, check=True, **options):
        """Run another command on the same home."""
        with self.spawn(*arguments, **options) as process:
            out, err = process.communicate()
        assert not (check and process.returncode), err
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def wait_for_output(self, pattern, since=0, seconds=90):
        with self._printed:
            self._printed.wait_for(
                lambda: re.search(f"{pattern}|\0", self.output[since:]), timeout=seconds
            )
        match = re.search(pattern, self.output[since:])
        assert match, f"the server did not print {pattern!r}:\n{self.output[since:]}"
        return match

    def client(self, username):
        return Client(self, self.run("token", username).stdout.strip())

    @cached_property
    def api(self):
        """A client for the user `owner`."""
        return self.client("owner")

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.kill()

    def _collect(self, process):
        with process.stdout:
            for line in process.stdout:
                self._add(line)
        self._add("\0")  # the end, which wakes whoever waits

    def _add(self, text):
        with self._printed:
            self.output += text
            self._printed.notify_all()


class Worker(Server):
    """`scanwright worker`. Its `url` answers only probes."""

    command = "worker"


class Client(httpx.Client):
    """Paths are relative to `/api/v1`."""

    def __init__(self, server, token):
        headers = {"Authorization": f"Bearer {token}"}
        # No idle connections, which a restart of the server would break.
        limits = httpx.Limits(max_keepalive_connections=0)
        url = f"{server.url}/api/v1"
        super().__init__(base_url=url, headers=headers, timeout=120, limits=limits, trust_env=False)
        self.server, self.token = server, token

    def wait(self, task, seconds=100):
        """The JSON of a task once it has ended, given its id or the response that accepted it."""
        task_id = task if isinstance(task, str) else task.raise_for_status().json()["id"]
        task = self.get(f"/tasks/{task_id}", params={"wait": seconds}, timeout=seconds + 20).json()
        assert task["completed_at"], task
        return task

    def events(self):
        events, after = [], 0
        while after is not None:
            page = self.get("/events", params={"after": after, "limit": 1000}).json()
            events, after = events + page["items"], page["next"]
        return events

    def socket(self, query=""):
        url = f"ws://127.0.0.1:{self.server.port}/ws/notifications{query}"
        return connect(
            url, additional_headers={"Authorization": f"Bearer {self.token}"}, proxy=None
        )
