"""The flow of a batch. Each file goes its own way, and fails alone.

    Download ─▶ Open ─┬─▶ Recognise, one per page ─▶ FinishFile ─┬─▶ Merge
                      ├─▶ in the cache already ──────────────────┤
                      └─▶ a ZIP: Open, one per member ───────────┘

Handlers import their step when it first runs, so that a start does not wait for numpy.
"""

import logging
import threading
from importlib import import_module
from typing import Any

from django.core import checks

from ocr import intake, jobs, records, resources
from ocr.models import Document
from ocr.steps import erasing
from tasks import bus
from tasks.events import (
    Branch,
    FanOut,
    HousekeepingDue,
    Output,
    Policy,
    Pool,
    Problem,
    Run,
    TaskDeleted,
    Value,
    WorkersStarted,
)

logger = logging.getLogger(__name__)


@bus.handles(jobs.Download)
def download(job: jobs.Download, run: Run) -> FanOut:
    from ocr.steps import downloading

    document = Document.owned(run.owner_id, job.document_id)
    if not document.original:
        downloading.download(document, run)
    return FanOut(then=jobs.Open(document_id=document.pk, sha256=document.sha256))


@bus.handles(jobs.Open)
def open_file(job: jobs.Open, run: Run) -> Output | FanOut:
    from ocr.steps import reading, unpacking

    document = Document.owned(run.owner_id, job.document_id)
    if members := unpacking.unpack(document, run):
        return FanOut(branches=members, then=jobs.FinishArchive(), policy=Policy.PARTIAL)
    count = reading.inspect(document, run.secret)
    if reading.cached_pages(document).count() == count:
        reading.finish(document, cached=True)
        return Output(jobs.FileRead())
    kind = jobs.RecogniseRemotely if resources.engine().remote else jobs.Recognise
    pages = tuple(
        Branch(
            key=str(number),
            job=kind(document_id=document.pk, reading_id=document.reading_id, number=number),
            label=f"{document.name[:180]} #{number}",
        )
        for number in range(1, count + 1)
    )
    finish = jobs.FinishFile(document_id=document.pk)
    return FanOut(branches=pages, then=finish, policy=Policy.PARTIAL)


@bus.handles(jobs.Refuse)
def refuse(job: jobs.Refuse, run: Run) -> Output:
    raise Problem.of(job.failure)


@bus.handles(jobs.RecogniseRemotely)
@bus.handles(jobs.Recognise)
def recognise(job: jobs.Recognise, run: Run) -> Output:
    from ocr.steps import reading

    document = Document.owned(run.owner_id, job.document_id)
    cached = reading.cached_pages(document).filter(number=job.number).exists()
    if not cached:
        reading.recognise(document, job.number)
    return Output(jobs.PageRead(cached=cached))


@bus.handles(jobs.FinishFile)
def finish_file(job: jobs.FinishFile, run: Run) -> Output:
    from ocr.steps import reading

    unread = {int(number): page.error for number, page in run.inputs.items() if page.error}
    read = (page.value(jobs.PageRead) for page in run.inputs.values() if not page.error)
    cached = not job.recognised and all(page.cached for page in read)
    reading.finish(Document.owned(run.owner_id, job.document_id), cached)
    return Output(jobs.FileRead(unread_pages=unread))


@bus.handles(jobs.FinishArchive)
def finish_archive(job: jobs.FinishArchive, run: Run) -> Output:
    return Output(Value())


@bus.handles(jobs.Merge)
def merge(job: jobs.Merge, run: Run) -> Output:
    return records.batch_output(run.owner_id, run.task_id)


@bus.listens(TaskDeleted)
def erase_batch(event: TaskDeleted) -> None:
    if event.kind == intake.KIND:
        erasing.erase_batch(event.task_id)


@bus.listens(HousekeepingDue)
def erase_orphans(event: HousekeepingDue) -> None:
    erasing.erase_orphans()


@bus.listens(WorkersStarted)
def load_models(event: WorkersStarted) -> None:
    def load() -> None:
        try:
            resources.engine()
            import_module("ocr.steps.reading")
        except Problem as problem:
            logger.error("Files cannot be read: %s", problem)

    if Pool.OCR in event.pools:
        threading.Thread(target=load, name="ocr-load", daemon=True).start()


@checks.register
def check_document_types(**options: Any) -> list[checks.CheckMessage]:
    try:
        resources.document_types()
    except Problem as problem:
        return [checks.Error(str(problem), id="ocr.E001")]
    return []
