"""How long admin's pages take with a million steps in 200,000 tasks."""

import json
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory

import httpx

from benchmarks.frame.run import Run, seconds
from benchmarks.frame.table import Row
from tests.server import ROOT, Server

TASKS = "/admin/tasks/task/"


def pages(made: dict[str, str]) -> dict[str, list[str]]:
    searches = (made["open"], "user-7", "failed", "summary", "timeout", "user-7+failed", "no-such")
    return {
        "the task list, first and last page": [TASKS, f"{TASKS}?p=4000"],
        "tasks by filter": [
            f"{TASKS}?{query}"
            for query in ("status=unfinished", "status=partial", "kind=report", "error=timeout")
        ],
        "tasks by id, owner, status, kind, error code or title": [
            f"{TASKS}?q={q}" for q in searches
        ],
        "a task of 10,000 queued steps": [f"{TASKS}{made['open']}/change/"],
        "the overview": [f"{TASKS}overview/"],
        "batches, history, reports and deliveries": [
            "/admin/ocr/batch/",
            "/admin/ocr/document/",
            "/admin/ocr/document/?q=no-such",
            "/admin/reports/report/",
            "/admin/notifications/delivery/",
        ],
    }


def fill(server: Server) -> dict[str, str]:
    command = [sys.executable, "-m", "benchmarks.admin.crowd"]
    printed = subprocess.check_output(command, env=server.environment, cwd=ROOT)
    return json.loads(printed)


def slowest(client: httpx.Client, paths: list[str]) -> float:
    return 1000 * max(seconds(partial(load, client, path)) for path in paths)


def load(client: httpx.Client, path: str) -> None:
    client.get(path).raise_for_status()


def rows(run: Run) -> Iterator[Row]:
    with TemporaryDirectory() as home, Server(home, arguments=["--no-workers"]) as server:
        made = fill(server)
        cookies = {"sessionid": made["session"]}
        with httpx.Client(base_url=server.url, cookies=cookies, trust_env=False) as client:
            load(client, TASKS)
            for what, paths in pages(made).items():
                figures = run.repeat(partial(slowest, client, paths))
                notes = f"the slowest of {len(paths)} pages" if len(paths) > 1 else ""
                yield Row(
                    f"Admin at a million steps: {what}", "ms", figures, at_most=300, notes=notes
                )
