"""Removes what a deleted task leaves in this app."""

from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from ocr import originals
from ocr.models import Batch, Document, Page, Reading
from ocr.search import index
from tasks import bus

UPLOAD_TIME = timedelta(hours=1)  # a request stores its files before it commits their batch


def erase_batch(batch_id: UUID) -> None:
    with transaction.atomic():
        used = Document.objects.filter(batch=batch_id, reading__isnull=False)
        reading_ids = set(used.values_list("reading", flat=True))
        Batch.objects.filter(pk=batch_id).delete()
        _erase_unused(reading_ids)
    originals.erase(batch_id)


def erase_orphans() -> None:
    """What a crash left: batches without a task, and files without a batch."""
    batch_ids = set(Batch.objects.values_list("pk", flat=True))
    for batch_id in batch_ids - bus.existing(batch_ids):
        erase_batch(batch_id)
    for batch_id in set(originals.batch_ids()) - batch_ids:
        if not originals.written_since(batch_id, timezone.now() - UPLOAD_TIME):
            originals.erase(batch_id)


def _erase_unused(reading_ids: set[int]) -> None:
    locked = list(Reading.objects.select_for_update().filter(pk__in=reading_ids))
    unused = Reading.objects.filter(pk__in=[reading.pk for reading in locked], documents=None)
    index.remove(list(Page.objects.filter(reading__in=unused).values_list("pk", flat=True)))
    unused.delete()
