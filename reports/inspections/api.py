"""REST routes for inspection sheets and their records."""

import datetime

from django.http import HttpRequest, HttpResponse
from ninja import File, Router, UploadedFile
from pydantic import BaseModel

from reports.inspections import submission
from reports.inspections.archive import Archive
from reports.inspections.history.facts import Citation
from reports.inspections.measures import Assessment
from tasks import http
from tasks.events import Problem

router = Router(tags=["Inspections"])


class RecordOut(BaseModel):
    """A failed item, or a passed sample. Texts are as they were typed."""

    id: int
    failed: bool
    number: str
    food: str
    category: str
    producer: str
    seller: str
    date: datetime.date | None
    typed_date: str
    item: str
    result: str
    limit: str
    unit: str
    remark: str
    flags: list[str]
    assessment: Assessment | None
    sources: list[Citation]


@router.post("/inspections/imports", response={202: http.TaskOut}, url_name="import")
def import_sheet(
    request: HttpRequest, file: File[UploadedFile], idempotency_key: http.IdempotencyKey = None
) -> HttpResponse:
    """Import a CSV, XLS or XLSX file. Deleting the task removes its records again."""
    if len(request.FILES.getlist("file")) > 1:
        raise Problem("one_file_needed", "An import takes one file. Send each on its own.")
    idempotency = http.idempotency(request, idempotency_key)
    return http.accepted(request, submission.submit(http.owner_of(request), file, idempotency))


@router.get("/inspections/records/{int:record_id}", response=RecordOut, url_name="record")
def get_record(request: HttpRequest, record_id: int) -> RecordOut:
    """Open a record that a report cites."""
    archive = Archive.of(http.owner_of(request))
    record = archive.records().filter(pk=record_id).first()
    if record is None:
        raise Problem(
            "not_found", "There is no such record. Its import may be deleted.", http_status=404
        )
    sources = [
        Citation(record_id=record.pk, file=source.upload.name, sheet=source.sheet, row=source.row)
        for source in archive.sources()
        .filter(record=record)
        .select_related("upload")
        .order_by("pk")
    ]
    derived = {"flags": record.flags.split(), "assessment": record.assess(), "sources": sources}
    return RecordOut.model_validate(vars(record) | derived)
