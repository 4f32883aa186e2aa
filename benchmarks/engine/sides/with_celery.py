"""Celery's prefork worker, late acknowledgements, and a status row from django-celery-results."""

import subprocess
import sys
import time

import course
import dj_database_url
import django
from celery import Celery
from django.conf import settings
from django.core.management import call_command

database_url, redis_url, *role = sys.argv[1:]
settings.configure(
    DATABASES={"default": dj_database_url.parse(database_url, conn_max_age=None)},
    INSTALLED_APPS=["django_celery_results"],
)
django.setup()

from django_celery_results.models import TaskResult  # noqa: E402

app = Celery("no-op", broker=redis_url, backend="django-db")
app.conf.update(task_acks_late=True, worker_prefetch_multiplier=16)


@app.task(name="tell_time")
def tell_time() -> float:
    return time.time()


if role:
    app.worker_main(["--quiet", "worker", f"--concurrency={course.WORKERS}", "--without-mingle"])
else:
    call_command("migrate", verbosity=0)
    with subprocess.Popen([sys.executable, *sys.argv, "worker"], stdout=sys.stderr) as worker:
        try:
            finished = TaskResult.objects.filter(status="SUCCESS").count
            course.measure(tell_time.delay, finished, lambda handle: handle.result)
        finally:
            worker.terminate()
