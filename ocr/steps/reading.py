"""From a stored file to its pages and fields, through the owner's cache."""

import hashlib
from io import BytesIO

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from ocr import originals, resources
from ocr.fields.extraction import extract
from ocr.formats.opening import VERSION
from ocr.layout.continuation import link_tables
from ocr.models import Document, Page, Reading
from ocr.page import PageContent
from ocr.search import index
from tasks.events import Aborted


def inspect(document: Document, password: str) -> int:
    """Count the pages, and tie the document to its place in the cache.

    A cached file is opened too, so that its text is never given without its password.
    """
    with resources.source(document, password) as source:
        pages, media_type, decrypted = source.page_count, source.media_type, source.decrypted()
    if decrypted:
        copy = originals.store(document.batch_id, BytesIO(decrypted))
        originals.attach(document, decrypted=copy.original)
    recipe = f"{document.sha256}:{VERSION}:{resources.engine().fingerprint}"
    key = hashlib.sha256(recipe.encode()).hexdigest()
    with transaction.atomic():
        readings = Reading.objects.select_for_update()  # or it could be erased as unused
        reading, _ = readings.get_or_create(owner_id=document.batch.owner_id, key=key)
        if not document.change(reading=reading, page_count=pages, media_type=media_type):
            raise Aborted
    return pages


def cached_pages(document: Document) -> QuerySet[Page]:
    return Page.objects.filter(reading=document.reading_id)


def recognise(document: Document, number: int) -> None:
    with resources.source(document) as source:
        content = source.read(number, resources.engine())
    keep(document, [content])


def keep(document: Document, contents: list[PageContent]) -> None:
    """Add pages to the cache and the search index, unless an earlier attempt did."""
    owner_id = document.batch.owner_id
    ready = [(c, c.model_dump_json(), index.terms(owner_id, c.text)) for c in contents]
    with transaction.atomic():
        reading = Reading.objects.select_for_update().filter(documents=document).first()
        if reading is None:
            raise Aborted
        for content, stored, terms in ready:
            defaults = {"text": content.text, "stored_content": stored}
            page, is_new = reading.pages.get_or_create(number=content.number, defaults=defaults)
            if is_new:
                index.add(page.pk, terms)


def finish(document: Document, cached: bool) -> None:
    """Find the fields, and enter the file in the history."""
    pages = link_tables([page.content for page in cached_pages(document)])
    extractions = extract(pages, document.batch.doc_type, resources.document_types())
    stored = [extraction.model_dump(mode="json") for extraction in extractions]
    document.change(cached=cached, stored_extractions=stored, read_at=timezone.now())
