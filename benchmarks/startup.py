"""How soon the command answers, and how soon a restarted server accepts work."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import httpx

from benchmarks.frame.run import Run, seconds
from benchmarks.frame.serving import serving
from benchmarks.frame.table import Row
from tests.server import Server

HELP = [Path(sys.executable).with_name("scanwright"), "--help"]


def restart(server: Server) -> float:
    server.kill()
    with httpx.Client(trust_env=False) as client:
        return seconds(lambda: client.get(f"{server.start().url}/healthz").raise_for_status())


def rows(run: Run) -> Iterator[Row]:
    ask = partial(subprocess.run, HELP, check=True, capture_output=True)
    yield Row("`scanwright --help`", "s", run.repeat(lambda: seconds(ask)), at_most=0.3)
    with serving() as server:
        yield Row("A warm start to `/healthz`", "s", run.repeat(lambda: restart(server)), at_most=2)
