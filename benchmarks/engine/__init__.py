"""The task engine alone, beside Celery and DBOS. Each side is a script that prints its figures."""

import json
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from benchmarks.frame import peers
from benchmarks.frame.run import Run, Unavailable
from benchmarks.frame.table import Row
from tests.services.postgres import Postgres
from tests.services.redis import Redis
from tests.services.service import Missing

CELERY = ("celery[redis]==5.7.0", "django-celery-results", "dj-database-url", "psycopg[binary]")
SCRIPTS = Path(__file__).parent / "sides"


def rows(run: Run) -> Iterator[Row]:
    try:
        postgres, redis = Postgres(), Redis()
    except Missing as missing:
        raise Unavailable(str(missing)) from None
    celery_python = peers.environment("celery", *CELERY)
    dbos_python = peers.environment("dbos", "dbos~=3.9")
    with postgres, redis:
        ours, celery, dbos = run.side_by_side(
            partial(_side, sys.executable, "with_scanwright"),
            lambda: _side(celery_python, "with_celery", postgres.database(uuid4()), redis.url),
            lambda: _side(dbos_python, "with_dbos", postgres.database(uuid4())),
        )
    what = "Durable no-op tasks, each in its own transaction"
    rates = [[figures["rate"] for figures in side] for side in (ours, celery, dbos)]
    yield Row(what, "tasks/s", rates[0], "Celery, Redis, rows in PostgreSQL", rates[1], at_least=2)
    yield Row(what, "tasks/s", rates[0], "DBOS, PostgreSQL", rates[2], at_least=2)
    delays = [[figures["delay"] for figures in side] for side in (ours, celery)]
    yield Row("Submit to start on an idle pool", "ms", delays[0], "Celery", delays[1], at_most=1)


def _side(python: str | Path, script: str, *arguments: str) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        command = [python, SCRIPTS / f"{script}.py", *arguments]
        done = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, timeout=600)
    return json.loads(done.stdout.splitlines()[-1])
