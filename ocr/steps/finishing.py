"""Finds the fields of a file that has been read, and enters it in the history."""

import hashlib
from typing import Any

from django.db import transaction
from django.utils import timezone

from ocr import records, resources
from ocr.fields import extraction
from ocr.layout.continuation import link_tables
from ocr.models import Document, Page


def finish(document: Document, *, cached: bool, whole: bool) -> None:
    """For a file whose pages are in the cache, finding the fields again would be all the work."""
    recipe = f"{extraction.VERSION}:{document.batch.doc_type}:{resources.types_fingerprint()}"
    extracted_by = hashlib.sha256(recipe.encode()).hexdigest() if whole else ""
    twins = Document.objects.filter(reading=document.reading_id, extracted_by=extracted_by)
    known = twins.order_by("pk").values_list("stored_extractions", flat=True)
    before = document.extracted.extractions
    stored = (whole and cached and known.first()) or _extract(document)
    with transaction.atomic():
        document.change(
            cached=cached,
            stored_extractions=stored,
            extracted_by=extracted_by,
            read_at=timezone.now(),
        )
        if before:
            records.move_corrections(document, before)


def _extract(document: Document) -> list[dict[str, Any]]:
    pages = link_tables([page.content for page in Page.objects.filter(reading=document.reading_id)])
    found = extraction.extract(pages, document.batch.doc_type, resources.document_types())
    return [each.model_dump(mode="json") for each in found]
