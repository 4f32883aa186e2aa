"""A DBOS queue that is polled far more often than by default."""

import sys
import time

import course
import psycopg
from dbos import DBOS

DBOS(config={"name": "no-op", "system_database_url": sys.argv[1], "log_level": "ERROR"})


@DBOS.workflow()
def tell_time() -> float:
    return time.time()


DBOS.launch()
queue = DBOS.register_queue("no-op", polling_interval_sec=0.1)
with psycopg.connect(sys.argv[1], autocommit=True) as database:
    count = "SELECT COUNT(*) FROM dbos.workflow_status WHERE status = 'SUCCESS'"
    course.measure(
        lambda: queue.enqueue(tell_time),
        lambda: database.execute(count).fetchone()[0],
        lambda handle: handle.get_result(),
    )
DBOS.destroy()
